// What the user entered is one flat object. A key names its owner, as in `surface/bowl/params/angle`
// or `run/3/adam/params/beta1`, so a value waits while another surface or rule is chosen, and
// applies again when its own is. A run's number is its identity, and its place in the palette.
import { FIRST_TEXTS } from "./formulas.js";

export const TYPED = "typed";
export const SURFACE = "surface";
export const ORDER = "order";
/** Of the whole race, and of one optimizer whatever its rule. */
export const RACE_FIELDS = ["steps", "noise", "seed", "steps_per_epoch", "batch_size"];
export const RUN_FIELDS = ["lr", "label", "batch_size", "clip_norm", "clip_value"];

/** @param {number} id */
export const runAt = (id) => `run/${id}`;
/** @param {number} id */
export const scheduleAt = (id) => `run/${id}/schedule`;
/** Holds a catalogue name, or `TYPED`. @param {string} at a surface, a run or a schedule */
export const kindKey = (at) => `${at}/kind`;
/** A key of whatever is chosen at `at`. @param {Entered} values @param {string} at @param {string} part */
export const ownKey = (values, at, part) => `${at}/${values[kindKey(at)]}/${part}`;

/** The surface's name, or its text. @param {Entered} values @returns {string} */
export const surfaceOf = (values) =>
  values[kindKey(SURFACE)] === TYPED
    ? (values[ownKey(values, SURFACE, "formula")] ?? FIRST_TEXTS.surface)
    : values[kindKey(SURFACE)];

/**
 * Where a value is kept that the user did not type, and that suits only the present surface and
 * rule: a tuned rate, say.
 * @param {Entered} values @param {string} key
 */
export function suitedKey(values, key) {
  const [run] = /^run\/\d+/.exec(key) ?? [];
  return `${key} for ${run ? values[kindKey(run)] : ""} on ${surfaceOf(values)}`;
}

/** Undefined leaves it to the server. @param {Entered} values @param {string} key */
export const statedValue = (values, key) => values[key] ?? values[suitedKey(values, key)];

/** @param {OptimizerSpec} spec @param {number} index */
export const idOf = (spec, index) => spec.color ?? index;

/** @param {Entered} values @param {string} at all keys below it, to be removed */
export const without = (values, at) =>
  Object.fromEntries(
    Object.keys(values)
      .filter((key) => key.startsWith(`${at}/`))
      .map((key) => [key, undefined]),
  );

/** @param {Entered} values @param {string} from all keys below it @param {string} to their new owner @returns {Entered} */
export const copied = (values, from, to) =>
  Object.fromEntries(
    Object.keys(without(values, from)).map((key) => [to + key.slice(from.length), values[key]]),
  );

/** A scenario, as the user would have entered it. @param {Scenario} scenario @returns {Entered} */
export function valuesOf(scenario) {
  /** @type {Record<string, Loose>} */
  const values = { [ORDER]: scenario.optimizers.map(idOf) };
  /** @param {string} at @param {Loose} from @param {string[]} fields */
  const copy = (at, from, fields) => {
    for (const field of fields) if (from[field] != null) values[at + field] = from[field];
  };
  /** @param {string} at @param {Choice} choice @param {string | undefined} formula */
  const choose = (at, { name, params }, formula) => {
    values[kindKey(at)] = name ?? TYPED;
    copy(ownKey(values, at, "params/"), params, Object.keys(params));
    if (!name)
      copy(`${at}/${TYPED}/`, { formula, stored: { formula, params } }, ["formula", "stored"]);
  };
  copy("", scenario, RACE_FIELDS);
  choose(SURFACE, scenario.surface, scenario.surface.formula);
  copy(ownKey(values, SURFACE, ""), scenario.surface, ["domain", "data"]);
  copy(ownKey(values, SURFACE, ""), scenario, ["start", "target"]);
  for (const [index, spec] of scenario.optimizers.entries()) {
    const id = idOf(spec, index);
    choose(runAt(id), spec, spec.rule);
    copy(`${runAt(id)}/`, spec, RUN_FIELDS);
    if (!spec.schedule) continue;
    choose(scheduleAt(id), spec.schedule, spec.schedule.formula);
    copy(`${scheduleAt(id)}/`, spec.schedule, ["unit"]);
  }
  return values;
}
