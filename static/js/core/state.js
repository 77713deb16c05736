import { Signal } from "./signal.js";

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
};

/** @type {View} */
export const DEFAULT_VIEW = /** @type {Loose} */ (
  Object.fromEntries(Object.entries(VIEW_FIELDS).map(([name, [value]]) => [name, value]))
);

/** What the user has asked for. It is ahead of `race` while a reply is awaited, or was refused. */
export const scenario = new Signal(
  /** @type {Scenario} */ ({
    surface: { params: {} },
    optimizers: [],
    steps: 1,
    noise: 0,
    seed: 0,
  }),
);
export const view = new Signal(DEFAULT_VIEW);
export const race = new Signal(/** @type {Race | null} */ (null));
export const picture = new Signal(/** @type {Picture | null} */ (null));
export const inspection = new Signal(/** @type {Inspection | null} */ (null));
export const ensemble = new Signal(/** @type {{steps: number[], runs: Spread[]} | null} */ (null));

/** @param {(draft: Scenario) => void} change */
export function edit(change) {
  const draft = structuredClone(scenario.value);
  change(draft);
  scenario.set(draft);
}

/** What the surface on screen calls x (0) or y (1). @param {number} axis */
export const weightName = (axis) => race.value?.weights[axis] ?? "xy"[axis];

/** The settings that suit one surface only, each with its holder and a key for its value. @param {Loose} within */
const suited = (within) =>
  [
    [within?.surface, "domain"],
    [within, "start"],
    ...(within?.optimizers ?? []).map((/** @type {Loose} */ each) => [each, "lr"]),
  ].map(([holder, field]) => ({
    holder,
    field,
    key: JSON.stringify([holder?.name, field, holder?.[field]]),
  }));

/** Those of them that the server chose. One that the user changes no longer matches its key. */
let chosenByServer = new Set();

/** @param {Loose} asked @param {Scenario} filled @param {boolean} afresh for a link or a file */
export function noteDefaults(asked, filled, afresh = false) {
  const stated = suited(asked).map(({ holder, field }) => holder?.[field] != null);
  chosenByServer = new Set(
    suited(filled)
      .filter(({ key }, at) => !stated[at] || (!afresh && chosenByServer.has(key)))
      .map(({ key }) => key),
  );
}

/** Leaves to the server again what it chose for the last formula. @param {Scenario} draft */
export function dropDefaults(draft) {
  for (const { holder, field, key } of suited(draft))
    if (chosenByServer.has(key)) delete holder[field];
}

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
  optimizers: [shown.scenario.optimizers[index]],
});

/** A lesson lists the controls that matter; the full playground has them all. */
export const offered = {
  only: /** @type {string[] | null} */ (null),
  /** Without a name: whether this is the full playground. */
  has: (name = "") => offered.only === null || offered.only.includes(name),
};
