import { statedValue } from "./keys.js";
import { requestOf } from "./request.js";
import { Refusal } from "./server.js";
import { noteRaced, standInFor, usableFor } from "./usable.js";

/** @type {Map<string, Held>} */
let heldBefore = new Map();

/** One try at a request, with some values held back. */
class Attempt {
  /** @type {Map<string, Loose>} */
  used = new Map();
  /** From a field of the request to its key. @type {Map<string, string>} */
  #keys = new Map();

  /** @param {Entered} values @param {Map<string, Held>} held */
  constructor(values, held) {
    this.held = held;
    this.usable = usableFor(values);
    const standIns = [...held].map(([key, { standIn }]) => [key, standIn]);
    /** @type {Entered} */
    this.values = { ...values, ...Object.fromEntries(standIns) };
  }

  /** @type {import("./request.js").Take} */
  take = (key, field) => {
    const value = this.held.has(key) ? this.values[key] : statedValue(this.values, key);
    this.#keys.set(field, key);
    this.used.set(key, value);
    const unread = [value].flat().find((part) => part?.problem);
    if (unread) throw new Refusal([{ field, msg: unread.problem, span: null }]);
    return value;
  };

  /** The keys at fault: the one named, or else what has changed since all was well. @param {string} field */
  blamed(field) {
    const [, named] =
      [...this.#keys].find(([each]) =>
        `${field}.`.replace(/\[\d]\.$/, ".").startsWith(`${each}.`),
      ) ?? [];
    const changed = [...this.used]
      .filter(([key, value]) => ![undefined, this.usable[key]].includes(value))
      .map(([key]) => key)
      .filter((key) => !this.held.has(key));
    // Parameters can rule each other out, as a warm-up and a length do. The newcomer is at fault.
    const [siblings] = /^.*\/params\//.exec(named ?? "") ?? [];
    const rivals = changed.filter((key) => siblings && key.startsWith(siblings));
    if (named && rivals.length && !rivals.includes(named)) return rivals;
    if (named && this.used.get(named) !== undefined) return [named];
    const again = changed.find((key) => heldBefore.has(key));
    return again ? [again] : changed;
  }
}

/**
 * Asks for what was entered. A value that is refused is held back, and its last usable value or its
 * default stands in, so that every other control keeps working. Throws if nothing like that helps.
 * @template Reply
 * @param {Entered} values @param {(request: Scenario) => Promise<Reply>} send
 */
export async function resolve(values, send) {
  /** @type {Map<string, Held>} */
  const held = new Map();
  for (;;) {
    const attempt = new Attempt(values, held);
    try {
      const reply = await send(await requestOf(values, attempt.take));
      noteRaced(values, attempt.used);
      heldBefore = held;
      // A stand-in can take another held value out of use, with the formula that it belongs to.
      return { reply, held: new Map([...held].filter(([key]) => attempt.used.has(key))) };
    } catch (error) {
      const keys = error instanceof Refusal ? attempt.blamed(error.fault.field) : [];
      if (!keys.length) throw error;
      for (const key of keys) {
        const value = attempt.used.get(key);
        const first = held.get(key) ?? { .../** @type {Refusal} */ (error).fault, value };
        const standIn = held.has(key) ? undefined : standInFor(attempt.usable, key, first);
        held.set(key, { ...first, standIn });
      }
    }
  }
}
