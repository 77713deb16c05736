// What a surface, a rule and a schedule share: a menu of kinds, parameters and maths.
import { Answer } from "../core/answer.js";
import { optionsOf } from "../core/catalog.js";
import { el, fill, maths, menu } from "../core/dom.js";
import { entered } from "../core/entered.js";
import { read } from "../core/formulas.js";
import { kindKey, ownKey, TYPED } from "../core/keys.js";
import { bound } from "./binding.js";
import { slider } from "./slider.js";

/** @param {string} at @returns {string | undefined} */
export const kindAt = (at) => entered.value[kindKey(at)];

/** @param {string} at @param {string} part */
export const keyAt = (at, part) => ownKey(entered.value, at, part);

/**
 * @param {string} label @param {Entry[]} entries @param {string} typed what to call one's own
 * @param {string} value @param {(kind: string) => void} choose
 */
export const kindMenu = (label, entries, typed, value, choose) =>
  menu(label, [...optionsOf(entries), [TYPED, typed]], value, choose);

/** @param {Parameter} parameter @param {string} at @returns {Binding} */
function parameterAt(parameter, at) {
  const binding = bound(keyAt(at, `params/${parameter.name}`));
  return { ...binding, get: () => binding.get() ?? parameter.default };
}

/** @param {Parameter[]} parameters @param {string} at @param {string} owner */
export const parameterSliders = (parameters, at, owner) =>
  parameters.map((parameter) => slider(parameter, parameterAt(parameter, at), owner));

/** The switches among some parameters, as they are set. @param {Parameter[]} parameters @param {string} at @returns {Settings} */
export const switchesAt = (parameters, at) =>
  Object.fromEntries(
    parameters
      .filter(({ kind }) => kind === "switch")
      .map((each) => [each.name, parameterAt(each, at).get()]),
  );

/** A built-in rule as maths, which follows its switches. @param {Entry} entry @param {string} at @returns {Control} */
export function ruleMaths(entry, at) {
  const element = el("div", {}, maths(entry.mathml));
  /** @type {Answer<Settings, Reading>} */
  const reading = new Answer((switches) => read("rule", entry.formula, switches));
  reading.watch(() => reading.current && fill(element, maths(reading.current.mathml)));
  const sync = () => {
    const switches = switchesAt(entry.params, at);
    if (Object.keys(switches).length) reading.want(switches);
  };
  return { element, sync };
}
