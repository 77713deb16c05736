import { el } from "../core/dom.js";
import { clamp, rounded } from "../core/numbers.js";
import { numberBox } from "./fields.js";
import { onSlide } from "./swipe.js";

const NOTCHES = 500;
/** @type {Record<string, number>} */
const ARROWS = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 };

/**
 * For each scale: from a value to its place on the slider; back to a tidy value, given the length of
 * a notch; and the range for a value that the usual one does not serve.
 * @type {Record<Parameter["scale"], {
 *   place: (value: number) => number,
 *   value: (place: number, notch: number) => number,
 *   around: (place: number, usual: Pair) => Pair,
 * }>}
 */
const SCALES = {
  linear: {
    place: (value) => value,
    value(place, notch) {
      const grain = 10 ** Math.floor(Math.log10(notch));
      return rounded(Math.round(place / grain) * grain, 12);
    },
    around(place, [low]) {
      const reach = 2 * Math.abs(place);
      return [low < 0 || place < 0 ? -reach : 0, reach];
    },
  },
  log: {
    place: Math.log,
    value: (place) => rounded(Math.exp(place), 3),
    around: (place, [low, high]) => [place - (high - low) / 2, place + (high - low) / 2],
  },
  near_one: {
    place: (value) => -Math.log(1 - value),
    value: (place) => rounded(1 - rounded(Math.exp(-place), 2), 15),
    around: (place, [low]) => (place < low ? [2 * place, -place] : [low, place + 2]),
  },
};

/** @typedef {Pick<Parameter, "name" | "range" | "scale"> & Partial<Parameter> & {blank?: string}} Setting */

/** @param {Setting} setting @param {Binding} binding @param {string} label @returns {Control} */
function checkbox({ name, meaning = "" }, binding, label) {
  const box = el("input", {
    type: "checkbox",
    "aria-label": label,
    onchange: () => binding.set(box.checked),
  });
  return {
    element: el("label", { className: "check", title: meaning }, box, name.replaceAll("_", " ")),
    sync: () => Object.assign(box, { checked: binding.get() ?? box.checked }),
  };
}

/**
 * A slider with a box. Its range follows a value that is typed beyond it.
 * @param {Setting} setting with a `blank`, its top end stands for that, and sets no value
 * @param {Binding} binding
 * @param {string} owner tells apart sliders of the same name for a screen reader
 * @returns {Control}
 */
export function slider(setting, binding, owner = "") {
  const { name, kind, blank, meaning = "", allowed = [-Infinity, Infinity] } = setting;
  const label = `${owner} ${name}`.trim();
  if (kind === "switch") return checkbox(setting, binding, label);
  const scale = SCALES[setting.scale];
  const usual = /** @type {Pair} */ (setting.range.map(scale.place));
  let [low, high] = usual;
  const notches = () =>
    kind === "integer" && setting.scale === "linear" ? Math.round(high - low) : NOTCHES;
  const track = el("input", { type: "range", min: 0, "aria-label": `${label} slider` });
  const box = numberBox(label, binding, blank);
  /** @type {unknown} */
  let dragged = null;
  let gesture = {};

  /** @param {number} value */
  const fit = (value) => {
    const place = scale.place(value);
    const isLost =
      setting.scale === "linear" &&
      kind !== "integer" &&
      place !== 0 &&
      Math.abs(place) < (2 * (usual[1] - usual[0])) / NOTCHES;
    const isServed = !Number.isFinite(place) || (place >= usual[0] && place <= usual[1] && !isLost);
    [low, high] = isServed || blank ? usual : scale.around(place, usual);
    track.max = String(notches());
    track.value = String(clamp(((place - low) / (high - low)) * notches() || 0, 0, notches()));
  };
  /** @param {number} notch */
  const valueAt = (notch) => {
    const length = (high - low) / notches();
    const value = scale.value(low + length * notch, length);
    return clamp(kind === "integer" ? Math.round(value) : value, ...allowed);
  };
  onSlide(track, () => {
    dragged = blank && track.value === track.max ? undefined : valueAt(track.valueAsNumber);
    binding.set(dragged, gesture);
    box.revert();
  });
  // Many notches can round to one value, and an arrow key is to pass them all.
  track.onkeydown = ({ key }) => {
    const [by, value] = [ARROWS[key], binding.get()];
    if (!by || typeof value !== "number") return;
    let next = track.valueAsNumber + by;
    while (next > 0 && next < notches() && (valueAt(next) - value) * by <= 0) next += by;
    track.value = String(next - by);
  };
  track.onchange = () => {
    gesture = {};
    // Let go at the end of a moved range, it can go on from there.
    if (typeof dragged === "number" && [track.min, track.max].includes(track.value)) fit(dragged);
  };
  const sync = () => {
    box.sync();
    const value = binding.get();
    track.setAttribute("aria-valuetext", box.input.value || (blank ?? ""));
    // Left alone under the user's hand, or rounding would hold an arrow key in place.
    if (value === dragged) return;
    dragged = null;
    if (typeof value === "number") fit(clamp(value, ...allowed));
    else if (blank && value === undefined) fit(setting.range[1]);
  };
  fit(Number(setting.default ?? setting.range[0]));
  const caption = el("span", { title: meaning }, name.replaceAll("_", " "));
  return {
    element: el("div", { className: "slider" }, caption, track, box.input, box.problem),
    sync,
  };
}
