import { cleared, el, setText } from "../core/dom.js";
import { boldness, colorOf, markerOf, tinted } from "../core/ink.js";
import { clamp } from "../core/numbers.js";
import { stepOf } from "../core/player.js";

const EDGE = 9;
const LABEL_HEIGHT = 15;

/** @typedef {(run: Run, step: number) => Pair} Projection NaN hides the point */

/** One run in pixels. Steps that would draw nothing new, as at rest or in a cycle, are left out. */
class Trail {
  /** @param {Run} run @param {Projection} project */
  constructor(run, project) {
    this.run = run;
    this.points = Array.from(run.x, (_, step) => project(run, step));
    /** @type {{step: number, from: Pair, to: Pair, length: number}[]} */
    this.strokes = [];
    this.drawn = 0;
    const pixel = (/** @type {Pair} */ [x, y]) => Math.round(x) * 8191 + Math.round(y);
    const seen = new Set();
    let from = this.points[0];
    for (const [step, to] of this.points.entries()) {
      const length = Math.abs(to[0] - from[0]) + Math.abs(to[1] - from[1]);
      if (length < 1.5) continue;
      const key = pixel(from) * 67_108_859 + pixel(to);
      if (length && !seen.has(key)) this.strokes.push({ step, from, to, length });
      seen.add(key);
      from = to;
    }
  }

  /** @param {number} step @returns {Pair} */
  at(step) {
    const [from, to] = [this.points[Math.floor(step)], this.points[Math.ceil(step)]];
    return [from[0] + (to[0] - from[0]) * (step % 1), from[1] + (to[1] - from[1]) * (step % 1)];
  }

  /** The whole path, faintly, so that a change of settings shows at once. @param {CanvasRenderingContext2D} pen */
  preview(pen) {
    // A hairline is many times quicker to draw than a wide one.
    Object.assign(pen, { strokeStyle: colorOf(this.run.index), lineWidth: 1, globalAlpha: 0.3 });
    pen.beginPath();
    for (const { from, to } of this.strokes) {
      pen.moveTo(...from);
      pen.lineTo(...to);
    }
    pen.stroke();
    pen.globalAlpha = 1;
  }

  /** @param {CanvasRenderingContext2D} pen @param {number} step */
  extend(pen, step) {
    const color = colorOf(this.run.index);
    Object.assign(pen, {
      strokeStyle: color,
      fillStyle: color,
      lineWidth: 1.8 * boldness(),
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
      pen.arc(...to, 2.1 * boldness(), 0, 7);
      pen.fill();
    }
    const next = this.strokes[this.drawn];
    if (next?.step === Math.ceil(step) && next.length > 6) line(next.from, this.at(step));
  }
}

/** Paths on a canvas that is only added to while time runs forwards, and their moving heads. */
export class Trails {
  canvas = el("canvas", { className: "trails" });
  heads = el("div", { className: "heads" });
  /** @type {Trail[]} */
  #trails = [];
  #size = [0, 0];
  #labelled = false;
  #steps = /** @type {number[]} */ ([]);
  /** @type {(pen: CanvasRenderingContext2D) => void} */
  #underlay = () => {};

  /**
   * @param {Run[]} runs @param {Projection} project @param {number} width @param {number} height
   * @param {(pen: CanvasRenderingContext2D) => void} underlay
   */
  show(runs, project, width, height, underlay = () => {}) {
    const sameRuns =
      runs.map((run) => run.index).join() === this.#trails.map(({ run }) => run.index).join();
    if (!sameRuns) {
      this.heads.replaceChildren(
        ...runs.map(({ index }) =>
          tinted(
            el("div", { className: "head" }, markerOf(index), el("span", { className: "tag" })),
            index,
          ),
        ),
      );
    }
    this.#trails = runs.map((run) => new Trail(run, project));
    [this.#size, this.#labelled, this.#underlay, this.#steps] = [
      [width, height],
      runs.length > 1,
      underlay,
      [],
    ];
    this.advance();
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
    for (const [at, trail] of this.#trails.entries()) trail.extend(pen, steps[at]);
    this.#placeHeads(steps);
  }

  /** @param {number[]} steps */
  #placeHeads(steps) {
    const [width, height] = this.#size;
    /** @type {Pair[]} */
    const tags = [];
    for (const [at, trail] of this.#trails.entries()) {
      const head = /** @type {HTMLElement} */ (this.heads.children[at]);
      const tag = /** @type {HTMLElement} */ (head.lastChild);
      const [x, y] = trail.at(steps[at]);
      head.hidden = Number.isNaN(x);
      const outside = x < 0 || x > width || y < 0 || y > height;
      // Outside, the head waits at the edge, on the line to where the run is.
      const pull = outside
        ? Math.min(
            (width / 2 - EDGE) / Math.abs(x - width / 2),
            (height / 2 - EDGE) / Math.abs(y - height / 2),
          )
        : 1;
      const [left, top] = [
        width / 2 + (x - width / 2) * pull,
        height / 2 + (y - height / 2) * pull,
      ];
      head.style.transform = `translate(${left.toFixed(1)}px, ${top.toFixed(1)}px)`;
      const { run } = trail;
      const ended =
        steps[at] === run.x.length - 1 && ["diverged", "undefined"].includes(run.outcome);
      const arrow = "→↘↓↙←↖↑↗"[
        (Math.round(Math.atan2(y - height / 2, x - width / 2) / (Math.PI / 4)) + 8) % 8
      ];
      const words = [
        this.#labelled && run.label,
        ended ? run.outcome : outside && "out of view",
        outside && arrow,
      ];
      setText(tag, words.filter(Boolean).join(" "));
      if (!tag.textContent) continue;
      let line = clamp(top - 12, EDGE, height - EDGE);
      const away = top > height * 0.7 ? -1 : 1;
      while (
        tags.some(
          ([across, down]) =>
            Math.abs(across - left) < 90 && Math.abs(down - line) < LABEL_HEIGHT * boldness() - 1,
        )
      )
        line += away * LABEL_HEIGHT * boldness();
      tags.push([left, line]);
      tag.style.transform = `translate(${left > width * 0.7 ? "calc(-100% - 11px)" : "11px"}, calc(${Math.round(line - top)}px - 50%))`;
    }
  }
}
