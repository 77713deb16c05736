import { byId } from "../core/dom.js";
import { colorOf, dashOf } from "../core/ink.js";
import { clock, lastStep } from "../core/player.js";
import { Chart, decades } from "./chart.js";
import { isOpen, whileOpen } from "./dock.js";
import { timeAxis } from "./race.js";

export function mountRates() {
  const chart = new Chart("The learning rate of each optimizer over time.");
  byId("rates").append(chart.element);
  const reveal = () => isOpen("rates") && chart.reveal(clock.value / lastStep());
  whileOpen("rates", (shown) => {
    const { place, ...time } = timeAxis(shown);
    const lines = shown.runs.map((run) => ({
      values: run.rate ?? run.x.map(() => shown.scenario.optimizers[run.index].lr ?? 0),
      x: place(run),
      color: colorOf(run.index),
      dash: dashOf(run.index),
      label: run.label,
    }));
    chart.draw(
      chart.frame({
        ...time,
        log: true,
        y: decades(
          lines.map((line) => line.values),
          5,
        ),
        yTitle: "learning rate",
      }),
      lines,
    );
    reveal();
  });
  clock.watch(reveal);
}
