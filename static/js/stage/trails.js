import { cleared, el, setText } from "../core/dom.js";
import { boldness, colorOf, markerOf, tinted } from "../core/ink.js";
import { clamp } from "../core/numbers.js";
import { stepOf } from "../core/player.js";

const EDGE = 11;
const FAILURES = ["diverged", "undefined"];

/**
 * @typedef {object} Projection from a run to pixels
 * @property {(run: Run, step: number) => Pair} point however far away; NaN hides it
 * @property {(run: Run, from: number, to: number) => Pair[] | null} segment its part that is in view
 */

/** One run in pixels. Steps that would draw nothing new, as at rest or in a cycle, are left out. */
class Trail {
  /** @param {Run} run @param {Projection} projection */
  constructor(run, projection) {
    this.run = run;
    this.points = Array.from(run.x, (_, step) => projection.point(run, step));
    /** @type {{step: number, from: Pair, to: Pair, length: number}[]} */
    this.strokes = [];
    this.drawn = 0;
    const pixel = (/** @type {Pair} */ [x, y]) => Math.round(x) * 8191 + Math.round(y);
    const apart = (/** @type {Pair} */ a, /** @type {Pair} */ b) =>
      Math.abs(a[0] - b[0]) + Math.abs(a[1] - b[1]);
    const seen = new Set();
    let last = 0;
    for (const [step, point] of this.points.entries()) {
      if (apart(this.points[last], point) < 1.5) continue;
      const [from, to] = projection.segment(run, last, step) ?? [];
      last = step;
      const key = from && pixel(from) * 67_108_859 + pixel(to);
      if (!from || seen.has(key)) continue;
      seen.add(key);
      this.strokes.push({ step, from, to, length: apart(from, to) });
    }
  }

  /** @param {number} step @returns {Pair} */
  at(step) {
    const [from, to, part] = [
      this.points[Math.floor(step)],
      this.points[Math.ceil(step)],
      step % 1,
    ];
    return [from[0] + (to[0] - from[0]) * part, from[1] + (to[1] - from[1]) * part];
  }

  /** The whole path, faintly, so that a change of settings shows at once. @param {CanvasRenderingContext2D} pen */
  preview(pen) {
    // A hairline is many times quicker to draw than a wide one.
    Object.assign(pen, { strokeStyle: colorOf(this.run.id), lineWidth: 1, globalAlpha: 0.32 });
    pen.beginPath();
    for (const { from, to } of this.strokes) {
      pen.moveTo(...from);
      pen.lineTo(...to);
    }
    pen.stroke();
    pen.globalAlpha = 1;
  }

  /** @param {CanvasRenderingContext2D} pen @param {number} step @param {boolean} inView whether its head is */
  extend(pen, step, inView) {
    const color = colorOf(this.run.id);
    const width = 1.9 * boldness();
    Object.assign(pen, {
      strokeStyle: color,
      fillStyle: color,
      lineWidth: width,
      lineCap: "square",
    });
    // Each stroke alone: one long path that crosses itself is far slower.
    const line = (/** @type {Pair} */ from, /** @type {Pair} */ to) => {
      pen.beginPath();
      pen.moveTo(...from);
      pen.lineTo(...to);
      pen.stroke();
    };
    for (; this.strokes[this.drawn]?.step <= step; this.drawn++) {
      const { from, to, length } = this.strokes[this.drawn];
      line(from, to);
      if (length < 8 || this.drawn > 400) continue;
      pen.beginPath();
      pen.arc(...to, 1.25 * width, 0, 7);
      pen.fill();
    }
    const next = this.strokes[this.drawn];
    if (inView && next?.step === Math.ceil(step) && next.length > 6) line(next.from, this.at(step));
  }
}

/** @param {Run} run */
const headOf = ({ id }) =>
  tinted(
    el("div", { className: "head" }, markerOf(id), el("i"), el("span", { className: "fate" })),
    id,
  );

/** Paths on a canvas that is only added to while time runs forwards, and their moving heads. */
export class Trails {
  canvas = el("canvas", { className: "trails" });
  heads = el("div", { className: "heads" });
  /** @type {Trail[]} */
  #trails = [];
  #size = [0, 0];
  #steps = /** @type {number[]} */ ([]);
  /** @type {(pen: CanvasRenderingContext2D) => void} */
  #underlay = () => {};

  /**
   * @param {Run[]} runs @param {Projection} projection @param {number} width @param {number} height
   * @param {(pen: CanvasRenderingContext2D) => void} underlay
   */
  show(runs, projection, width, height, underlay = () => {}) {
    if (runs.map(({ id }) => id).join() !== this.#trails.map(({ run }) => run.id).join())
      this.heads.replaceChildren(...runs.map(headOf));
    this.#trails = runs.map((run) => new Trail(run, projection));
    [this.#size, this.#underlay, this.#steps] = [[width, height], underlay, []];
    this.advance();
  }

  /** The paths, for `Labels`. One that goes nowhere is named at its start. @param {boolean} named */
  labelled(named) {
    return this.#trails.map(({ run, strokes, points: [start] }) => ({
      strokes: strokes.length ? strokes : [{ from: start, to: start }],
      text: named ? run.label : undefined,
      color: colorOf(run.id),
    }));
  }

  advance() {
    const steps = this.#trails.map(({ run }) => stepOf(run));
    const pen = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
    if (!steps.every((step, at) => step >= this.#steps[at])) {
      cleared(this.canvas, this.#size[0], this.#size[1]);
      this.#underlay(pen);
      for (const [at, trail] of this.#trails.entries()) {
        trail.drawn = 0;
        if (steps[at] < trail.points.length - 1) trail.preview(pen);
      }
    }
    this.#steps = steps;
    for (const [at, trail] of this.#trails.entries())
      trail.extend(pen, steps[at], this.#placeHead(at, steps[at]));
  }

  /**
   * Out of view, a head waits at the edge as an arrow to where its run is.
   * @param {number} at @param {number} step @returns {boolean} whether it is in view
   */
  #placeHead(at, step) {
    const [trail, head] = [this.#trails[at], /** @type {HTMLElement} */ (this.heads.children[at])];
    const [halfWidth, halfHeight] = this.#size.map((length) => length / 2);
    const [x, y] = trail.at(step);
    head.hidden = Number.isNaN(x);
    const [across, down] = [x - halfWidth, y - halfHeight];
    const outside = Math.abs(across) > halfWidth || Math.abs(down) > halfHeight;
    const [left, top] = [x, y].map((place, axis) =>
      outside ? clamp(place, EDGE, this.#size[axis] - EDGE) : place,
    );
    head.style.transform = `translate(${left.toFixed(1)}px, ${top.toFixed(1)}px)`;
    head.classList.toggle("outside", outside);
    const [, arrow, fate] = /** @type {HTMLElement[]} */ ([...head.children]);
    if (outside) arrow.style.rotate = `${Math.atan2(y - top, x - left).toFixed(2)}rad`;
    const { run } = trail;
    const ended = step === run.x.length - 1 && FAILURES.includes(run.outcome);
    // Among several heads the words would pile up, and the sentence above has them.
    const words = ended ? run.outcome : outside ? "out of view" : "";
    setText(fate, this.#trails.length === 1 ? words : "");
    if (words)
      fate.className = `fate ${across > 0 ? "left" : "right"} ${down > 0 ? "above" : "below"}`;
    return !outside && !head.hidden;
  }
}
