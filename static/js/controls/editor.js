import { Answer } from "../core/answer.js";
import { el, fill, maths } from "../core/dom.js";
import { enter, entered } from "../core/entered.js";
import { declaredIn, FIRST_TEXTS, read } from "../core/formulas.js";
import { changeDetector } from "../core/signal.js";
import { race } from "../core/state.js";
import { heldAt } from "./binding.js";
import { keyAt, parameterSliders } from "./choice.js";
import { group } from "./fields.js";

/** A longer pause in typing, or leaving the box, ends what one Undo takes back. */
const PAUSE_MS = 1000;

/** @param {Held} held */
function pointAt({ msg, span, value }) {
  if (!span) return [msg];
  const letters = [...value];
  const [from, to] = span;
  const part = (/** @type {number} */ begin, /** @type {number} */ end) =>
    letters.slice(Math.max(0, begin), end).join("");
  const fault = el("mark", {}, part(from, Math.min(to, from + 60)) || " ");
  const [before, after] = [part(from - 24, from).split("\n"), part(to, to + 24).split("\n")];
  return [el("code", {}, before.at(-1), fault, after[0]), msg];
}

/** @param {FormulaKind} kind @param {string} key @param {string} label */
function textBox(kind, key, label) {
  const box = el("textarea", { spellcheck: false, autocapitalize: "off", "aria-label": label });
  box.setAttribute("autocorrect", "off");
  box.dataset.key = key;
  let burst = { ended: 0 };
  box.oninput = () => {
    if (performance.now() - burst.ended > PAUSE_MS) burst = { ended: 0 };
    burst.ended = performance.now();
    enter({ [key]: box.value }, burst);
  };
  box.onblur = () => {
    burst = { ended: 0 };
  };
  const changed = changeDetector();
  const sync = () => {
    const text = entered.value[key] ?? FIRST_TEXTS[kind];
    if (box.value !== text) box.value = text;
    if (!changed(text, box.clientWidth)) return;
    box.style.height = "";
    box.style.height = `${box.scrollHeight + 2}px`;
  };
  return { box, sync };
}

/**
 * A typed formula, how the raced one was read, and a slider for each of its free names.
 * @param {FormulaKind} kind @param {string} at @param {string} owner
 * @param {boolean} editable if not, there are only the sliders
 * @returns {Control}
 */
export function formulaEditor(kind, at, owner, editable = true) {
  const key = keyAt(at, "formula");
  const noun = { surface: "formula", rule: "rule", schedule: "schedule formula" }[kind];
  const text = textBox(kind, key, `${owner} ${noun}`);
  const problem = el("p", { className: "problem", role: "alert" });
  const meanwhile = el("p", { className: "hint", hidden: true }, "Meanwhile the race uses:");
  const shown = el("div", { className: "group" });

  /** @type {Answer<{formula: string, stored?: Stored, switches: Settings}, Reading>} */
  const reading = new Answer(
    async ({ formula, stored, switches }) =>
      read(kind, formula, { ...(await declaredIn(kind, stored)), ...switches }),
    {},
  );
  const parameters = () => reading.value?.reply.params ?? [];
  const sliders = group(
    () => parameters().map(({ name, kind }) => [name, kind]),
    () => parameterSliders(parameters(), at, owner),
  );
  reading.watch(() => {
    if (!reading.current) return;
    const [across, up] = reading.current.weights ?? ["x", "y"];
    const names = el("p", { className: "hint" }, `The weights: ${across} across, ${up} up.`);
    const written = maths(reading.current.mathml);
    fill(shown, written, (across !== "x" || up !== "y") && names);
    // Maths does not wrap. It shrinks while it can be read, and then scrolls.
    const room = written.clientWidth / (written.scrollWidth + 20);
    if (written.scrollWidth > written.clientWidth)
      written.style.fontSize = `${Math.max(room, 0.72)}em`;
    sliders.sync();
  });

  const faultChanged = changeDetector();
  const sync = () => {
    text.sync();
    const held = heldAt(key);
    if (faultChanged(held)) fill(problem, ...(held ? pointAt(held) : []));
    meanwhile.hidden = !held;
    text.box.setAttribute("aria-invalid", String(Boolean(held)));
    /** @type {Stored | undefined} */
    const raced = race.value?.values[keyAt(at, "stored")];
    const switches = Object.entries(raced?.params ?? {}).filter(([, on]) => on === Boolean(on));
    const stored = entered.value[keyAt(at, "stored")];
    if (raced)
      reading.want({ formula: raced.formula, stored, switches: Object.fromEntries(switches) });
    sliders.sync();
  };
  const parts = [...(editable ? [text.box, problem, meanwhile, shown] : []), sliders.element];
  return { element: el("div", { className: "group editor" }, ...parts), sync };
}
