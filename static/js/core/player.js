import { clamp } from "./numbers.js";
import { Signal } from "./signal.js";
import { isCurrent, look, race, view } from "./state.js";
import { ownStep, timeAxis } from "./time.js";

const SECONDS = 12;
const prefersStill = matchMedia("(prefers-reduced-motion: reduce)");

/** The one clock, in steps; against epochs, in those of the run with the smallest batch. */
export const clock = new Signal(0);
export const playing = new Signal(false);
let frame = 0;
/** @type {{step: number | null} | null} */
let opening = null;

export const lastStep = () => race.value?.scenario.steps ?? 1;

/** How much of the time axis has passed. */
export function shareOfTime() {
  if (!race.value) return 0;
  const { at, end } = timeAxis(race.value, view.value.axis);
  return at(clock.value) / end;
}

/** Where a run is now, in its own steps, with a fraction between two of them. @param {Run} run */
export function stepOf(run) {
  const shown = race.value;
  // A larger batch is still being read, and has not begun to move.
  const waits = shown?.byData && shown.runs.some((other) => other.batch_size < run.batch_size);
  const step = waits ? Math.floor(ownStep(shown, run, clock.value) + 1e-9) : clock.value;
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
function restart(step) {
  if (step !== null || prefersStill.matches) return seek(step ?? lastStep());
  clock.value = 0;
  play();
}

/** Plays the race for what is entered from its start, now or when it comes. @param {number | null} step */
export function restartWithNextRace(step = null) {
  opening = isCurrent() ? null : { step };
  if (!opening) restart(step);
}

let steps = 0;
race.watch(() => {
  const wasAtEnd = clock.value >= steps;
  steps = lastStep();
  clock.value = wasAtEnd ? steps : Math.min(clock.value, steps);
  if (!opening || !isCurrent()) return;
  const { step } = opening;
  opening = null;
  // The views hear of the race first.
  clock.value = Math.min(step ?? (prefersStill.matches ? steps : 0), steps);
  queueMicrotask(() => restart(step));
});
