import { catalog, entryOf } from "./catalog.js";
import { entered } from "./entered.js";
import { kindKey, SURFACE } from "./keys.js";
import { Signal } from "./signal.js";
import { ownStep } from "./time.js";

/** @param {unknown[]} options */
const oneOf =
  (...options) =>
  (/** @type {unknown} */ value) =>
    options.includes(value);
const isSwitch = oneOf(true, false);
const isCount = (/** @type {Loose} */ value) => Number.isInteger(value) && value >= 0;
const isRange = (/** @type {Loose} */ pair) =>
  pair?.length === 2 && Array.isArray(pair) && pair.every(Number.isFinite) && pair[0] < pair[1];
const isPoint = (/** @type {Loose} */ point) =>
  ["x", "y", "z"].every((axis) => Number.isFinite(point?.[axis]));
const isMeasure = oneOf("settled_at", "final_loss");
const isAxis = (/** @type {Loose} */ axis) =>
  typeof axis?.over === "string" &&
  [axis.from, axis.to].every(Number.isFinite) &&
  oneOf("linear", "log", undefined)(axis.scale);

export const SPEEDS = [0.25, 0.5, 1, 2, 4];
export const PANELS = ["race", "step", "rates", "data", "tune", "map", "league"];

/**
 * Each part of the view: its default, and what a link may set it to.
 * @type {Record<keyof View, [Loose, (value: Loose) => boolean]>}
 */
export const VIEW_FIELDS = {
  mode: ["panels", oneOf("panels", "overlay", "3d")],
  panel: ["race", oneOf(...PANELS)],
  axis: ["steps", oneOf("steps", "epochs", "examples")],
  focus: [0, isCount],
  window: [null, (value) => Array.isArray(value) && value.length === 2 && value.every(isRange)],
  camera: [null, (value) => isPoint(value?.eye) && isPoint(value.center) && isPoint(value.up)],
  logHeight: [true, isSwitch],
  basins: [false, isSwitch],
  seeds: [false, isSwitch],
  speed: [1, oneOf(...SPEEDS)],
  step: [null, isCount],
  quantity: ["effective rate", (value) => typeof value === "string"],
  mapAxes: [null, (value) => Array.isArray(value) && value.length === 2 && value.every(isAxis)],
  mapField: ["settled_at", isMeasure],
  criterion: ["settled_at", isMeasure],
  budget: [null, Number.isFinite],
  betas: [false, isSwitch],
  leagueBetas: ["first", oneOf("first", true, false)],
};

/** @type {View} */
export const DEFAULT_VIEW = /** @type {Loose} */ (
  Object.fromEntries(Object.entries(VIEW_FIELDS).map(([name, [value]]) => [name, value]))
);

export const view = new Signal(DEFAULT_VIEW);
/** The race on screen. It is behind what is entered while a reply is awaited. */
export const race = new Signal(/** @type {Race | null} */ (null));
/** The last entry that could not be raced in any form, and why. */
export const refusal = new Signal(/** @type {{entered: Entered, message: string} | null} */ (null));

/** Whether runs are to be compared by how much data they have seen. */
export const wantsByData = () =>
  view.value.axis !== "steps" &&
  Boolean(entryOf(catalog.surfaces, entered.value[kindKey(SURFACE)])?.columns.length);

/** Whether the race on screen is the answer to what is entered now. */
export const isCurrent = () =>
  race.value?.entered === entered.value && race.value.byData === wantsByData();

/** What the surface on screen calls x (0) or y (1). @param {number} axis */
export const weightName = (axis) => race.value?.weights[axis] ?? "xy"[axis];

/** @param {Partial<View>} changes */
export const look = (changes) => view.set({ ...view.value, ...changes });

/** The run that the inspector, the maps and the batch display follow. */
export const focused = () => Math.min(view.value.focus, (race.value?.runs.length ?? 1) - 1);

/** @param {Race} shown */
export const isRandom = (shown) =>
  shown.scenario.noise > 0 || shown.runs.some((run) => run.batch_size < shown.rows);

/** @param {Race} shown @param {number} index the scenario with one of its optimizers */
export const solo = (shown, index) => ({
  ...shown.scenario,
  optimizers: [{ ...shown.scenario.optimizers[index], color: shown.runs[index].id }],
});

/** The same, for as many steps as it takes on screen: against epochs, that may be fewer. @param {Race} shown @param {number} index */
export function soloAsShown(shown, index) {
  const { steps } = shown.scenario;
  const taken = shown.byData ? Math.floor(ownStep(shown, shown.runs[index], steps)) : steps;
  return { ...solo(shown, index), steps: Math.max(taken, 1) };
}

/** A lesson or an embed lists the controls that matter; the full playground has them all. */
export const offered = {
  only: /** @type {string[] | null} */ (null),
  /** Without a name: whether this is the full playground. */
  has: (name = "") => offered.only === null || offered.only.includes(name),
};
