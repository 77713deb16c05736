import { cleared } from "../core/dom.js";
import { boldness, colorOf, fontFamily, fontSize, ink } from "../core/ink.js";
import { brief, clamp } from "../core/numbers.js";

const LENGTH = 64;
const LONGEST = 5000;

/**
 * @param {CanvasRenderingContext2D} pen @param {Pair} vector in pixels @param {string} label
 * @param {string} color @param {number[]} dash
 * @param {{room: Domain, taken: Pair[]}} space the panel's edges, and where labels already stand
 */
function arrow(pen, [x, y], label, color, dash, { room, taken }) {
  // A longer arrow ends out of view all the same, and could not be drawn.
  const length = Math.min(Math.hypot(x, y), LONGEST);
  if (!(length > 1)) return;
  Object.assign(pen, { strokeStyle: color, fillStyle: color, lineWidth: 1.8 * boldness() });
  pen.save();
  pen.rotate(Math.atan2(y, x));
  pen.setLineDash(dash);
  pen.stroke(new Path2D(`M0 0H${Math.max(0, length - 7)}`));
  pen.fill(new Path2D(`M${length} 0l-9 -4.5v9z`));
  pen.restore();
  const [wide, line] = [pen.measureText(label).width, 1.2 * fontSize()];
  // A label that an edge would cut reads as another number, so it stays within the panel.
  const [[left, right], [top, bottom]] = room;
  const place = /** @type {Pair} */ ([
    clamp(x + (x < 0 ? -1 : 1) * (6 + wide / 2), left + wide / 2 + 2, right - wide / 2 - 2),
    clamp(y + (y / length) * 8, top + line / 2, bottom - line / 2),
  ]);
  const inwards = place[1] < (top + bottom) / 2 ? line : -line;
  const collides = (/** @type {Pair} */ [across, down]) =>
    Math.abs(across - place[0]) < 7 * fontSize() && Math.abs(down - place[1]) < line - 0.5;
  while (taken.some(collides)) place[1] += inwards;
  taken.push(place);
  Object.assign(pen, {
    textAlign: "center",
    strokeStyle: ink().paper,
    lineWidth: 3,
    lineJoin: "round",
  });
  pen.strokeText(label, ...place);
  pen.fillText(label, ...place);
}

/** The ellipse is long where the surface is gentle, and dashed where it curves down. @param {CanvasRenderingContext2D} pen @param {Details} details @param {number} step */
function curvature(pen, { curvature: { low, high, angle } }, step) {
  const [gentle, steep] = [low[step] ?? 0, high[step] ?? 0];
  const least = Math.min(Math.abs(gentle), Math.abs(steep));
  if (!gentle && !steep) return;
  const radius = (/** @type {number} */ value) =>
    Math.max(3, 0.8 * LENGTH * (value ? Math.sqrt(least / Math.abs(value)) : 1));
  Object.assign(pen, { strokeStyle: ink().soft, fillStyle: `${ink().soft}22`, lineWidth: 1 });
  pen.setLineDash(gentle < 0 ? [3, 3] : []);
  pen.beginPath();
  pen.ellipse(0, 0, radius(steep), radius(gentle), -(angle[step] ?? 0), 0, 2 * Math.PI);
  pen.fill();
  pen.stroke();
  pen.setLineDash([]);
}

/**
 * What acts on a run at one step.
 * @param {HTMLCanvasElement} canvas @param {import("./frame.js").Frame} frame
 * @param {Inspection} inspected @param {number} step
 */
export function drawArrows(canvas, frame, { x, y, details, id }, step) {
  const pen = cleared(canvas, frame.width, frame.height);
  const place = frame.pixelOf(x[step], y[step]);
  if (!frame.holds(place)) return;
  pen.translate(...place);
  Object.assign(pen, { font: `600 ${fontSize()}px ${fontFamily()}`, textBaseline: "middle" });
  curvature(pen, details, step);
  const sizeOf = (/** @type {Both} */ both) => Math.hypot(both.x[step] ?? 0, both.y[step] ?? 0);
  /** @param {Both} both @param {number} scale @returns {Pair} */
  const scaled = (both, scale) => [(both.x[step] ?? 0) * scale, -(both.y[step] ?? 0) * scale];
  // Magnified, the last digits' rounding would pass for a direction.
  if (sizeOf(details.update) < 100 * Number.EPSILON * Math.hypot(x[step], y[step])) {
    Object.assign(pen, { fillStyle: ink().text, textAlign: "center" });
    return pen.fillText("too small a step to draw", 0, -1.8 * fontSize());
  }
  const velocity = details.velocity ? details.state[details.velocity] : null;
  const downhill = -LENGTH / Math.max(sizeOf(details.gradient), velocity ? sizeOf(velocity) : 0);
  const room = /** @type {Domain} */ (
    [frame.width, frame.height].map((side, axis) => [-place[axis], side - place[axis]])
  );
  const space = { room, taken: [] };
  arrow(pen, scaled(details.gradient, downhill), "−gradient", ink().text, [], space);
  if (velocity) arrow(pen, scaled(velocity, downhill), "−velocity", ink().soft, [4, 3], space);
  const pixels = sizeOf(details.update) * frame.scale;
  const magnified = pixels > 20 ? 1 : Number((44 / pixels).toPrecision(1));
  arrow(
    pen,
    scaled(details.update, frame.scale * magnified),
    magnified > 1 ? `step ×${brief(magnified)}` : "step",
    colorOf(id),
    [],
    space,
  );
}
