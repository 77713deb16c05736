// What stands still on a panel: the axes' numbers and names, and the flat points.
import { placed } from "../core/dom.js";
import { fontSize } from "../core/ink.js";
import { ticksOf } from "../core/ticks.js";

/** @typedef {import("./frame.js").Frame} Frame */

const MOST_POINTS = 30;
/** The width of a digit, in font sizes, with room to spare. */
const DIGIT = 0.62;

/** A number that an edge would cut reads as another number, so it is left out. @param {Frame} frame @param {[string, string]} weights */
export function axisMarks(frame, weights) {
  const { width, height, domain, scale } = frame;
  const size = fontSize();
  const wide = (/** @type {string} */ text) => text.length * DIGIT * size;
  const along = (/** @type {number} */ axis, /** @type {number} */ pixels) =>
    ticksOf(domain[axis], pixels / scale);
  const widest = Math.max(0, ...along(0, 5 * size).map(({ text }) => wide(text)));
  const gap = Math.max(Math.min(6 * size, height / 3), 2.5 * size);
  const across = along(0, Math.max(gap, widest + 2 * size)).flatMap(({ value, text }) => {
    const [x] = frame.pixelOf(value, 0);
    const fits = x - wide(text) / 2 > 2 && x + wide(text) / 2 < width - wide(weights[0]) - size;
    return fits ? [placed("tick across", [x, height], text)] : [];
  });
  const up = along(1, gap).flatMap(({ value, text }) => {
    const [, y] = frame.pixelOf(0, value);
    return y > 2.2 * size && y < height - 2.2 * size ? [placed("tick up", [0, y], text)] : [];
  });
  const names = [
    placed("weight across", [width, height], weights[0]),
    placed("weight up", [0, 0], weights[1]),
  ];
  const left = Math.max(wide(weights[1]), ...up.map((tick) => wide(tick.textContent ?? ""))) + 6;
  const strips = [
    { left: 0, top: 0, width: left, height },
    { left: 0, top: height - 1.5 * size, width, height },
  ];
  return { elements: [...across, ...up, ...names], strips };
}

/** @param {Frame} frame @param {Landmark[]} points */
export function pointMarks(frame, points) {
  const crowded = points.length > MOST_POINTS;
  return points
    .filter(({ kind }) => !crowded || kind === "minimum")
    .map(({ kind, x, y }) => ({ kind, place: frame.pixelOf(x, y) }))
    .filter(({ place }) => frame.holds(place))
    .map((point) => ({
      ...point,
      element: placed(`point ${point.kind}${crowded ? " small" : ""}`, point.place),
    }));
}
