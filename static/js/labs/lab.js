import { appearance } from "../core/appearance.js";
import { byId } from "../core/dom.js";
import { ask, latest, Refusal } from "../core/server.js";
import { changeDetector, follow, Signal } from "../core/signal.js";
import { plot } from "../dock/described.js";
import { labs } from "./state.js";

/**
 * Keeps a lab's controls and charts in step with its request.
 * @param {"averages" | "saddles"} name @param {Control} controls
 * @param {string[]} charts where each is drawn
 */
export function mountLab(name, controls, charts) {
  const section = byId(name);
  const result = new Signal(/** @type {{parts: Described[]} | null} */ (null));
  const load = latest(async (/** @type {object} */ request, signal) => {
    try {
      result.set(await ask(`page/${name}`, request, { signal }));
      section.querySelector(":scope > .problem").textContent = "";
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      section.querySelector(":scope > .problem").textContent = error.fault.msg;
    }
  });
  const changed = changeDetector();
  const redraw = () => {
    if (!section.clientWidth) return;
    for (const [at, chart] of result.value?.parts.entries() ?? [])
      plot(byId(`${name}-${charts[at]}`), chart);
  };
  section.prepend(controls.element);
  follow([labs], () => {
    section.hidden = labs.value.open !== name;
    if (section.hidden) return;
    controls.sync();
    if (changed(labs.value[name])) load(labs.value[name]);
  });
  follow([result, appearance], redraw);
  new ResizeObserver(() => requestAnimationFrame(redraw)).observe(section);
}
