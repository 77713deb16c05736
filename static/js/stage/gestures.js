import { bound } from "../controls/binding.js";
import { entered } from "../core/entered.js";
import { ownKey, SURFACE } from "../core/keys.js";
import { rounded } from "../core/numbers.js";
import { isCurrent, look, offered, race } from "../core/state.js";

/** @typedef {import("./frame.js").Frame} Frame */

const TAP_PIXELS = 8;
const NUDGE_PIXELS = 6;
/** @type {Record<string, Pair>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export const tool = { pans: false };

const boundStart = () => bound(ownKey(entered.value, SURFACE, "start"));

/** @param {Frame} frame @param {Pair} pixel @param {unknown} [gesture] */
function startAt(frame, pixel, gesture) {
  if (!offered.has("start")) return;
  const grain = 10 ** Math.floor(Math.log10(1 / frame.scale));
  const start = frame
    .pointAt(...pixel)
    .map((value) => rounded(Math.round(value / grain) * grain, 14));
  boundStart().set(start, gesture);
}

/**
 * Click or drag sets the start. Shift-drag pans; Ctrl-wheel and pinching zoom. One finger scrolls
 * the page, unless it holds the start's handle.
 * @param {HTMLElement} area @param {HTMLElement} handle @param {() => Frame} frame
 */
export function listen(area, handle, frame) {
  /** @type {Map<number, Pair>} */
  const pointers = new Map();
  let action = "";
  let travelled = 0;
  let gesture = {};
  /** @param {MouseEvent} event @returns {Pair} */
  const pixelOf = (event) => {
    const box = area.getBoundingClientRect();
    return [event.clientX - box.left, event.clientY - box.top];
  };

  area.onpointerdown = (event) => {
    if (event.button === 2) return;
    area.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, pixelOf(event));
    [travelled, gesture] = [0, {}];
    if (pointers.size > 1) action = "pinch";
    else if (event.target === handle) action = "start";
    else if (event.shiftKey || event.button === 1 || tool.pans) action = "pan";
    else action = event.pointerType === "touch" ? "tap" : "start";
    if (action === "start" && event.target !== handle) startAt(frame(), pixelOf(event), gesture);
  };
  area.onpointermove = (event) => {
    const before = pointers.get(event.pointerId);
    if (!before) return;
    const now = pixelOf(event);
    const drag = /** @type {Pair} */ ([now[0] - before[0], now[1] - before[1]]);
    pointers.set(event.pointerId, now);
    travelled += Math.hypot(...drag);
    const other = [...pointers.values()].find((pixel) => pixel !== now);
    if (action === "start") startAt(frame(), now, gesture);
    if (action === "pan") look({ window: frame().moved(1, now, drag) });
    if (action === "pinch" && other) {
      const apart = (/** @type {Pair} */ [x, y]) => Math.hypot(x - other[0], y - other[1]) || 1;
      const middle = /** @type {Pair} */ ([(before[0] + other[0]) / 2, (before[1] + other[1]) / 2]);
      look({
        window: frame().moved(apart(now) / apart(before), middle, [drag[0] / 2, drag[1] / 2]),
      });
    }
  };
  area.onpointerup = (event) => {
    if (pointers.delete(event.pointerId) && action === "tap" && travelled < TAP_PIXELS)
      startAt(frame(), pixelOf(event));
  };
  area.onpointercancel = (event) => pointers.delete(event.pointerId);
  area.addEventListener(
    "wheel",
    (event) => {
      const pageScrolls =
        document.documentElement.scrollHeight > innerHeight + 1 || window !== window.top;
      if (pageScrolls && !event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
      look({
        window: frame().moved(Math.exp(-Math.max(-60, Math.min(pixels, 60)) / 300), pixelOf(event)),
      });
    },
    { passive: false },
  );
  handle.onkeydown = (event) => {
    const [across, down] = ARROWS[event.key] ?? [];
    // A second key may come before the first one's race.
    const ahead = isCurrent() ? null : boundStart().get();
    const start = ahead?.every(Number.isFinite) ? ahead : race.value?.scenario.start;
    if (across === undefined || !start) return;
    event.preventDefault();
    const [x, y] = frame().pixelOf(start[0], start[1]);
    if (event.shiftKey) look({ window: frame().moved(1, [x, y], [-across * 40, -down * 40]) });
    else startAt(frame(), [x + across * NUDGE_PIXELS, y + down * NUDGE_PIXELS]);
  };
}
