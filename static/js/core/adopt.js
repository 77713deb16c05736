// From a whole scenario to what is entered.
import { catalog, entryOf } from "./catalog.js";
import { begin, enter, entered, replace, same } from "./entered.js";
import { ORDER, ownKey, SURFACE, suitedKey, surfaceOf, TYPED, valuesOf } from "./keys.js";
import { restartWithNextRace } from "./player.js";
import { isCurrent, race, view } from "./state.js";
import { assumeUsable } from "./usable.js";

/** What a search or an example chooses for one surface. */
const SUITS_A_SURFACE =
  /^run\/\d+\/(lr|(?!typed|schedule\/)\w+\/params\/.+)$|^surface\/\w+\/(start|domain|target)$/;

/** @param {string} key */
export const canSuit = (key) => SUITS_A_SURFACE.test(key);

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
export function entryFor(scenario, isSuited = canSuit) {
  const values = valuesOf(scenario);
  assumeUsable(values);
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
 * The keys to empty on the way from one race to another.
 * @param {Entered} before @param {Entered} after @param {Scenario} scenario the same as `after`
 */
function droppedKeys(before, after, { surface }) {
  const here = ownKey(after, SURFACE, "");
  const hasRows = entryOf(catalog.surfaces, surface.name)?.columns.length;
  /** What belongs to another surface or rule waits for it, and a batch waits for rows. */
  const waits = (/** @type {string} */ key) =>
    key.endsWith("batch_size")
      ? !hasRows
      : (key.startsWith(`${SURFACE}/`) && !key.startsWith(here)) ||
        /\/params\/|\/(formula|stored)$/.test(key);
  const woken =
    surfaceOf(before) === surfaceOf(after)
      ? []
      : Object.keys(entered.value).filter(
          (key) => key.startsWith(here) || (hasRows && key.endsWith("batch_size")),
        );
  const gone = Object.keys(before).filter((key) => !(key in after || waits(key)));
  return [...woken, ...gone, ...gone.map((key) => suitedKey(after, key))];
}

/**
 * Whether what decides a key's default differs between two races.
 * @param {Entered} before @param {Entered} after @param {string} key
 */
function defaultMayMove(before, after, key) {
  const [, run] = /^(run\/\d+)\/lr$/.exec(key) ?? [];
  const deciders = run
    ? [ownKey(after, SURFACE, ""), ownKey(after, run, "")]
    : ["params/", "data", "domain"].map((part) => ownKey(after, SURFACE, part));
  return (
    suitedKey(before, key) !== suitedKey(after, key) ||
    Object.keys({ ...before, ...after }).some(
      (each) => deciders.some((at) => each.startsWith(at)) && !same(before[each], after[each]),
    )
  );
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
  /** @type {Record<string, Loose>} */
  const changes = {};
  for (const key of droppedKeys(before, after, scenario)) changes[key] = undefined;
  for (const [key, value] of Object.entries(after)) {
    const isKept = same(before[key], value) && !(key in changes);
    // A start or a target that was typed is still typed on a copy of its surface.
    const typed = entered.value[key.replace(`${SURFACE}/${TYPED}/`, ownKey(before, SURFACE, ""))];
    const isWrongParameter = shown.held.has(key) && key.includes("/params/");
    if (!canSuit(key) || same(typed, value)) {
      if (!isKept) changes[key] = value;
    } else if (!isKept || (!isWrongParameter && defaultMayMove(before, after, key)))
      Object.assign(changes, { [key]: undefined, [suitedKey(after, key)]: value });
  }
  enter(changes);
}

/** A change that waits for the race that it is to be made to. @type {(() => void) | null} */
let waiting = null;
// The views hear of the race first.
race.watch(() => queueMicrotask(() => waiting?.()));

/**
 * Changes some settings of the race for what is entered, as a search would: now, or when that race
 * comes. Entering something else meanwhile calls it off.
 * @param {(draft: Scenario) => void} change
 */
export function adoptChange(change) {
  const values = entered.value;
  waiting = () => {
    if (entered.value === values && !isCurrent()) return;
    waiting = null;
    if (entered.value !== values) return;
    const draft = structuredClone(/** @type {Race} */ (race.value).scenario);
    change(draft);
    adopt(draft);
  };
  waiting();
}
