import { folded, group, together } from "../controls/fields.js";
import { slider } from "../controls/slider.js";
import { byId, el } from "../core/dom.js";
import { axisOf, colorOf, ink, lineOf, markerOf, plot, tinted } from "../core/ink.js";
import { offered } from "../core/state.js";
import { mountLab } from "./lab.js";
import { labs, setLab } from "./state.js";

const request = () => labs.value.averages;

/** @param {number} index */
function betaCard(index) {
  const set = (/** @type {number} */ beta) =>
    setLab("averages", { betas: Object.assign([...request().betas], { [index]: beta }) });
  const control = slider(
    { name: "beta", range: [0, 0.995], scale: "near_one" },
    { get: () => request().betas[index], set },
    `Average ${index + 1}`,
  );
  const heading = el(
    "div",
    { className: "heading" },
    markerOf(index),
    el("span", { className: "name" }, `Average ${index + 1}`),
  );
  return together(() => [heading, control], tinted(el("div", { className: "card" }), index));
}

/** @returns {Control} */
function pasteBox() {
  const box = el("textarea", {
    rows: 4,
    "aria-label": "Your own numbers",
    placeholder: "Paste a column from a spreadsheet",
  });
  box.oninput = () =>
    setLab("averages", { values: undefined, text: box.value.trim() ? box.value : undefined });
  return {
    element: box,
    sync: () =>
      document.activeElement !== box && Object.assign(box, { value: request().text ?? "" }),
  };
}

function controls() {
  const correction = slider(
    { name: "bias correction", range: [0, 1], scale: "linear", kind: "switch" },
    {
      get: () => request().bias_correction,
      set: (on) => setLab("averages", { bias_correction: on }),
    },
  );
  const cards = () =>
    together(
      () =>
        request().betas.map((/** @type {number} */ _, /** @type {number} */ at) => betaCard(at)),
      el("div", { className: "cards" }),
    );
  return group(
    () => request().betas.length,
    () => [
      offered.has("betas") && cards(),
      offered.has("bias_correction") && correction,
      offered.has("series") && folded("Use your own numbers", pasteBox),
    ],
    el("div", { className: "controls" }),
  );
}

/** @param {Loose} lab */
function draw({ synthetic, values, trend, averages }) {
  const days = { x0: 1, dx: 1 };
  const named = averages.map((/** @type {Loose} */ each, /** @type {number} */ index) => ({
    ...each,
    index,
    name: `β ${each.beta}`,
  }));
  const series = [
    {
      ...days,
      y: values,
      mode: "markers",
      name: synthetic ? "synthetic temperatures" : "values",
      marker: { size: 4, color: ink().soft, opacity: 0.5 },
    },
    ...(trend
      ? [
          {
            ...days,
            y: trend,
            mode: "lines",
            name: "true trend",
            line: { width: 1, color: ink().text },
          },
        ]
      : []),
    ...named.map((/** @type {Loose} */ each) => ({
      ...days,
      y: each.average,
      mode: "lines",
      name: each.name,
      line: lineOf(each.index),
    })),
    ...named.map((/** @type {Loose} */ each) => ({
      ...days,
      y: each.moving_window,
      mode: "lines",
      name: `${each.window}-day window`,
      visible: named.length === 1 && trend ? true : "legendonly",
      line: { width: 1.5, color: colorOf(named.length + each.index), dash: "dot" },
    })),
  ];
  plot(byId("averages-series"), series, {
    showlegend: true,
    xaxis: axisOf("day"),
    yaxis: axisOf(synthetic ? "°C (synthetic)" : "value"),
  });
  const reach = Math.min(
    values.length,
    Math.max(12, 2 * Math.max(...named.map((/** @type {Loose} */ each) => each.window))),
  );
  const weights = named.map((/** @type {Loose} */ each) => ({
    y: each.weights.slice(0, reach),
    mode: "lines",
    fill: "tozeroy",
    fillcolor: `${colorOf(each.index)}22`,
    name: each.name,
    line: lineOf(each.index),
  }));
  plot(byId("averages-weights"), weights, {
    xaxis: axisOf("days before the last"),
    yaxis: axisOf("weight in the last average"),
  });
}

export const mountAverages = () => mountLab("averages", controls(), draw);
