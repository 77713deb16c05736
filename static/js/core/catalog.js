import { ask, RELEASE } from "./server.js";

/** @type {{catalog: Catalog, style: Style}} */
export const { catalog, style } = await ask(`static/${RELEASE}/boot.json`, undefined);

/**
 * @template {Entry} T
 * @param {T[]} entries @param {Choice | undefined} choice
 */
export const entryOf = (entries, choice) => entries.find((entry) => entry.name === choice?.name);

/** @param {Entry} entry @returns {Choice} */
export const freshChoice = (entry) => ({
  name: entry.name,
  params: Object.fromEntries(entry.params.map((each) => [each.name, each.default])),
});

/** @param {Entry[]} entries @returns {[string, string][]} */
export const optionsOf = (entries) => entries.map((entry) => [entry.name, entry.title]);
