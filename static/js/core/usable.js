// Each key's value when the server last took it, which stands in while a wrong one is entered.
import { copied, without } from "./keys.js";

const MOST_DRAFTS = 50;

/** @type {Entered} */
let newest = {};
/** So that Undo brings back the race that was seen, stand-ins and all. @type {WeakMap<Entered, Entered>} */
const whenRaced = new WeakMap();

/** The formulas that were raced lately, oldest first. @type {Map<string, string[]>} */
const drafts = new Map();

/** @param {Entered} values */
export const usableFor = (values) => whenRaced.get(values) ?? newest;

/** @param {Entered} values @param {Map<string, Loose>} used what the server took of them */
export function noteRaced(values, used) {
  newest = { ...usableFor(values), ...Object.fromEntries(used) };
  whenRaced.set(values, newest);
  for (const [key, text] of used) {
    if (!key.endsWith("/formula")) continue;
    const others = drafts.get(key)?.filter((each) => each !== text) ?? [];
    drafts.set(key, [...others.slice(-MOST_DRAFTS), text]);
  }
}

/**
 * What is raced in place of a wrong value. On the way to `x + sni(y)`, `x + sni` could be raced, but
 * it reads the wrong word in a way that was never meant, so the draft before that word stands in.
 * @param {Entered} usable @param {string} key @param {Omit<Held, "standIn">} wrong
 */
export function standInFor(usable, key, { value, span }) {
  const misreads = (/** @type {Loose} */ text) =>
    span && typeof text === "string" && value.startsWith(text) && span[0] < [...text].length;
  if (misreads(usable[key])) return drafts.get(key)?.findLast((text) => !misreads(text));
  return usable[key] === value ? undefined : usable[key];
}

/** For values that were raced elsewhere, or before a reload. @param {Entered} usable */
export function assumeUsable(usable) {
  newest = { ...newest, ...usable };
}

/** @param {string} from a run @param {string} to its duplicate */
export const copyUsable = (from, to) =>
  assumeUsable({ ...without(newest, to), ...copied(newest, from, to) });
