import { appearance } from "../core/appearance.js";
import { byId } from "../core/dom.js";
import { ask, latest, Refusal } from "../core/server.js";
import { changeDetector, follow, Signal } from "../core/signal.js";
import { labs } from "./state.js";

/**
 * Keeps a lab's controls and charts in step with its request.
 * @param {"averages" | "saddles"} name @param {Control} controls @param {(result: Loose) => void} draw
 */
export function mountLab(name, controls, draw) {
  const section = byId(name);
  const result = new Signal(null);
  const load = latest(async (/** @type {object} */ request, signal) => {
    try {
      result.set(await ask(`api/v1/labs/${name}`, request, { signal }));
      section.querySelector(":scope > .problem").textContent = "";
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      section.querySelector(":scope > .problem").textContent = error.fault.msg;
    }
  });
  const changed = changeDetector();
  const redraw = () => result.value && section.clientWidth && draw(result.value);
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
