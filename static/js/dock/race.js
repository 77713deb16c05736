import { byId } from "../core/dom.js";
import { colorOf, dashOf, ink } from "../core/ink.js";
import { extent, padded } from "../core/numbers.js";
import { ensemble } from "../core/results.js";
import { follow } from "../core/signal.js";
import { isRandom, look, offered, race, view } from "../core/state.js";
import { timeAxis } from "../core/time.js";
import { Chart } from "./chart.js";
import { followClock, isOpen, whileOpen } from "./dock.js";
import { showScoreboard } from "./scoreboard.js";

/** In coarse steps, so that the axis keeps still while a slider moves. @param {Race} shown @param {Float64Array[]} heights @returns {Pair} */
function lossDecades({ floor, target, loss_unit: unit }, heights) {
  const decade = (/** @type {number} */ value) => Math.log10(Math.max(value / unit, 1e-30));
  const start = Math.ceil(Math.max(decade(heights[0][0]), -6));
  const [least, most] = extent(heights, -unit).map(decade);
  const top = start + (most > start + 1 ? 4 : most > start ? 1 : 0);
  const comesBack = heights.some((each) => {
    const deep = each.findIndex((value) => value < 1e-14 * unit);
    return deep >= 0 && each.findLastIndex((value) => value > 1e-6 * unit) > deep;
  });
  const aim = target !== null && target > (floor ?? 0) ? decade(target - (floor ?? 0)) : 0;
  const usual = Math.min(least < -4 ? -6 : -4, top - 4, Math.floor(aim) - 1);
  const shift = Math.round(Math.log10(unit));
  return [(comesBack ? (floor ? -16 : -24) : usual) + shift, top + shift + 0.2];
}

/** @param {Race} shown @returns {Pair} */
function lossRange({ runs }) {
  const calm = runs.filter(({ outcome }) => outcome !== "diverged");
  return padded(
    extent(calm.length ? calm.map((run) => run.loss) : runs.map((run) => run.loss.subarray(0, 10))),
  );
}

/** @param {Chart} chart @param {CanvasRenderingContext2D} pen @param {number} value */
function drawTarget(chart, pen, value) {
  const height = Math.round(chart.down(value));
  pen.fillStyle = ink().soft;
  for (let x = 0; x < chart.width; x += 6) pen.fillRect(x, height, 3, 1);
  /** @type {Pair[]} */
  const [from, to] = [
    [0, height],
    [chart.width, height],
  ];
  return { strokes: [{ from, to }], text: "target" };
}

/** @param {Chart} chart @param {Race} shown */
function drawLoss(chart, shown) {
  const { place, end, title } = timeAxis(shown, view.value.axis);
  const [log, floor] = [shown.floor !== null, shown.floor ?? 0];
  const heights = shown.runs.map((run) =>
    floor ? run.loss.map((loss) => loss - floor) : run.loss,
  );
  const what = Math.abs(floor) > 1e-12 * shown.loss_unit ? "loss − minimum" : "loss";
  const pen = chart.frame({
    x: [0, end],
    xTitle: ensemble.current ? `${title} (median of many seeds)` : title,
    log,
    y: log ? lossDecades(shown, heights) : lossRange(shown),
    yTitle: what,
  });
  const notes = shown.target === null ? [] : [drawTarget(chart, pen, shown.target - floor)];
  const lines = shown.runs.map((run) => {
    const line = { color: colorOf(run.id), dash: dashOf(run.id), label: run.label };
    const [spread, steps] = [ensemble.current?.runs[run.index], ensemble.current?.steps];
    const x = (/** @type {number} */ at) => place(run, steps?.[at] ?? at);
    if (!spread) return { ...line, values: heights[run.index], x };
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
  chart.draw(pen, lines, notes);
}

export function mountRace() {
  const chart = new Chart("The loss of each optimizer over time. The scoreboard has the figures.");
  byId("loss").append(chart.element);
  const reveal = followClock("race", chart);
  whileOpen(
    "race",
    (shown) => {
      byId("loss").style.setProperty("--runs", shown.runs.length);
      showScoreboard(shown);
      drawLoss(chart, shown);
      reveal();
    },
    [ensemble],
  );
  byId("axis").onchange = () => look({ axis: byId("axis").value });
  follow([race, view], () => {
    byId("axis").value = view.value.axis;
    byId("axis").parentElement.hidden =
      !race.value?.rows || !offered.has("axis") || isOpen("league");
    byId("seeds").hidden = !race.value || !isRandom(race.value) || !isOpen("race");
  });
}
