import { group } from "../controls/fields.js";
import { catalog, entryOf } from "../core/catalog.js";
import { byId, menu } from "../core/dom.js";
import { colorOf, ink } from "../core/ink.js";
import { extent, padded } from "../core/numbers.js";
import { clock, playing, stepOf } from "../core/player.js";
import { ask, latest } from "../core/server.js";
import { changeDetector, Signal } from "../core/signal.js";
import { focused, inspection, race, solo, view, weightName } from "../core/state.js";
import { Chart, decades } from "./chart.js";
import { focusPicker, isOpen, whileOpen } from "./dock.js";
import { showWorkings } from "./workings.js";

const WHILE_PLAYING_MS = 200;

const load = latest(async (/** @type {Race} */ shown, signal) => {
  const index = focused();
  const spec = shown.scenario.optimizers[index];
  const formula = spec.rule ?? entryOf(catalog.optimizers, spec)?.formula;
  const [{ runs }, { mathml }] = await Promise.all([
    ask("api/v1/trajectories", { ...solo(shown, index), details: true }, { signal, slow: true }),
    ask("api/v1/formula", { formula, kind: "rule", params: spec.params }, { signal }),
  ]);
  if (isOpen("step"))
    inspection.set({
      ...runs[0],
      index,
      mathml,
      params: spec.params,
      scenario: solo(shown, index),
    });
});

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
    showWorkings(byId("workings"), inspected, step);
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
