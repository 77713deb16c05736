// From a whole scenario to what is entered.
import { begin, enter, entered, replace } from "./entered.js";
import {
  kindKey,
  ORDER,
  ownKey,
  SURFACE,
  suitedKey,
  surfaceOf,
  valuesOf,
  without,
} from "./keys.js";
import { restartWithNextRace } from "./player.js";
import { assumeAccepted } from "./resolve.js";
import { race, view } from "./state.js";

/** What a search or an example chooses for one surface. */
const SUITS_A_SURFACE =
  /^run\/\d+\/(lr|(?!typed|schedule\/)\w+\/params\/.+)$|^surface\/\w+\/(start|domain|target)$/;

/** @param {unknown} a @param {unknown} b */
const same = (a, b) => a === b || JSON.stringify(a) === JSON.stringify(b);

/**
 * Shows another race altogether.
 * @param {Entered} values @param {View} seen @param {boolean} afresh with nothing to undo
 */
export function show(values, seen, afresh = false) {
  if (afresh || !entered.value[ORDER]) begin(values);
  else replace(values);
  view.set(seen);
  restartWithNextRace(seen.step);
}

/**
 * A scenario as what is entered. What was entered for other surfaces waits on.
 * @param {Scenario} scenario
 * @param {(key: string) => boolean} isSuited whether a value is to stay behind with its surface
 * @returns {Entered}
 */
export function entryFor(scenario, isSuited = (key) => SUITS_A_SURFACE.test(key)) {
  const values = valuesOf(scenario);
  assumeAccepted(values);
  const elsewhere = Object.entries(entered.value).filter(
    ([key]) => key.startsWith(`${SURFACE}/`) && !key.startsWith(ownKey(values, SURFACE, "")),
  );
  const own = Object.entries(values).map(([key, value]) => [
    isSuited(key) ? suitedKey(values, key) : key,
    value,
  ]);
  return Object.fromEntries([...elsewhere, ...own]);
}

/**
 * Enters as little as turns the race on screen into `scenario`, which has the same optimizers in the
 * same order. Whatever else was entered stays, unfinished or not.
 * @param {Scenario} scenario
 */
export function adopt(scenario) {
  const shown = /** @type {Race} */ (race.value);
  const optimizers = scenario.optimizers.map((spec, at) => ({ ...spec, color: shown.runs[at].id }));
  const [before, after] = [shown.values, valuesOf({ ...scenario, optimizers })];
  const reshaped = !same(shown.scenario.surface, scenario.surface);
  /** @type {Record<string, Loose>} */
  const changes =
    surfaceOf(before) === surfaceOf(after)
      ? {}
      : without(entered.value, `${SURFACE}/${after[kindKey(SURFACE)]}`);
  const isLeft = (/** @type {string} */ key) =>
    key.startsWith(`${SURFACE}/`) && !key.startsWith(ownKey(after, SURFACE, ""));
  for (const key of Object.keys(before)) {
    const isElsewhere = isLeft(key) || key.includes("/params/") || /\/(formula|stored)$/.test(key);
    const isWaiting = key.endsWith("batch_size") && surfaceOf(before) !== surfaceOf(after);
    if (!(key in after || isElsewhere || isWaiting))
      Object.assign(changes, { [key]: undefined, [suitedKey(after, key)]: undefined });
  }
  for (const [key, value] of Object.entries(after)) {
    const suited = suitedKey(after, key);
    const isKept = same(before[key], value) && !(key in changes);
    if (!SUITS_A_SURFACE.test(key)) {
      if (!isKept) changes[key] = value;
    } else if (
      !isKept ||
      (!same(entered.value[key], value) && (reshaped || suited !== suitedKey(before, key)))
    )
      Object.assign(changes, { [key]: undefined, [suited]: value });
  }
  enter(changes);
}

/**
 * Changes some settings of the race on screen, as a search would.
 * @param {(draft: Scenario) => void} change
 */
export function adoptChange(change) {
  const draft = structuredClone(/** @type {Race} */ (race.value).scenario);
  change(draft);
  adopt(draft);
}
