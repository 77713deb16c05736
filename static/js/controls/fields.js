import { el, labelled } from "../core/dom.js";
import { clamp, readNumber, rounded } from "../core/numbers.js";

const NOTCHES = 500;
let fields = 0;

/** For each scale: from a value to its place on the slider, and back to a tidy value. */
const SCALES = {
  linear: [
    (/** @type {number} */ value) => value,
    (/** @type {number} */ place) => Number(rounded(place, 3).toFixed(3)),
  ],
  log: [Math.log, (/** @type {number} */ place) => rounded(Math.exp(place), 3)],
  near_one: [
    (/** @type {number} */ value) => -Math.log(1 - value),
    (/** @type {number} */ place) => rounded(1 - rounded(Math.exp(-place), 2), 8),
  ],
};

/**
 * A typed number. It is taken exactly; what cannot be read stays in the box with the reason.
 * @param {string} label
 * @param {() => number | undefined} get
 * @param {(value: number | undefined) => void} set
 * @param {string} blank what an empty box means, if it may be empty
 */
export function numberBox(label, get, set, blank = "") {
  const problem = el("p", { className: "problem", id: `problem-${fields++}`, role: "alert" });
  const input = el("input", {
    type: "text",
    className: "number",
    autocomplete: "off",
    spellcheck: false,
    placeholder: blank,
    "aria-label": label,
    "aria-describedby": problem.id,
  });
  let shown = /** @type {number | undefined | null} */ (null);
  const complain = (/** @type {string} */ text) => {
    problem.textContent = text;
    input.setAttribute("aria-invalid", String(Boolean(text)));
  };
  input.onchange = () => {
    try {
      shown = blank && !input.value.trim() ? undefined : readNumber(input.value);
    } catch (error) {
      return complain(/** @type {Error} */ (error).message);
    }
    complain("");
    set(shown);
  };
  const sync = () => {
    if (get() === shown) return;
    shown = get();
    // The shorter of two exact forms, so that 0.000001 fits its box.
    const [plain, powers] = [String(shown ?? ""), shown?.toExponential() ?? ""];
    input.value = plain.length > 6 && powers.length < plain.length ? powers : plain;
    complain("");
  };
  return { input, problem, sync };
}

/** @param {Parameters<typeof numberBox>} args @returns {Control} */
export function numberField(...args) {
  const { input, problem, sync } = numberBox(...args);
  return { element: el("div", {}, labelled(args[0], input), problem), sync };
}

/**
 * @param {Pick<Parameter, "name" | "range" | "scale"> & Partial<Parameter>} parameter
 * @param {() => Loose} get
 * @param {(value: Loose) => void} set
 * @param {string} owner tells apart sliders of the same name for a screen reader
 * @returns {Control}
 */
export function slider(parameter, get, set, owner = "") {
  const { name, range, scale, kind, meaning = "" } = parameter;
  const label = `${owner} ${name}`.trim();
  if (kind === "switch") {
    const box = el("input", {
      type: "checkbox",
      "aria-label": label,
      onchange: () => set(box.checked),
    });
    return {
      element: el("label", { className: "check", title: meaning }, box, name),
      sync: () => Object.assign(box, { checked: get() }),
    };
  }
  const [toPlace, toValue] = SCALES[scale];
  const [low, high] = range.map(toPlace);
  const whole = kind === "integer" && scale === "linear";
  const notches = whole ? high - low : NOTCHES;
  const track = el("input", {
    type: "range",
    min: 0,
    max: notches,
    "aria-label": `${label} slider`,
  });
  let dragged = Number.NaN;
  track.oninput = () => {
    const value = toValue(low + ((high - low) * track.valueAsNumber) / notches);
    dragged = kind === "integer" ? Math.round(value) : value;
    set(dragged);
  };
  const box = numberBox(label, get, set);
  const sync = () => {
    box.sync();
    track.setAttribute("aria-valuetext", String(get()));
    // Left alone under the user's hand, or rounding would hold an arrow key in place.
    if (get() !== dragged)
      track.value = String(
        clamp(((toPlace(get()) - low) / (high - low)) * notches || 0, 0, notches),
      );
  };
  const caption = el("span", { title: meaning }, name.replaceAll("_", " "));
  return {
    element: el("div", { className: "slider" }, caption, track, box.input, box.problem),
    sync,
  };
}

/**
 * Controls that are built again only when `shape` changes, so that typing keeps its focus.
 * @param {() => unknown} shape
 * @param {() => (Control | HTMLElement | false | undefined)[]} build
 * @returns {Control}
 */
export function group(
  shape,
  build,
  element = /** @type {HTMLElement} */ (el("div", { className: "group" })),
) {
  let built = /** @type {string | null} */ (null);
  /** @type {Control[]} */
  let controls = [];
  const sync = () => {
    const wanted = JSON.stringify(shape()) ?? "";
    if (wanted !== built) {
      built = wanted;
      const label =
        element.contains(document.activeElement) &&
        document.activeElement?.getAttribute("aria-label");
      controls = build().flatMap((part) =>
        part instanceof HTMLElement ? [{ element: part, sync() {} }] : part || [],
      );
      element.replaceChildren(...controls.map((control) => control.element));
      if (label)
        /** @type {HTMLElement | null} */ (
          element.querySelector(`[aria-label="${CSS.escape(label)}"]`)
        )?.focus();
    }
    for (const control of controls) control.sync();
  };
  return { element, sync };
}

/**
 * A folded group, built when it is first opened.
 * @param {string} title @param {() => Control} build @returns {Control}
 */
export function folded(title, build, open = false) {
  const element = el("details", { open }, el("summary", {}, title));
  /** @type {Control | undefined} */
  let inside;
  const sync = () => {
    if (!element.open) return;
    if (!inside) {
      inside = build();
      element.append(inside.element);
    }
    inside.sync();
  };
  element.ontoggle = sync;
  return { element, sync };
}
