import { group } from "../controls/fields.js";
import { byId, menu } from "../core/dom.js";
import { colorOf, ink } from "../core/ink.js";
import { extent, padded } from "../core/numbers.js";
import { clock, playing, stepOf } from "../core/player.js";
import { inspection } from "../core/results.js";
import { look, race, view, weightName } from "../core/state.js";
import { Chart } from "./chart.js";
import { typicalDecades } from "./decades.js";
import { focusPicker, showProgress, whileOpen } from "./dock.js";
import { showWorkings } from "./workings.js";

const WHILE_PLAYING_MS = 200;

/** @param {Chart} chart @param {Inspection} inspected @param {string} quantity */
function drawQuantity(chart, { details, id }, quantity) {
  const pairs = /** @type {Record<string, Both>} */ ({ "effective rate": details.effective_rate });
  const both = pairs[quantity] ?? details.state[quantity.replace("state ", "")];
  const lines = both
    ? [
        { values: both.x, color: colorOf(id), label: `along ${weightName(0)}` },
        { values: both.y, color: ink().text, dash: [4, 3], label: `along ${weightName(1)}` },
      ]
    : [{ values: details.gradient_norm, color: colorOf(id) }];
  const lists = lines.map((line) => line.values);
  const log = extent(lists)[0] >= 0;
  const up = { title: quantity, range: log ? typicalDecades(lists) : padded(extent(lists)), log };
  chart.draw(chart.frame("step", [0, Math.max(1, details.rate.length)], up), lines);
}

export function mountInspector() {
  const chart = new Chart("The chosen quantity over time.");
  const quantities = () => [
    "effective rate",
    "gradient norm",
    ...Object.keys(inspection.value?.reply.details.state ?? {}).map((name) => `state ${name}`),
  ];
  const chosen = () =>
    quantities().includes(view.value.quantity) ? view.value.quantity : "effective rate";
  const controls = [
    focusPicker(),
    group(
      () => [quantities(), chosen()],
      () => [
        menu(
          "Quantity to chart",
          quantities().map((name) => [name, name]),
          chosen(),
          (quantity) => look({ quantity }),
        ),
      ],
    ),
  ];
  byId("step-controls").append(...controls.map((control) => control.element));
  byId("step-chart").append(chart.element);

  let [written, writtenAt] = [-2, 0];
  const showStep = () => {
    const inspected = inspection.current;
    const run = race.value?.runs.find(({ id }) => id === inspected?.id);
    if (!inspected || !run) return showWorkings(byId("workings"), null, 0);
    const step = Math.min(Math.floor(stepOf(run)), inspected.x.length - 2);
    chart.reveal(stepOf(run) / Math.max(1, inspected.x.length - 1));
    if (step === written || (playing.value && performance.now() - writtenAt < WHILE_PLAYING_MS))
      return;
    [written, writtenAt] = [step, performance.now()];
    showWorkings(byId("workings"), inspected, step);
  };
  showProgress("step", inspection);
  whileOpen("step", () => {
    for (const control of controls) control.sync();
    if (inspection.current) drawQuantity(chart, inspection.current, chosen());
    [written, writtenAt] = [-2, 0];
    showStep();
  }, [inspection]);
  clock.watch(showStep);
  playing.watch(showStep);
}
