import { group } from "../controls/fields.js";
import { catalog, entryOf } from "../core/catalog.js";
import { all, byId, el, fill, maths, menu, table } from "../core/dom.js";
import { colorOf, ink } from "../core/ink.js";
import { brief, extent, padded } from "../core/numbers.js";
import { clock, playing, stepOf } from "../core/player.js";
import { ask, latest } from "../core/server.js";
import { changeDetector, Signal } from "../core/signal.js";
import { focused, inspection, race, solo, view, weightName } from "../core/state.js";
import { Chart, decades } from "./chart.js";
import { focusPicker, isOpen, whileOpen } from "./dock.js";

const MATHML = "http://www.w3.org/1998/Math/MathML";
const WHILE_PLAYING_MS = 200;

const load = latest(async (/** @type {Race} */ shown, signal) => {
  const index = focused();
  const spec = shown.scenario.optimizers[index];
  const formula = spec.rule ?? entryOf(catalog.optimizers, spec)?.formula;
  const [{ runs }, { mathml }] = await Promise.all([
    ask("api/v1/trajectories", { ...solo(shown, index), details: true }, { signal, slow: true }),
    ask("api/v1/formula", { formula, kind: "rule", params: spec.params }, { signal }),
  ]);
  if (isOpen("step")) inspection.set({ ...runs[0], index, mathml, params: spec.params });
});

/** @param {number | null | undefined} value */
function numeral(value, bracketed = false) {
  const text = brief(value, 4);
  return Object.assign(document.createElementNS(MATHML, "mn"), {
    textContent: bracketed && /[−e]/.test(text) ? `(${text})` : text,
  });
}

/**
 * Each line of the rule with the step's numbers in place of its names, and its result.
 * @param {Inspection} inspected @param {number} step @param {"x" | "y"} axis
 */
function workings(inspected, step, axis) {
  const { details, mathml, params } = inspected;
  const carried = Object.entries(details.state).map(([name, both]) => [
    name,
    step ? both[axis][step - 1] : 0,
  ]);
  const given = {
    w: inspected[axis][step],
    g: details.gradient[axis][step],
    t: step + 1,
    lr: details.rate[step],
  };
  const known = new Map(
    /** @type {[string, Loose][]} */ ([
      ...Object.entries(params),
      ...carried,
      ...Object.entries(given),
    ]),
  );
  return details.lines.map((line, at) => {
    const filled = maths([mathml[at]]);
    const math = /** @type {Element} */ (filled.firstElementChild);
    math.replaceChildren(/** @type {Element} */ (math.lastElementChild));
    for (const name of all("[data-name]", math)) {
      const value = known.get(name.getAttribute("data-name") ?? "");
      if (value !== undefined)
        name.replaceChildren(numeral(value === null ? null : Number(value), true));
    }
    known.set(line.name, line[axis][step]);
    return el(
      "span",
      { className: "working" },
      math,
      el("b", {}, `= ${brief(line[axis][step], 4)}`),
    );
  });
}

/** @param {Inspection} inspected @param {number} step */
function ruleTable(inspected, step) {
  if (step < 0) return el("p", { className: "hint" }, "This run ends before its first step.");
  const [onX, onY] = [workings(inspected, step, "x"), workings(inspected, step, "y")];
  const rows = inspected.mathml.map((line, at) => [
    maths([line]).firstElementChild,
    onX[at],
    onY[at],
  ]);
  return table(
    "The rule with this step's numbers",
    [`Step t = ${step + 1}`, `Along ${weightName(0)}`, `Along ${weightName(1)}`],
    rows,
  );
}

/** @param {Chart} chart @param {Inspection} inspected @param {string} quantity */
function drawQuantity(chart, { details, index }, quantity) {
  const pairs = /** @type {Record<string, Both>} */ ({ "effective rate": details.effective_rate });
  const both = pairs[quantity] ?? details.state[quantity.replace("state ", "")];
  const lines = both
    ? [
        { values: both.x, color: colorOf(index), label: `along ${weightName(0)}` },
        { values: both.y, color: ink().text, dash: [4, 3], label: `along ${weightName(1)}` },
      ]
    : [{ values: details.gradient_norm, color: colorOf(index) }];
  const lists = lines.map((line) => line.values);
  const log = extent(lists)[0] >= 0;
  chart.draw(
    chart.frame({
      x: [0, Math.max(1, details.rate.length)],
      xTitle: "step",
      yTitle: quantity,
      log,
      y: log ? decades(lists) : padded(extent(lists)),
    }),
    lines,
  );
}

export function mountInspector() {
  const chart = new Chart("The chosen quantity over time.");
  const quantity = new Signal("effective rate");
  const quantities = () => [
    "effective rate",
    "gradient norm",
    ...Object.keys(inspection.value?.details.state ?? {}).map((name) => `state ${name}`),
  ];
  const chosen = () => (quantities().includes(quantity.value) ? quantity.value : "effective rate");
  const controls = [
    focusPicker(),
    group(quantities, () => [
      menu(
        "Quantity to chart",
        quantities().map((name) => [name, name]),
        chosen(),
        (name) => quantity.set(name),
      ),
    ]),
  ];
  byId("step-controls").append(...controls.map((control) => control.element));
  byId("step-chart").append(chart.element);

  let [written, writtenAt] = [-2, 0];
  const showStep = () => {
    const inspected = inspection.value;
    const run = inspected && race.value?.runs[inspected.index];
    if (!inspected || !run) return;
    const step = Math.min(Math.floor(stepOf(run)), inspected.x.length - 2);
    chart.reveal(stepOf(run) / Math.max(1, inspected.x.length - 1));
    if (step === written || (playing.value && performance.now() - writtenAt < WHILE_PLAYING_MS))
      return;
    [written, writtenAt] = [step, performance.now()];
    fill(byId("workings"), ruleTable(inspected, step));
  };
  const changed = changeDetector();
  whileOpen(
    "step",
    (shown) => {
      for (const control of controls) control.sync();
      if (changed(solo(shown, focused()), focused())) load(shown);
      if (inspection.value) drawQuantity(chart, inspection.value, chosen());
      [written, writtenAt] = [-2, 0];
      showStep();
    },
    [inspection, quantity],
  );
  clock.watch(showStep);
  playing.watch(showStep);
  view.watch(() => !isOpen("step") && changed() && inspection.value && inspection.set(null));
}
