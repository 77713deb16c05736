import { byId } from "../core/dom.js";
import { colorOf, dashOf } from "../core/ink.js";
import { view } from "../core/state.js";
import { timeAxis } from "../core/time.js";
import { Chart } from "./chart.js";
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
  chart.draw(chart.frame(title, [0, end], shown.scales.rate), lines);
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
