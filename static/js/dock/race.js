import { byId, el, fill, table } from "../core/dom.js";
import { badge, colorOf, dashOf, ink } from "../core/ink.js";
import { brief, extent, padded } from "../core/numbers.js";
import { byData, clock, finestEpoch, lastStep } from "../core/player.js";
import { follow } from "../core/signal.js";
import { ensemble, isRandom, look, offered, race, view } from "../core/state.js";
import { Chart } from "./chart.js";
import { isOpen, whileOpen } from "./dock.js";
import { keepingFocus, remedyLine } from "./remedies.js";

const TITLES = /** @type {Record<string, string>} */ ({
  steps: "step",
  epochs: "epochs",
  examples: "examples seen",
});

/** The time axis that the charts share, and where each run's steps lie on it. @param {Race} shown */
export function timeAxis({ rows }) {
  const axis = byData() ? view.value.axis : "steps";
  const perEpoch = axis === "examples" ? rows : 1;
  const place =
    (/** @type {Run} */ { steps_per_epoch: steps, batch_size: batch }) =>
    (/** @type {number} */ step) =>
      axis === "steps"
        ? step
        : (Math.floor(step / steps) + ((step % steps) * batch) / rows) * perEpoch;
  const end = axis === "steps" ? lastStep() : (lastStep() / finestEpoch()) * perEpoch;
  return { x: /** @type {Pair} */ ([0, end]), xTitle: TITLES[axis], place };
}

/** In coarse steps, so that the axis keeps still while a slider moves. @param {Race} shown @returns {Pair} */
function lossDecades({ runs, floor, loss_unit: unit }) {
  const start = Math.log10(Math.max(runs[0].excess[0] / unit, 1e-6));
  const [least, most] = extent(
    runs.map((run) => run.excess),
    -unit,
  ).map((value) => Math.log10(Math.max(value / unit, 1e-30)));
  const top = Math.floor(start) + (most > Math.floor(start) + 2 ? 5 : 2);
  const comesBack = runs.some(({ excess }) => {
    const deep = excess.findIndex((value) => value < 1e-14 * unit);
    return deep >= 0 && excess.findLastIndex((value) => value > 1e-6 * unit) > deep;
  });
  const bottom = comesBack ? (floor ? -16 : -24) : Math.min(least < -4 ? -8 : -4, top - 4);
  const shift = Math.round(Math.log10(unit));
  return [bottom + shift, top + shift];
}

/** @param {Race} shown @returns {Pair} */
function lossRange({ runs }) {
  const calm = runs.filter(({ outcome }) => outcome !== "diverged");
  return padded(
    extent(
      calm.length ? calm.map((run) => run.excess) : runs.map((run) => run.excess.subarray(0, 10)),
    ),
  );
}

/** @param {Chart} chart @param {Race} shown */
function drawLoss(chart, shown) {
  const { place, ...time } = timeAxis(shown);
  const log = shown.floor !== null;
  const floor = shown.floor ?? 0;
  const pen = chart.frame({
    ...time,
    log,
    y: log ? lossDecades(shown) : lossRange(shown),
    yTitle: Math.abs(floor) > 1e-12 * shown.loss_unit ? "loss above the minimum" : "loss",
  });
  if (shown.target !== null) {
    const height = chart.down(shown.target - floor);
    pen.fillStyle = `${ink().soft}77`;
    pen.fillRect(0, Math.round(height), chart.width, 1);
    if (height > 0 && height < chart.height)
      chart.label(pen, "target", [0, height + 17], ink().soft);
  }
  const lines = shown.runs.map((run) => {
    const line = { color: colorOf(run.index), dash: dashOf(run.index), label: run.label };
    const [spread, steps] = [ensemble.value?.runs[run.index], ensemble.value?.steps];
    if (!spread || !steps) return { ...line, values: run.excess, x: place(run) };
    const x = (/** @type {number} */ at) => place(run)(steps[at]);
    const above = (/** @type {Series} */ series) =>
      series.map((loss) => (loss ?? Infinity) - floor);
    const edge = (/** @type {Series} */ series) =>
      above(series).map((value, at) => [chart.across(x(at)), chart.down(value)]);
    pen.fillStyle = `${line.color}30`;
    pen.beginPath();
    for (const [across, down] of [...edge(spread.low), ...edge(spread.high).reverse()])
      pen.lineTo(across, down);
    pen.fill();
    return { ...line, values: above(spread.median), x };
  });
  chart.draw(pen, lines);
}

/** @param {Race} shown */
function scoreboard(shown) {
  const { runs, target } = shown;
  const soonest = Math.min(...runs.map((run) => run.settled_at ?? Infinity));
  const step = (/** @type {number | null} */ at) => (target === null ? "–" : String(at ?? "never"));
  const heading = (/** @type {string} */ text, /** @type {string} */ title) =>
    el("span", { title }, text);
  return table(
    "Scoreboard",
    [
      "Optimizer",
      // The clock may then stop before a run has taken all its steps.
      byData() ? `Loss at step ${lastStep()}` : "Final loss",
      heading("Reached at", "The first step at or below the target loss"),
      heading("Settled at", "The step from which it stays there"),
      "Verdict",
    ],
    runs.map((run) => [
      badge(run.index, run.label),
      brief(run.final_loss),
      step(run.reached_at),
      el(
        "td",
        { className: run.settled_at === soonest && runs.length > 1 ? "best" : "" },
        step(run.settled_at),
      ),
      el(
        "td",
        { className: "verdict", "data-outcome": run.outcome },
        run.message,
        remedyLine(run, shown),
      ),
    ]),
  );
}

export function mountRace() {
  const chart = new Chart("The loss of each optimizer over time. The scoreboard has the figures.");
  byId("loss").append(chart.element);
  const reveal = () => isOpen("race") && chart.reveal(clock.value / lastStep());
  whileOpen(
    "race",
    (shown) => {
      drawLoss(chart, shown);
      keepingFocus(() => fill(byId("scoreboard"), scoreboard(shown)));
      reveal();
    },
    [ensemble],
  );
  clock.watch(reveal);
  byId("axis").onchange = () => look({ axis: byId("axis").value });
  follow([race, view], () => {
    byId("axis").value = view.value.axis;
    byId("axis").parentElement.hidden = !race.value?.rows || !offered.has("axis");
    byId("seeds").hidden = !race.value || !isRandom(race.value) || !isOpen("race");
  });
}
