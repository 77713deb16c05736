import { all, el, fill, maths, table } from "../core/dom.js";
import { brief } from "../core/numbers.js";
import { weightName } from "../core/state.js";

const MATHML = "http://www.w3.org/1998/Math/MathML";

/** @param {number | null | undefined} value */
function numeral(value, bracketed = false) {
  const text = brief(value, 4);
  return Object.assign(document.createElementNS(MATHML, "mn"), {
    textContent: bracketed && /[−e]/.test(text) ? `(${text})` : text,
  });
}

/**
 * Each line of the rule with the step's numbers in place of its names, and its result.
 * @param {Inspection} inspected @param {number} step @param {"x" | "y"} axis
 */
function workings(inspected, step, axis) {
  const { details, mathml, params } = inspected;
  const carried = Object.entries(details.state).map(([name, both]) => [
    name,
    step ? both[axis][step - 1] : 0,
  ]);
  const given = {
    w: inspected[axis][step],
    g: details.gradient[axis][step],
    t: step + 1,
    lr: details.rate[step],
  };
  const known = new Map(
    /** @type {[string, Loose][]} */ ([
      ...Object.entries(params),
      ...carried,
      ...Object.entries(given),
    ]),
  );
  return details.lines.map((line, at) => {
    const filled = maths([mathml[at]]);
    const math = /** @type {Element} */ (filled.firstElementChild);
    math.replaceChildren(/** @type {Element} */ (math.lastElementChild));
    for (const name of all("[data-name]", math)) {
      const value = known.get(name.getAttribute("data-name") ?? "");
      if (value !== undefined)
        name.replaceChildren(numeral(value === null ? null : Number(value), true));
    }
    known.set(line.name, line[axis][step]);
    return el(
      "span",
      { className: "working" },
      math,
      el("b", {}, `= ${brief(line[axis][step], 4)}`),
    );
  });
}

/** @param {Inspection} inspected @param {number} step */
function ruleTable(inspected, step) {
  if (step < 0) return el("p", { className: "hint" }, "This run ends before its first step.");
  const [onX, onY] = [workings(inspected, step, "x"), workings(inspected, step, "y")];
  const rows = inspected.mathml.map((line, at) => [
    maths([line]).firstElementChild,
    onX[at],
    onY[at],
  ]);
  return table(
    "The rule with this step's numbers",
    [`Step t = ${step + 1}`, `Along ${weightName(0)}`, `Along ${weightName(1)}`],
    rows,
  );
}

/** Fills `element` with the rule and one step's numbers. @param {HTMLElement} element @param {Inspection} inspected @param {number} step */
export const showWorkings = (element, inspected, step) => fill(element, ruleTable(inspected, step));
