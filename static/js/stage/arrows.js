import { cleared } from "../core/dom.js";
import { boldness, colorOf, fontFamily, fontSize, ink } from "../core/ink.js";
import { brief } from "../core/numbers.js";

const LENGTH = 64;
const LONGEST = 5000;

/**
 * @param {CanvasRenderingContext2D} pen @param {Pair} vector in pixels @param {string} label
 * @param {string} color @param {number[]} dash @param {Pair[]} taken where labels already stand
 */
function arrow(pen, [x, y], label, color, dash, taken) {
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
  const place = /** @type {Pair} */ ([x + (x < 0 ? -6 : 6), y + (y / length) * 8]);
  while (
    taken.some(
      ([across, down]) => Math.abs(across - place[0]) < 60 && Math.abs(down - place[1]) < 13,
    )
  )
    place[1] += y < 0 ? -13 : 13;
  taken.push(place);
  Object.assign(pen, {
    textAlign: x < 0 ? "right" : "left",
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
  const velocity = details.velocity ? details.state[details.velocity] : null;
  const downhill = -LENGTH / Math.max(sizeOf(details.gradient), velocity ? sizeOf(velocity) : 0);
  /** @type {Pair[]} */
  const taken = [];
  arrow(pen, scaled(details.gradient, downhill), "−gradient", ink().text, [], taken);
  if (velocity) arrow(pen, scaled(velocity, downhill), "−velocity", ink().soft, [4, 3], taken);
  const pixels = sizeOf(details.update) * frame.scale;
  const magnified = pixels > 20 ? 1 : Number((44 / pixels).toPrecision(1));
  arrow(
    pen,
    scaled(details.update, frame.scale * magnified),
    magnified > 1 ? `step ×${brief(magnified)}` : "step",
    colorOf(id),
    [],
    taken,
  );
}
