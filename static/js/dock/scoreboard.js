import { button, byId, el, fill, table } from "../core/dom.js";
import { badge } from "../core/ink.js";
import { lossText } from "../core/numbers.js";
import { view } from "../core/state.js";
import { timeAxis } from "../core/time.js";
import { keepingFocus, remedyLine } from "./remedies.js";

const COLUMNS = 5;
/** The runs whose whole verdict has been asked for. @type {Set<number>} */
const explained = new Set();

/** @param {string} className @param {HTMLElement} content */
const wideRow = (className, content) =>
  el("tr", { className }, el("td", { colSpan: COLUMNS }, content));

/** The verdict in a few words, which opens the whole of it. @param {Run} run */
function verdictOf({ id, summary, message, outcome }) {
  const whole = wideRow("explanation", el("span", {}, message));
  const show = () => {
    whole.hidden = !explained.has(id);
    short.setAttribute("aria-expanded", String(!whole.hidden));
  };
  const toggle = () => {
    if (!explained.delete(id)) explained.add(id);
    show();
  };
  const short = button(summary, toggle, { className: "link", title: message });
  show();
  return { cell: el("td", { className: "verdict", "data-outcome": outcome }, short), whole };
}

/** Times are in the clock's unit, so that the crown goes to the run that is first on screen. @param {Race} shown */
function scoreboard(shown) {
  const { runs, target } = shown;
  const { place, text, noun } = timeAxis(shown, view.value.axis);
  const settled = runs.map((run) =>
    run.settled_at === null ? Infinity : place(run, run.settled_at),
  );
  const time = (/** @type {Run} */ run, /** @type {number | null} */ step) =>
    target === null ? "–" : step === null ? "no" : text(place(run, step));
  const heading = (/** @type {string} */ words, /** @type {string} */ title) =>
    el("span", { title }, `${words} `, el("small", {}, `at ${noun}`));
  const verdicts = runs.map(verdictOf);
  const board = table(
    "Scoreboard",
    [
      "Optimizer",
      heading("Reached", "When its loss was first at or below the target"),
      heading("Settled", "From when it stays there"),
      "Final loss",
      "Verdict",
    ],
    runs.map((run, at) => {
      const isBest =
        runs.length > 1 && settled[at] < Infinity && settled[at] === Math.min(...settled);
      return [
        badge(run.id, run.label),
        time(run, run.reached_at),
        el("span", { className: isBest ? "best" : "" }, time(run, run.settled_at)),
        lossText(shown, run.loss.at(-1)),
        verdicts[at].cell,
      ];
    }),
  );
  for (const [at, row] of [...board.tBodies[0].rows].entries()) {
    const remedy = remedyLine(runs[at], shown);
    row.className = "standing";
    row.after(verdicts[at].whole, ...(remedy ? [wideRow("advice", remedy)] : []));
  }
  return board;
}

/** @param {Race} shown */
export const showScoreboard = (shown) =>
  keepingFocus(() => fill(byId("scoreboard"), scoreboard(shown)));
