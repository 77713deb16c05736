import boot from "../../boot.js";

export const { catalog, style, examples } = boot;

/**
 * @template {Entry} T
 * @param {T[]} entries @param {string | undefined} name
 */
export const entryOf = (entries, name) => entries.find((entry) => entry.name === name);

/** @param {Entry[]} entries @returns {[string, string][]} */
export const optionsOf = (entries) => entries.map((entry) => [entry.name, entry.title]);
