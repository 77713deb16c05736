import { onSlide } from "../controls/swipe.js";
import { byId, el, fill, setText } from "../core/dom.js";
import { badge, tinted } from "../core/ink.js";
import { follow } from "../core/signal.js";
import { race } from "../core/state.js";
import { stop } from "./answers.js";
import { recording } from "./recording.js";

/** @param {number} value */
const textOf = (value) => String(value).replace("e+", "e").replaceAll("-", "−");

/** Moves among the recorded races. @param {typeof recording.sliders[0]} slider @param {number} index */
function slider({ name, run }, index) {
  const values = [...new Set(recording.stops.map((each) => each.values[index]))];
  values.sort((a, b) => a - b);
  const track = el("input", { type: "range", min: 0, max: values.length - 1 });
  const [caption, number] = [el("span"), el("output")];
  // As wide as it will ever be, so that the track keeps still.
  number.style.width = `${Math.max(...values.map((value) => textOf(value).length))}ch`;
  const element = el("div", { className: "slider" }, caption, track, number);
  onSlide(track, () => {
    // Two values can rule each other out, and then the nearest race that there is stands in.
    const away = (/** @type {typeof stop.value} */ each) =>
      Math.abs(values.indexOf(each.values[index]) - track.valueAsNumber);
    const [nearest] = recording.stops
      .filter((each) =>
        each.values.every((value, at) => at === index || value === stop.value.values[at]),
      )
      .sort((a, b) => away(a) - away(b));
    stop.set(nearest);
  });
  follow([race], () => {
    const [value, owner] = [stop.value.values[index], race.value?.runs[run ?? -1]];
    // A label that tells two runs apart by this very setting would change under the hand.
    const label = owner?.label.replace(`, ${name} ${value}`, "") ?? "";
    fill(caption, owner && badge(owner.id, label), name);
    if (owner) tinted(element, owner.id);
    track.value = String(values.indexOf(value));
    track.setAttribute("aria-label", `${label} ${name}`.trim());
    track.setAttribute("aria-valuetext", textOf(value));
    setText(number, textOf(value));
  });
  return element;
}

export const mountSliders = () => fill(byId("controls"), ...recording.sliders.map(slider));
