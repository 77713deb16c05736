import { unpack } from "./packing.js";
import { Signal } from "./signal.js";

/** @typedef {"json" | "blob" | "text" | "packed"} Format */
/** @typedef {{signal?: AbortSignal, slow?: boolean, as?: Format}} Options */

const STATIC = new URL("../../", import.meta.url);
export const ROOT = new URL("../../", STATIC);
export const RELEASE = STATIC.pathname.split("/").at(-2) ?? "";
const QUICK_MS = 12_000;
const SLOW_MS = 90_000;
const LONGEST_QUERY = 1500;
const QUIET_ATTEMPTS = 4;
const TRY_LATER = [408, 429, 502, 503, 504];

/** @type {Signal<"online" | "offline" | "busy">} */
export const connection = new Signal("online");
/** What the user should be told, until the next thing goes well. */
export const notice = new Signal("");

/** In a replay, what answers in the server's place. */
export const recorded = {
  answer: /** @type {((path: string, body: unknown) => Loose) | null} */ (null),
};

export class Refusal extends Error {
  /** @param {string | Fault[]} detail */
  constructor(detail) {
    const fault = typeof detail === "string" ? { field: "", msg: detail, span: null } : detail[0];
    super(
      fault.field
        ? `${fault.field.replace(/^optimizers\[(\d+)]\.?/, (_, at) => `Optimizer ${Number(at) + 1} `).trim()}: ${fault.msg}`
        : fault.msg,
    );
    this.fault = fault;
  }
}

/** @param {typeof connection.value} state */
function mark(state) {
  if (connection.value !== state) connection.set(state);
}

/** @param {number} seconds @param {AbortSignal} signal */
function pause(seconds, signal) {
  return new Promise((resolve) => {
    // Spread out, so that a whole room does not come back in the same instant.
    setTimeout(resolve, seconds * (750 + 500 * Math.random()));
    signal.addEventListener("abort", resolve, { once: true });
  });
}

/** @param {unknown} body JSON or a file */
const posting = (body) => ({
  method: "POST",
  body: body instanceof Blob ? body : JSON.stringify(body),
  headers: { "Content-Type": "application/json" },
});

/**
 * Runs `task` with a signal that aborts when `signal` does, or after a time.
 * @template T
 * @param {number} milliseconds @param {AbortSignal} signal @param {(signal: AbortSignal) => Promise<T>} task
 */
async function within(milliseconds, signal, task) {
  signal.throwIfAborted();
  const either = new AbortController();
  const abort = () => either.abort();
  const timer = setTimeout(abort, milliseconds);
  signal.addEventListener("abort", abort);
  try {
    return await task(either.signal);
  } finally {
    clearTimeout(timer);
    signal.removeEventListener("abort", abort);
  }
}

/** The request or its reply was lost or damaged on the way. */
class Lost extends Error {}

/** @param {unknown} cause @returns {never} */
function lost(cause) {
  throw new Lost("The server cannot be reached.", { cause });
}

/**
 * One request, with the whole of its reply.
 * @param {string} path @param {RequestInit} init @param {Format} as @param {AbortSignal} signal
 */
async function exchange(path, init, as, signal) {
  const reply = await fetch(new URL(path, ROOT), { ...init, signal }).catch(lost);
  const read = () => (as === "packed" ? reply.arrayBuffer().then(unpack) : reply[as]());
  const content = await (reply.ok ? read().catch(lost) : reply.json().catch(() => ({})));
  const wait = Number(reply.headers.get("Retry-After"));
  return { ok: reply.ok, status: reply.status, content, wait };
}

/**
 * Asks until the server answers. A refusal is thrown as a Refusal.
 * @param {string} path
 * @param {unknown} body JSON, a file, or undefined for a GET
 * @param {Options} options
 * @returns {Promise<Loose>}
 */
export async function ask(
  path,
  body,
  { signal = new AbortController().signal, slow = false, as = "json" } = {},
) {
  if (recorded.answer) return recorded.answer(path, body);
  const post = body === undefined ? {} : posting(body);
  for (let attempt = 0; ; attempt++) {
    let wait = Math.min(0.4 * 2 ** attempt, 3);
    try {
      const patience = (slow ? SLOW_MS : QUICK_MS) * (1 + Math.min(attempt, 3));
      const reply = await within(patience, signal, (either) => exchange(path, post, as, either));
      if (!TRY_LATER.includes(reply.status)) {
        mark("online");
        if (reply.ok) return reply.content;
        throw new Refusal(
          reply.content.detail ?? `The server answered with status ${reply.status}.`,
        );
      }
      mark(reply.wait ? "busy" : "offline");
      wait = reply.wait || wait;
    } catch (error) {
      if (!(error instanceof Lost) || signal.aborted) throw error;
      mark("offline");
    }
    await pause(wait, signal);
    signal.throwIfAborted();
  }
}

/**
 * Asks by GET if the body is short, so that the browser keeps the reply.
 * @param {string} path @param {unknown} body @param {Options} options
 */
export function askKept(path, body, options) {
  const query = new URLSearchParams({ release: RELEASE, body: JSON.stringify(body) }).toString();
  return query.length < LONGEST_QUERY && !recorded.answer
    ? ask(path + (path.includes("?") ? "&" : "?") + query, undefined, options)
    : ask(path, body, { ...options, slow: true });
}

/**
 * Asks for what the page can do without. It waits first, tries a busy server a few times more, and
 * gives null for any failure, of which the user is never told.
 * @param {string} path @param {unknown} body @param {number} seconds @param {AbortSignal} signal
 * @returns {Promise<Loose>}
 */
export async function askQuietly(path, body, seconds, signal) {
  for (let attempt = 0, wait = seconds; attempt < QUIET_ATTEMPTS; attempt++) {
    await pause(wait, signal);
    if (signal.aborted) break;
    try {
      const init = /** @type {RequestInit} */ ({ ...posting(body), priority: "low" });
      const reply = await within(SLOW_MS, signal, (either) => exchange(path, init, "json", either));
      if (reply.ok) return reply.content;
      if (!TRY_LATER.includes(reply.status)) break;
      wait = Math.max(2 * wait, reply.wait);
    } catch (error) {
      if (!(error instanceof Lost)) throw error;
      wait *= 2;
    }
  }
  return null;
}

/** @param {unknown} error */
export function tell(error) {
  if (!(error instanceof Refusal)) throw error;
  notice.set(error.message);
}

/**
 * Runs one task at a time and then only the newest call, so an old reply never lands on a new one.
 * @template T
 * @param {(argument: T, signal: AbortSignal) => Promise<void>} task
 * @param {{interrupt?: boolean}} options whether a new call abandons the one under way
 */
export function latest(task, { interrupt = false } = {}) {
  /** @type {T[]} */
  let waiting = [];
  /** @type {AbortController | null} */
  let running = null;
  return async (/** @type {T} */ argument) => {
    waiting = [argument];
    if (running) {
      if (interrupt || connection.value !== "online") running.abort();
      return;
    }
    while (waiting.length) {
      running = new AbortController();
      try {
        await task(/** @type {T} */ (waiting.pop()), running.signal);
      } catch (error) {
        if (error instanceof Refusal) tell(error);
        else if (!running.signal.aborted) reportError(error);
      }
    }
    running = null;
  };
}
