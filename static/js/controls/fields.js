import { el, labelled, setText } from "../core/dom.js";
import { readNumber } from "../core/numbers.js";

let fields = 0;

/** The shorter of two exact forms, so that 0.000001 fits its box. @param {Loose} value */
function textOf(value) {
  if (typeof value !== "number") return value?.text ?? "";
  const [plain, powers] = [String(value), value.toExponential().replace("e+", "e")];
  return plain.length > 6 && powers.length < plain.length ? powers : plain;
}

/**
 * A typed number. It is taken exactly; what cannot be read stays in the box with the reason.
 * @param {string} label @param {Binding} binding
 * @param {string} blank what an empty box means. An entered value may always be emptied
 */
export function numberBox(label, binding, blank = "") {
  const problem = el("p", { className: "problem", id: `problem-${fields++}`, role: "alert" });
  const input = el("input", {
    type: "text",
    className: "number",
    autocomplete: "off",
    spellcheck: false,
    enterKeyHint: "done",
    placeholder: blank,
    "aria-label": label,
    "aria-describedby": problem.id,
  });
  if (binding.key) input.dataset.key = binding.key;
  /** The value that the text stands for. Null while it must be written afresh. @type {Loose} */
  let shown = null;
  let unread = "";
  const isEdited = () => input.hasAttribute("data-edited");
  const setEdited = (/** @type {boolean} */ on) => input.toggleAttribute("data-edited", on);
  const sync = () => {
    const value = binding.get();
    // What is half typed is left alone, even if its default changes underneath.
    if (value !== shown && !isEdited()) {
      // Text that was selected to be typed over stays selected, or the next keys would add to it.
      const isSelected = input.selectionStart === 0 && input.selectionEnd === input.value.length;
      [shown, input.value, unread] = [value, textOf(value), ""];
      if (isSelected && document.activeElement === input) input.select();
    }
    setText(problem, unread || (binding.problem?.() ?? ""));
    input.setAttribute("aria-invalid", String(Boolean(problem.textContent)));
    input.classList.toggle("default", binding.isTyped?.() === false);
    input.parentElement?.style.setProperty("--digits", String(input.value.length));
  };
  const commit = () => {
    if (!isEdited()) return;
    setEdited(false);
    unread = "";
    const text = input.value;
    try {
      shown = !text.trim() && (blank || binding.key) ? null : readNumber(text);
      binding.set(shown ?? undefined);
    } catch (error) {
      const { message } = /** @type {Error} */ (error);
      if (!binding.key) unread = message;
      else {
        shown = { text, problem: message };
        binding.set(shown);
      }
    }
    sync();
  };
  /** Drops what is half typed. */
  const revert = () => {
    setEdited(false);
    shown = null;
    sync();
  };
  input.oninput = () => setEdited(true);
  input.onchange = commit;
  // Typing a default out again changes no text, and makes it the user's own all the same.
  input.onblur = commit;
  input.onkeydown = ({ key }) => {
    if (key === "Enter") commit();
    if (key === "Escape") revert();
  };
  return { input, problem, sync, revert };
}

/** @param {Parameters<typeof numberBox>} args @returns {Control} */
export function numberField(...args) {
  const { input, problem, sync } = numberBox(...args);
  return { element: el("div", {}, labelled(args[0], input), problem), sync };
}

/** @param {string} label @param {ParentNode} within */
export const focusLabelled = (label, within) =>
  /** @type {HTMLElement | null} */ (
    within.querySelector(`[aria-label="${CSS.escape(label)}"]`)
  )?.focus();

/** @typedef {Control | HTMLElement | false | undefined} Part */

/**
 * Controls that are built again only when `shape` changes, so that typing keeps its focus.
 * @param {() => unknown} shape @param {() => Part[]} build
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
    const active = wanted !== built && element.contains(document.activeElement);
    const label = active && document.activeElement?.getAttribute("aria-label");
    if (wanted !== built) {
      built = wanted;
      // A box that is taken away must not report a change while it goes.
      if (active) Object.assign(document.activeElement ?? {}, { onblur: null, onchange: null });
      controls = build().flatMap((part) =>
        part instanceof HTMLElement ? [{ element: part, sync() {} }] : part || [],
      );
      element.replaceChildren(...controls.map((control) => control.element));
    }
    for (const control of controls) control.sync();
    if (label) focusLabelled(label, element);
  };
  return { element, sync };
}

/** Controls that are built once. @param {() => Part[]} build @param {HTMLElement} [element] */
export const together = (build, element) => group(() => 0, build, element);

/** The folds that are open, by name, so that they stay so when they are built again. */
const opened = new Set();

/**
 * A folded group, built when it is first opened.
 * @param {string} title @param {() => Control} build @returns {Control}
 */
export function folded(title, build, name = title) {
  const element = el("details", { open: opened.has(name) }, el("summary", {}, title));
  element.dataset.fold = name;
  /** @type {Control | undefined} */
  let inside;
  const sync = () => {
    opened[element.open ? "add" : "delete"](name);
    if (!element.open) return;
    if (!inside) {
      inside = build();
      element.append(inside.element);
    }
    inside.sync();
  };
  element.ontoggle = () => element.isConnected && sync();
  return { element, sync };
}
