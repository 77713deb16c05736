import { button, byId, el, setText } from "../core/dom.js";
import { askQuietly } from "../core/server.js";
import { offered, race, scenario, view } from "../core/state.js";
import { isOpen } from "./dock.js";

/** @typedef {{say: string, scenario: Scenario}} Remedy */
/**
 * All that is known of one race. It is dropped whole when the scenario changes in any other way.
 * @typedef {object} Advice
 * @property {(Remedy | null)[] | null} remedies null until the server has answered
 * @property {Tried | null} tried the remedy that led to this race
 */
/** @typedef {{index: number, say: string, scenario: Scenario, advice: Advice}} Tried what Undo restores */

/** Longer than the gaps in a drag or in typing, so that a room asks once for each settled race. */
const STILL_SECONDS = 0.7;
const NOTHING_HELPS = "No single change that was tried does better.";

/** @type {Advice} */
let advice = { remedies: null, tried: null };
/** @type {Scenario | null} what Try it or Undo has asked for, until its race arrives */
let awaited = null;
/** @type {AbortController | null} */
let asking = null;
/** @type {Line[]} */
const lines = [];
/** @type {Line | null} the line whose button had the focus when it was taken off the page */
let focused = null;

/** A lesson's challenges are the learner's to solve, and an embedded race has no controls. */
const isOffered = () => offered.has() && !document.querySelector(".embedded");
const isCurrent = () => race.value?.scenario === scenario.value;

/** Whether the server will look for a remedy. @param {Run} run @param {Race} shown */
function fallsShort({ outcome, settled_at }, { target }) {
  if (outcome === "diverged" || outcome === "undefined") return true;
  return target === null ? outcome !== "minimum" : settled_at === null;
}

/** @param {Scenario} wanted @param {Advice} known */
function go(wanted, known) {
  awaited = structuredClone(wanted);
  advice = known;
  scenario.set(awaited);
}

/** @param {number} index */
function tryRemedy(index) {
  const [remedy, before] = [advice.remedies?.[index], scenario.value];
  if (!remedy || !isCurrent()) return;
  const wanted = structuredClone(remedy.scenario);
  // Here a label goes on following its settings, unless the user has typed it.
  for (const [at, each] of wanted.optimizers.entries())
    if (!before.optimizers[at].label) delete each.label;
  go(wanted, { remedies: null, tried: { index, say: remedy.say, scenario: before, advice } });
}

function undo() {
  if (advice.tried) go(advice.tried.scenario, advice.tried.advice);
}

/** The line under one run's verdict. It outlives the scoreboard, which is rebuilt for each race. */
class Line {
  /** @param {number} index */
  constructor(index) {
    this.index = index;
    this.words = el("span", { id: `remedy-${index}` });
    this.tryIt = button("Try it", () => tryRemedy(index), { "aria-describedby": this.words.id });
    this.undo = button("Undo", undo);
    this.element = el("div", { className: "remedy" }, this.words, this.tryIt, this.undo);
  }

  show() {
    const run = race.value?.runs[this.index];
    const remedies = isCurrent() ? advice.remedies : null;
    const remedy = remedies?.[this.index];
    const tried = advice.tried?.index === this.index ? advice.tried : null;
    const hopeless = remedies && run && race.value && fallsShort(run, race.value);
    // What was tried is said only of the race that shows it.
    const done = tried && isCurrent() ? `Done. ${tried.say}` : "";
    const words = remedy?.say ?? (done || (hopeless ? NOTHING_HELPS : ""));
    setText(this.words, words);
    this.words.title = words;
    this.element.classList.toggle("offer", Boolean(remedy));
    this.tryIt.hidden = !remedy;
    this.undo.hidden = !tried;
    this.undo.title = tried ? `Undo: ${tried.say}` : "";
  }
}

/** Runs `change`, which may hide or move a button, without losing the keyboard's place. @param {() => void} change */
export function keepingFocus(change) {
  const [board, active] = [byId("scoreboard"), document.activeElement];
  focused =
    lines.find((line) => line.element.contains(active)) ?? (active === board ? focused : null);
  change();
  if (!focused) return;
  const { tryIt, undo } = focused;
  const usable = [tryIt, undo].filter((each) => each.isConnected && !each.hidden);
  (usable.find((each) => each === active) ?? usable[0] ?? board).focus({ preventScroll: true });
  if (usable.length || !awaited) focused = null;
}

function show() {
  keepingFocus(() => {
    for (const line of lines) line.show();
  });
}

/**
 * The place for a run's remedy. It is there from the start, so that no row moves when one arrives.
 * @param {Run} run @param {Race} shown
 */
export function remedyLine(run, shown) {
  const { index } = run;
  if (!isOffered() || !(fallsShort(run, shown) || advice.tried?.index === index)) return null;
  while (lines.length <= index) lines.push(new Line(lines.length));
  lines[index].show();
  return lines[index].element;
}

function askWhenStill() {
  const shown = race.value;
  if (asking || advice.remedies || !shown || !isCurrent() || !isOpen("race")) return;
  if (!shown.runs.some((run) => fallsShort(run, shown))) return;
  asking = new AbortController();
  const { signal } = asking;
  askQuietly("api/v1/remedies", shown.scenario, STILL_SECONDS, signal).then((reply) => {
    if (signal.aborted || !reply) return;
    advice.remedies = reply.remedies;
    show();
  });
}

/** Before the scoreboard is mounted, so that it draws each race with that race's advice. */
export function mountRemedies() {
  if (!isOffered()) return;
  const forget = () => {
    advice = { remedies: null, tried: null };
    awaited = null;
  };
  scenario.watch(() => {
    asking?.abort();
    asking = null;
    if (!awaited) forget();
    // A reply sets the scenario and then, at once, the race. Any other change is the user's,
    // which Undo would wipe out.
    queueMicrotask(() => {
      if (awaited && awaited !== scenario.value) forget();
      show();
    });
  });
  race.watch(() => {
    if (isCurrent()) awaited = null;
    askWhenStill();
  });
  view.watch(askWhenStill);
}
