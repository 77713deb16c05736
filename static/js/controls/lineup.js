// Which optimizers race, and in what order.
import { catalog } from "../core/catalog.js";
import { enter, entered } from "../core/entered.js";
import { copied, kindKey, ORDER, runAt, without } from "../core/keys.js";
import { copyUsable } from "../core/usable.js";

/** @returns {number[]} */
export const order = () => entered.value[ORDER] ?? [];
export const isFull = () => order().length >= catalog.limits.optimizers;

function freeId() {
  let id = 0;
  while (order().includes(id)) id++;
  return id;
}

/** @param {number} id @param {number} index */
function orderWith(id, index) {
  const others = order().filter((each) => each !== id);
  return [...others.slice(0, index), id, ...others.slice(index)];
}

/** @param {string} kind */
export function add(kind) {
  const id = freeId();
  enter({ [kindKey(runAt(id))]: kind, [ORDER]: [...order(), id] });
}

/** @param {number} id */
export const remove = (id) =>
  enter({ ...without(entered.value, runAt(id)), [ORDER]: order().filter((each) => each !== id) });

/** @param {number} id @param {number} by places down the list */
export const move = (id, by) => enter({ [ORDER]: orderWith(id, order().indexOf(id) + by) });

/** The copy has all its settings but its label, and a colour of its own. @param {number} id */
export function duplicate(id) {
  const copy = freeId();
  copyUsable(runAt(id), runAt(copy));
  enter({
    ...copied(entered.value, runAt(id), runAt(copy)),
    [`${runAt(copy)}/label`]: undefined,
    [ORDER]: orderWith(copy, order().indexOf(id) + 1),
  });
}
