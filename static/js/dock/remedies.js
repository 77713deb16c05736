import { adopt } from "../core/adopt.js";
import { button, byId, el, setText } from "../core/dom.js";
import { entered, undo } from "../core/entered.js";
import { askQuietly } from "../core/server.js";
import { isCurrent, offered, race, view } from "../core/state.js";
import { isOpen } from "./dock.js";

/** @typedef {{say: string, scenario: Scenario}} Remedy */

/** Longer than the gaps in a drag or in typing, so that a room asks once for each settled race. */
const STILL_SECONDS = 0.7;
const NOTHING_HELPS = "No single change that was tried does better.";

/** By the entry that they are for, so that Undo finds them again. @type {WeakMap<Entered, {raced: string, remedies: (Remedy | null)[]}>} */
const advice = new WeakMap();
/** The remedy that led to an entry. @type {WeakMap<Entered, {id: number, say: string}>} */
const tried = new WeakMap();
/** @type {AbortController | null} */
let asking = null;
/** By the run's identity. @type {Map<number, Line>} */
const lines = new Map();
/** @type {Line | null} the line whose button had the focus when it was taken off the page */
let focused = null;

/**
 * A lesson's challenges are the learner's to solve. Remedies are tried on the whole race, and so
 * say nothing of one that is cut short against epochs.
 * @param {Race} shown
 */
const isOffered = ({ byData, runs }) =>
  offered.has() && !(byData && runs.some((run) => run.batch_size !== runs[0].batch_size));

/** Whether the server will look for a remedy. @param {Run} run @param {Race} shown */
function fallsShort({ outcome, settled_at }, { target }) {
  if (outcome === "diverged" || outcome === "undefined") return true;
  return target === null ? outcome !== "minimum" : settled_at === null;
}

/** An entry with a wrong value is raced with whatever stands in for it, so that is compared too. */
function remediesNow() {
  const known = isCurrent() && advice.get(entered.value);
  return known && known.raced === JSON.stringify(race.value?.scenario) ? known.remedies : undefined;
}

/** The line under one run's verdict. It outlives the scoreboard, which is rebuilt for each race. */
class Line {
  /** @param {number} id */
  constructor(id) {
    this.id = id;
    this.words = el("span", { id: `remedy-${id}` });
    this.tryIt = button("Try it", () => this.#apply(), { "aria-describedby": this.words.id });
    this.undo = button("Undo", undo);
    this.element = el("div", { className: "remedy" }, this.words, this.tryIt, this.undo);
  }

  get run() {
    return race.value?.runs.find(({ id }) => id === this.id);
  }

  /** Undefined until the server has answered for the race on screen. */
  get remedy() {
    return remediesNow()?.[this.run?.index ?? -1];
  }

  #apply() {
    const { remedy, id } = this;
    if (!remedy) return;
    // Here a label goes on following its settings, unless the user has typed it.
    const optimizers = remedy.scenario.optimizers.map((spec, at) => ({
      ...spec,
      label: race.value?.scenario.optimizers[at].label && spec.label,
    }));
    adopt({ ...remedy.scenario, optimizers });
    tried.set(entered.value, { id, say: remedy.say });
    show();
  }

  show() {
    const { run, remedy } = this;
    const last = tried.get(entered.value);
    const own = last?.id === this.id ? last : null;
    const hopeless = remedy === null && run && race.value && fallsShort(run, race.value);
    // What was tried is said only of the race that shows it.
    const done = own && isCurrent() ? `Done. ${own.say}` : "";
    setText(this.words, remedy?.say ?? (done || (hopeless ? NOTHING_HELPS : "")));
    this.element.classList.toggle("offer", Boolean(remedy));
    this.tryIt.hidden = !remedy;
    this.undo.hidden = !own;
    this.undo.title = own ? `Undo: ${own.say}` : "";
  }
}

/** Runs `change`, which may hide or move a button, without losing the keyboard's place. @param {() => void} change */
export function keepingFocus(change) {
  const [board, active] = [byId("scoreboard"), document.activeElement];
  focused =
    [...lines.values()].find((line) => line.element.contains(active)) ??
    (active === board ? focused : null);
  change();
  if (!focused) return;
  const { tryIt, undo } = focused;
  const usable = [tryIt, undo].filter((each) => each.isConnected && !each.hidden);
  (usable.find((each) => each === active) ?? usable[0] ?? board).focus({ preventScroll: true });
  if (usable.length || isCurrent()) focused = null;
}

function show() {
  keepingFocus(() => {
    for (const line of lines.values()) line.show();
  });
}

/**
 * The place for a run's remedy. It is there from the start, so that no row moves when one arrives.
 * @param {Run} run @param {Race} shown
 */
export function remedyLine(run, shown) {
  const isNeeded = fallsShort(run, shown) || tried.get(shown.entered)?.id === run.id;
  if (!isOffered(shown) || !isNeeded) return null;
  const line = lines.get(run.id) ?? new Line(run.id);
  lines.set(run.id, line);
  line.show();
  return line.element;
}

function askWhenStill() {
  const shown = race.value;
  if (asking || !shown || !isCurrent() || remediesNow() || !isOpen("race")) return;
  if (!isOffered(shown) || !shown.runs.some((run) => fallsShort(run, shown))) return;
  asking = new AbortController();
  const { signal } = asking;
  askQuietly("api/v1/remedies", shown.scenario, STILL_SECONDS, signal).then((reply) => {
    if (signal.aborted || !reply) return;
    advice.set(shown.entered, { raced: JSON.stringify(shown.scenario), remedies: reply.remedies });
    show();
  });
}

export function mountRemedies() {
  entered.watch(() => {
    asking?.abort();
    asking = null;
    show();
  });
  race.watch(askWhenStill);
  view.watch(askWhenStill);
}
