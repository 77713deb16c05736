import { byId } from "../core/dom.js";
import { colorOf, dashOf, ink } from "../core/ink.js";
import { ensemble } from "../core/results.js";
import { follow } from "../core/signal.js";
import { isRandom, look, offered, race, view } from "../core/state.js";
import { timeAxis } from "../core/time.js";
import { Chart } from "./chart.js";
import { followClock, isOpen, whileOpen } from "./dock.js";
import { showScoreboard } from "./scoreboard.js";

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
  const floor = shown.floor ?? 0;
  const heights = shown.runs.map((run) =>
    floor ? run.loss.map((loss) => loss - floor) : run.loss,
  );
  const across = ensemble.current ? `${title} (median of many seeds)` : title;
  const pen = chart.frame(across, [0, end], shown.scales.loss);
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
