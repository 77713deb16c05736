import { ask, Refusal } from "./server.js";

const MOST_KEPT = 100;

/** What a box holds before anything is typed into it. */
export const FIRST_TEXTS = {
  surface: "sin(x)*cos(y) + (x^2 + y^2)/10",
  rule: "m = beta*m + g\nw = w - lr*sign(m)",
  schedule: "lr / (1 + e)^0.75",
};

/** @type {Map<string, Promise<Reading>>} */
const readings = new Map();

/** @param {FormulaKind} kind @param {string} formula @param {Settings} params names that are known @returns {Promise<Reading>} */
export function read(kind, formula, params = {}) {
  const key = JSON.stringify([kind, formula, params]);
  const reading = readings.get(key) ?? ask("api/v1/formula", { formula, kind, params });
  readings.set(key, reading);
  reading.catch((error) => (error instanceof Refusal && error.fault.field) || readings.delete(key));
  if (readings.size > MOST_KEPT) readings.delete([...readings.keys()][0]);
  return reading;
}

/**
 * The names that are parameters only because a link or a file says so: its switches, and those that
 * its text alone would read otherwise. Nothing that was typed on the way to a text is among them, so
 * a text means the same however it arrived.
 * @param {FormulaKind} kind @param {Stored | undefined} stored @returns {Promise<Settings>}
 */
export async function declaredIn(kind, stored) {
  if (!stored || !Object.keys(stored.params).length) return {};
  const evident = await read(kind, stored.formula).then(
    ({ params }) => params,
    () => [],
  );
  return Object.fromEntries(
    Object.entries(stored.params).filter(
      ([name, value]) => typeof value === "boolean" || !evident.some((each) => each.name === name),
    ),
  );
}
