// Steps against the rows that they use. An epoch's last batch may be a short one.
import { brief } from "./numbers.js";

/** The rows seen after `step` steps, which may have a fraction. @param {Race} shown @param {Run} run @param {number} step */
export function examplesAt({ rows }, { steps_per_epoch: steps, batch_size: batch }, step) {
  const whole = (/** @type {number} */ at) => Math.floor(at / steps) * rows + (at % steps) * batch;
  const before = whole(Math.floor(step));
  return before + (whole(Math.floor(step) + 1) - before) * (step % 1);
}

/** The rows that every run has had time for when the clock shows `clock`. @param {Race} shown @param {number} clock */
export const examplesBy = (shown, clock) =>
  Math.min(...shown.runs.map((run) => examplesAt(shown, run, clock)));

/** A run's own step at that time. @param {Race} shown @param {Run} run @param {number} clock */
export function ownStep(shown, run, clock) {
  const [examples, batch] = [examplesBy(shown, clock), run.batch_size];
  const within = examples % shown.rows;
  const batches = Math.floor(within / batch);
  const part = (within - batches * batch) / Math.min(batch, shown.rows - batches * batch);
  return Math.floor(examples / shown.rows) * run.steps_per_epoch + batches + part;
}

/** The time axis that the charts, the scoreboard and the clock share. @param {Race} shown @param {string} axis */
export function timeAxis(shown, axis) {
  const unit = shown.byData ? axis : "steps";
  const rows = unit === "epochs" ? shown.rows : 1;
  /** @param {number} clock */
  const at = (clock) => (unit === "steps" ? clock : examplesBy(shown, clock) / rows);
  return {
    unit,
    title: { steps: "step", epochs: "epochs", examples: "examples seen" }[unit] ?? "",
    noun: { steps: "step", epochs: "epoch", examples: "row" }[unit] ?? "",
    at,
    end: at(shown.scenario.steps),
    /** Where a run's step lies on it. @param {Run} run @param {number} step */
    place: (run, step) => (unit === "steps" ? step : examplesAt(shown, run, step) / rows),
    /** @param {number} time */
    text: (time) => (Number.isInteger(time) ? String(time) : brief(time, time < 100 ? 3 : 5)),
  };
}
