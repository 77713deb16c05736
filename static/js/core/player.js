import { clamp } from "./numbers.js";
import { Signal } from "./signal.js";
import { look, race, view } from "./state.js";

const SECONDS = 12;
const prefersStill = matchMedia("(prefers-reduced-motion: reduce)");

/** The one clock, in steps of the run that takes the most steps in an epoch. */
export const clock = new Signal(0);
export const playing = new Signal(false);
let frame = 0;
/** @type {{step: number | null} | null} */
let opening = null;

export const lastStep = () => race.value?.scenario.steps ?? 1;

/** Whether runs are compared by how much data they have seen. */
export const byData = () => view.value.axis !== "steps" && Boolean(race.value?.rows);

export const finestEpoch = () =>
  Math.max(...(race.value?.runs ?? []).map((run) => run.steps_per_epoch));

/** Where a run is now, in its own steps, with a fraction between two of them. @param {Run} run */
export function stepOf(run) {
  const step = byData() ? (clock.value * run.steps_per_epoch) / finestEpoch() : clock.value;
  return Math.min(step, run.x.length - 1);
}

/** @param {number | null} step */
function rememberStep(step) {
  if (view.value.step !== step) look({ step });
}

function stop() {
  cancelAnimationFrame(frame);
  if (playing.value) playing.set(false);
}

/** Pauses at a step. @param {number} step */
export function seek(step) {
  stop();
  clock.set(clamp(Math.round(step), 0, lastStep()));
  rememberStep(clock.value < lastStep() ? clock.value : null);
}

export function play() {
  stop();
  if (clock.value >= lastStep()) clock.set(0);
  playing.set(true);
  rememberStep(null);
  let before = 0;
  const tick = (/** @type {number} */ now) => {
    const seconds = before ? Math.min((now - before) / 1000, 0.1) : 0;
    before = now;
    // Slowest at the start, where most happens.
    const pace = (lastStep() * 0.35 + clock.value * 1.6) / SECONDS;
    clock.set(Math.min(clock.value + seconds * pace * view.value.speed, lastStep()));
    if (clock.value < lastStep()) frame = requestAnimationFrame(tick);
    else stop();
  };
  frame = requestAnimationFrame(tick);
}

export const toggle = () => (playing.value ? seek(clock.value) : play());

/** @param {number | null} step where to wait, instead of playing */
export function restartWithNextRace(step = null) {
  opening = { step };
}

let steps = 0;
race.watch(() => {
  const wanted = opening;
  const wasAtEnd = clock.value >= steps;
  [opening, steps] = [null, lastStep()];
  if (!wanted) clock.value = wasAtEnd ? steps : Math.min(clock.value, steps);
  else if (wanted.step !== null || prefersStill.matches) seek(wanted.step ?? steps);
  else {
    clock.value = 0;
    play();
  }
});
