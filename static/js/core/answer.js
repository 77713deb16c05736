import { latest, Refusal } from "./server.js";
import { Signal } from "./signal.js";

/**
 * A result with the request that it answers. It is set whenever either has changed.
 * @template Request, Reply
 * @extends {Signal<Tagged<Request, Reply> | null>}
 */
export class Answer extends Signal {
  /** Why the present request has no reply, if it was refused. */
  problem = "";
  #wanted = "null";
  #answered = "null";

  /**
   * @param {(request: Request, signal: AbortSignal) => AsyncIterable<Reply> | Promise<Reply>} fetch
   *   gives one reply, or several that get better
   * @param {{interrupt?: boolean}} options as for `latest`
   */
  constructor(fetch, options = { interrupt: true }) {
    super(null);
    this.load = latest(async (/** @type {Request | null} */ request, signal) => {
      if (request === null) return;
      const key = JSON.stringify(request);
      try {
        const coming = fetch(request, signal);
        for await (const reply of coming instanceof Promise ? [coming] : coming) {
          signal.throwIfAborted();
          this.#answered = key;
          this.set({ request, reply });
        }
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        if (key !== this.#wanted) return;
        [this.problem, this.#answered] = [error.message, key];
        this.set(null);
      }
    }, options);
  }

  get isPending() {
    return this.#wanted !== this.#answered && this.#wanted !== "null";
  }

  /** The reply, if it answers what is wanted now. */
  get current() {
    return this.#wanted === this.#answered ? (this.value?.reply ?? null) : null;
  }

  /** Asks, unless this is what was last wanted. @param {Request | null} request null for nothing */
  want(request) {
    const key = JSON.stringify(request);
    if (key === this.#wanted) return;
    // A refusal is not kept, so going back to what was refused asks again.
    if (this.problem) this.#answered = "null";
    [this.#wanted, this.problem] = [key, ""];
    this.load(request);
    this.set(this.value && { ...this.value });
  }
}
