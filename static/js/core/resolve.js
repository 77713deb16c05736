import { statedValue } from "./keys.js";
import { requestOf } from "./request.js";
import { Refusal } from "./server.js";

/** Each key's value when the server last took it. @type {Map<string, Loose>} */
const accepted = new Map();
/** @type {Map<string, Held>} */
let heldBefore = new Map();

/** What stands in for a wrong value until it has been raced. @param {Entered} values */
export function assumeAccepted(values) {
  accepted.clear();
  for (const [key, value] of Object.entries(values)) accepted.set(key, value);
}

/** One try at a request, with some values held back. */
class Attempt {
  /** @type {Map<string, Loose>} */
  used = new Map();
  /** From a field of the request to its key. @type {Map<string, string>} */
  #keys = new Map();

  /** @param {Entered} values @param {Map<string, Held>} held */
  constructor(values, held) {
    this.held = held;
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
    if (named && this.used.get(named) !== undefined) return [named];
    const changed = [...this.used]
      .filter(([key, value]) => ![undefined, accepted.get(key)].includes(value))
      .map(([key]) => key)
      .filter((key) => !this.held.has(key));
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
      for (const [key, value] of attempt.used) accepted.set(key, value);
      heldBefore = held;
      // A stand-in can take another held value out of use, with the formula that it belongs to.
      return { reply, held: new Map([...held].filter(([key]) => attempt.used.has(key))) };
    } catch (error) {
      const keys = error instanceof Refusal ? attempt.blamed(error.fault.field) : [];
      if (!keys.length) throw error;
      for (const key of keys) {
        const value = attempt.used.get(key);
        const first = held.get(key) ?? { .../** @type {Refusal} */ (error).fault, value };
        const standIn =
          held.has(key) || accepted.get(key) === value ? undefined : accepted.get(key);
        held.set(key, { ...first, standIn });
      }
    }
  }
}
