import { Signal } from "./signal.js";

const MOST_UNDOS = 200;

/**
 * What the user entered, right or wrong, under the keys of keys.js. No reply ever changes it. Each
 * change makes a new object, which is the tag that results carry.
 */
export const entered = new Signal(/** @type {Entered} */ ({}));

/** @type {Entered[]} */
let past = [];
/** @type {Entered[]} */
let future = [];
/** @type {unknown} */
let lastGesture;

/**
 * @param {Entered} values
 * @param {unknown} [gesture] changes in a row with the same one, such as a drag, are undone as one
 */
export function replace(values, gesture) {
  if (!gesture || gesture !== lastGesture) past = [...past.slice(1 - MOST_UNDOS), entered.value];
  [future, lastGesture] = [[], gesture];
  entered.set(values);
}

/** @param {unknown} a @param {unknown} b */
export const same = (a, b) => a === b || JSON.stringify(a) === JSON.stringify(b);

/** @param {Entered} changes undefined removes a value @param {unknown} [gesture] */
export function enter(changes, gesture) {
  if (Object.entries(changes).every(([key, value]) => same(entered.value[key], value))) return;
  const merged = Object.entries({ ...entered.value, ...changes });
  replace(Object.fromEntries(merged.filter(([, value]) => value !== undefined)), gesture);
}

/** Starts afresh, with nothing to undo. @param {Entered} values */
export function begin(values) {
  [past, future, lastGesture] = [[], [], undefined];
  entered.set(values);
}

/** @param {Entered[]} from @param {Entered[]} to */
function move(from, to) {
  const values = from.pop();
  if (!values) return;
  to.push(entered.value);
  lastGesture = undefined;
  entered.set(values);
}

export const undo = () => move(past, future);
export const redo = () => move(future, past);
export const canUndo = () => past.length > 0;
export const canRedo = () => future.length > 0;
