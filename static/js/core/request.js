import { catalog, entryOf } from "./catalog.js";
import { declaredIn, FIRST_TEXTS, read } from "./formulas.js";
import {
  kindKey,
  ORDER,
  ownKey,
  RACE_FIELDS,
  RUN_FIELDS,
  runAt,
  SURFACE,
  scheduleAt,
  TYPED,
} from "./keys.js";
import { Refusal } from "./server.js";

/** @typedef {(key: string, field: string) => Loose} Take the value for a field of the request */

/** @param {FormulaKind} kind @param {string} text @param {Stored | undefined} stored @param {string} field */
async function parametersOf(kind, text, stored, field) {
  if (stored?.formula === text)
    return Object.entries(stored.params).map(([name, value]) => ({ name, default: value }));
  try {
    return (await read(kind, text, await declaredIn(kind, stored))).params;
  } catch (error) {
    throw error instanceof Refusal ? new Refusal([{ ...error.fault, field }]) : error;
  }
}

/**
 * The scenario to ask for. It states only what applies now, and leaves the rest to the server.
 * @param {Entered} values @param {Take} take @returns {Promise<Scenario>}
 */
export async function requestOf(values, take) {
  /** @param {string} at @param {string} path @param {string[]} fields */
  const taken = (at, path, fields) =>
    Object.fromEntries(fields.map((field) => [field, take(at + field, path + field)]));

  /** @param {FormulaKind} kind @param {string} at @param {string} path @param {Entry[]} entries */
  async function choice(kind, at, path, entries) {
    const name = values[kindKey(at)];
    const own = (/** @type {string} */ part) => ownKey(values, at, part);
    const field = kind === "rule" ? "rule" : "formula";
    const text = name === TYPED && (take(own("formula"), path + field) ?? FIRST_TEXTS[kind]);
    const parameters =
      name === TYPED
        ? await parametersOf(kind, text, values[own("stored")], path + field)
        : (entryOf(entries, name)?.params ?? []);
    const params = parameters.map((each) => [
      each.name,
      take(own(`params/${each.name}`), `${path}params.${each.name}`) ?? each.default,
    ]);
    return {
      ...(name === TYPED ? { [field]: text } : { name }),
      params: Object.fromEntries(params),
    };
  }

  const here = ownKey(values, SURFACE, "");
  const { data, domain } = taken(here, "surface.", ["data", "domain"]);
  // Parameters make the built-in rows, so the user's own have none.
  const chosen = await choice("surface", SURFACE, "surface.", data ? [] : catalog.surfaces);
  const hasRows = entryOf(catalog.surfaces, values[kindKey(SURFACE)])?.columns.length;
  const applies = (/** @type {string} */ field) => hasRows || field !== "batch_size";
  /** @type {number[]} */
  const order = values[ORDER];
  const optimizers = [];
  for (const [index, id] of order.entries()) {
    const [path, timing] = [`optimizers[${index}].`, scheduleAt(id)];
    optimizers.push({
      ...(await choice("rule", runAt(id), path, catalog.optimizers)),
      ...taken(`${runAt(id)}/`, path, RUN_FIELDS.filter(applies)),
      color: order.every((each, at) => each === at) ? undefined : id,
      schedule: values[kindKey(timing)] && {
        ...(await choice("schedule", timing, `${path}schedule.`, catalog.schedules)),
        unit: values[`${timing}/unit`],
      },
    });
  }
  return /** @type {Loose} */ ({
    surface: { ...chosen, data, domain },
    optimizers,
    ...taken(here, "", ["start", "target"]),
    ...taken("", "", RACE_FIELDS.filter(applies)),
  });
}
