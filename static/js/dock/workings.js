import { el, fill } from "../core/dom.js";
import { ask, latest, Refusal } from "../core/server.js";
import { weightName } from "../core/state.js";
import { WorkingsTable } from "./workings-table.js";

/** How many steps, spread over the run, decide the room that each line is given. */
const SAMPLES = 7;

/**
 * One run's table, and the step that was last asked of it.
 * @typedef {object} Showing
 * @property {HTMLElement} element
 * @property {Inspection} inspected
 * @property {string[]} weights
 * @property {number} [step]
 * @property {WorkingsTable} [table]
 */

/** @type {Showing | undefined} */
let showing;

/** The run's exact numbers, from which the server writes the sums. @param {Inspection} inspected @param {number} step */
function recorded({ x, y, details }, step) {
  const at = (/** @type {Both} */ both, index = step) => [both.x[index], both.y[index]];
  const carried = step ? Object.entries(details.state) : [];
  return {
    t: step + 1,
    lr: details.rate[step],
    w: at({ x, y }),
    g: at(details.gradient),
    state: Object.fromEntries(carried.map(([name, both]) => [name, at(both, step - 1)])),
    lines: details.lines.map((line) => at(line)),
  };
}

/** @param {Inspection} inspected */
const sampled = ({ details }) =>
  Array.from({ length: SAMPLES }, (_, at) =>
    Math.round(((details.rate.length - 1) * (at + 1)) / SAMPLES),
  );

/** @param {HTMLElement} element @param {string} text */
const say = (element, text) => fill(element, el("p", { className: "hint" }, text));

const load = latest(async (/** @type {[Showing, number]} */ [run, step], signal) => {
  const { element, inspected } = run;
  const steps = [step, ...(run.table ? [] : sampled(inspected))];
  const body = {
    optimizer: inspected.scenario.optimizers[0],
    steps: steps.map((each) => recorded(inspected, each)),
  };
  try {
    const reply = await ask("workings", body, { signal });
    if (run !== showing) return;
    run.table ??= new WorkingsTable(run.weights, reply.rule, reply.steps);
    if (run.table.element.parentNode !== element) fill(element, run.table.element);
    // The heading changes with the sums, so a late reply is still shown under its own step.
    run.table.show(step + 1, reply.steps[0], step === inspected.x.length - 2);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (run === showing) say(element, error.message);
  }
});

/**
 * Fills `element` with the rule and one step's numbers.
 * @param {HTMLElement} element
 * @param {Inspection | null} inspected null hides the last run's numbers while the next is on its way
 * @param {number} step
 */
export function showWorkings(element, inspected, step) {
  if (!inspected) {
    showing?.table?.retire();
    showing = undefined;
    return;
  }
  if (showing?.inspected.details !== inspected.details || showing.element !== element) {
    showing?.table?.retire();
    showing = { element, inspected, weights: [weightName(0), weightName(1)] };
  } else if (step === showing.step && element.hasChildNodes()) return;
  showing.step = step;
  if (step < 0) say(element, "This run ends before its first step.");
  else load([showing, step]);
}
