import { enter, entered, same } from "../core/entered.js";
import { ownKey, SURFACE, statedValue, suitedKey } from "../core/keys.js";
import { race } from "../core/state.js";

/** Why the value under a key is not being raced, if it is not. @param {string} key */
export const heldAt = (key) => race.value?.held.get(key);

/** The server's words for a field of JSON, said of a box. @param {Held} held */
export const reasonOf = ({ msg }) => msg.replace(/^Input should be/, "It must be");

/** What the server chose for a key that was left to it. @param {string} key */
function chosen(key) {
  const shown = race.value;
  return shown && statedValue(shown.entered, key) === undefined ? shown.values[key] : undefined;
}

/** A grey value belongs to the formula in the race, even while a wrong one is entered. @param {string} key */
function greyKey(key) {
  const formula = ownKey(entered.value, SURFACE, "formula");
  const held = heldAt(formula);
  const isHeld = held && held.value === entered.value[formula];
  return suitedKey(isHeld ? { ...entered.value, [formula]: held.standIn } : entered.value, key);
}

/**
 * Ties a control to one entered value. It shows the default until something is entered.
 * @param {string} key @returns {Binding}
 */
export const bound = (key) => ({
  key,
  get: () => statedValue(entered.value, key) ?? chosen(key),
  set: (value, gesture) => enter({ [key]: value, [greyKey(key)]: undefined }, gesture),
  isTyped: () => entered.value[key] !== undefined,
  problem() {
    const held = heldAt(key);
    // The race on screen may answer a value that has since been put right.
    if (!held || !same(held.value, entered.value[key] ?? entered.value[greyKey(key)])) return "";
    const used = race.value?.values[key];
    return reasonOf(held) + (typeof used === "number" ? ` The race uses ${used} meanwhile.` : "");
  },
});
