import { byId } from "../core/dom.js";
import { colorOf, dashOf } from "../core/ink.js";
import { extent, padded } from "../core/numbers.js";
import { view } from "../core/state.js";
import { timeAxis } from "../core/time.js";
import { Chart, decades } from "./chart.js";
import { followClock, whileOpen } from "./dock.js";

/** @param {Chart} chart @param {Race} shown */
function drawRates(chart, shown) {
  const { place, end, title } = timeAxis(shown, view.value.axis);
  const lines = shown.runs
    .filter((run) => run.rate || run.uses_rate)
    .map((run) => ({
      values: run.rate ?? run.x.map(() => shown.scenario.optimizers[run.index].lr ?? 0),
      x: (/** @type {number} */ step) => place(run, step),
      color: colorOf(run.id),
      dash: dashOf(run.id),
      label: run.label,
    }));
  const lists = lines.map((line) => line.values);
  // A log scale cannot show a rate below zero, or one that is always zero.
  const log = extent(lists)[0] >= 0 && lists.every((list) => extent([list])[1] > 0);
  const [lowest] = extent(lists.map((list) => [extent([list])[1]]));
  const depth = log ? Math.ceil(Math.log10(extent(lists)[1] / lowest)) + 5 : 0;
  const y = padded(log ? decades(lists, depth) : extent(lists), log ? 0.03 : 0.06);
  chart.draw(chart.frame({ x: [0, end], xTitle: title, log, y, yTitle: "learning rate" }), lines);
}

export function mountRates() {
  const chart = new Chart("The learning rate of each optimizer over time.");
  byId("rates").append(chart.element);
  const reveal = followClock("rates", chart);
  whileOpen("rates", (shown) => {
    drawRates(chart, shown);
    reveal();
  });
}
