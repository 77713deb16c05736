// Each key's value when the server last took it, which stands in while a wrong one is entered.
import { copied, without } from "./keys.js";

/** @type {Entered} */
let newest = {};
/** So that Undo brings back the race that was seen, stand-ins and all. @type {WeakMap<Entered, Entered>} */
const whenRaced = new WeakMap();

/** @param {Entered} values */
export const usableFor = (values) => whenRaced.get(values) ?? newest;

/** @param {Entered} values @param {Map<string, Loose>} used what the server took of them */
export function noteRaced(values, used) {
  newest = { ...usableFor(values), ...Object.fromEntries(used) };
  whenRaced.set(values, newest);
}

/** For values that were raced elsewhere, or before a reload. @param {Entered} usable */
export function assumeUsable(usable) {
  newest = { ...newest, ...usable };
}

/** @param {string} from a run @param {string} to its duplicate */
export const copyUsable = (from, to) =>
  assumeUsable({ ...without(newest, to), ...copied(newest, from, to) });
