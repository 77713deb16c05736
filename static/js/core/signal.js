/**
 * A value that tells its watchers when it is set.
 * @template T
 */
export class Signal {
  /** @type {(() => void)[]} */
  #watchers = [];

  /** @param {T} value */
  constructor(value) {
    this.value = value;
  }

  /** @param {T} value */
  set(value) {
    this.value = value;
    for (const watcher of this.#watchers) watcher();
  }

  /** @param {() => void} watcher */
  watch(watcher) {
    this.#watchers.push(watcher);
  }
}

/**
 * Runs `effect` now, and whenever one of the signals is set.
 * @param {Signal<Loose>[]} signals
 * @param {() => void} effect
 */
export function follow(signals, effect) {
  for (const signal of signals) signal.watch(effect);
  effect();
}

/** Makes a test that passes when its arguments differ from those of the call before. */
export function changeDetector() {
  let last = "";
  return (/** @type {unknown[]} */ ...parts) => {
    const previous = last;
    last = JSON.stringify(parts);
    return last !== previous;
  };
}
