import { folded, group, together } from "../controls/fields.js";
import { slider } from "../controls/slider.js";
import { el } from "../core/dom.js";
import { markerOf, tinted } from "../core/ink.js";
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

export const mountAverages = () => mountLab("averages", controls(), ["series", "weights"]);
