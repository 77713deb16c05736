import { Signal } from "../core/signal.js";

/** Each lab's request, and which lab is on screen in place of the playground. */
export const labs = new Signal(
  /** @type {{averages?: Loose, saddles?: Loose, open: string}} */ ({ open: "" }),
);

/** @param {"averages" | "saddles"} name @param {object} changes */
export const setLab = (name, changes) =>
  labs.set({ ...labs.value, [name]: { ...labs.value[name], ...changes } });
