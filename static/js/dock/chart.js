import { appearance } from "../core/appearance.js";
import { cleared, el, fill, placed } from "../core/dom.js";
import { axisOf, baseLayout, boldness, fontSize, ink, PLOT_CONFIG } from "../core/ink.js";
import { Labels } from "../core/labels.js";
import { clamp } from "../core/numbers.js";
import { plotlyArrived } from "../core/plotly.js";
import { changeDetector } from "../core/signal.js";
import { decadeTicksOf, ticksOf } from "../core/ticks.js";

/** Pixels beyond an edge at which a line is as good as upright. */
const FAR = 1e4;

/**
 * @typedef {object} Line
 * @property {ArrayLike<number | null>} values
 * @property {(index: number) => number} [x] the index itself by default
 * @property {string} color
 * @property {number[]} [dash]
 * @property {string} [label]
 */

/** Plotly draws the axes, only when they change; the lines go on a canvas, which is far quicker. */
export class Chart {
  axes = el("div", { "aria-hidden": true });
  /** The same axes, until Plotly has arrived. */
  sketch = el("div", { className: "rough-axes", "aria-hidden": true });
  canvas = el("canvas");
  future = el("div", { className: "future" });
  labels = new Labels();
  box = el("div", { className: "box" }, this.canvas, this.future, this.labels.element);
  width = 0;
  height = 0;
  #changed = changeDetector();
  #ranges = /** @type {Domain} */ ([
    [0, 1],
    [0, 1],
  ]);
  #log = false;
  #layout = {};
  /** Kept, since asking for it makes the browser lay the page out. */
  #size = [0, 0];

  /** @param {string} description */
  constructor(description) {
    this.element = el(
      "div",
      { className: "chart", role: "img", "aria-label": description },
      this.axes,
      this.sketch,
      this.box,
    );
    new ResizeObserver(() => this.#measure()).observe(this.element);
  }

  /**
   * Sets the axes and clears the canvas.
   * @param {string} xTitle @param {Pair} x @param {Scale} scale of y
   */
  frame(xTitle, x, { title: yTitle, range: y, log }) {
    if (!this.#size[0]) this.#measure();
    const [width, height] = this.#size;
    const margin = {
      l: Math.round(5.4 * fontSize()),
      r: 18,
      t: 8,
      b: Math.round(3 * fontSize()),
      autoexpand: false,
    };
    [this.#ranges, this.#log] = [[x, y], log];
    [this.width, this.height] = [width - margin.l - margin.r, height - margin.t - margin.b];
    if (this.#changed(x, y, xTitle, yTitle, log, width, height, appearance.value)) {
      for (const part of [this.box, this.sketch])
        part.style.inset = `${margin.t}px ${margin.r}px ${margin.b}px ${margin.l}px`;
      const [across, up] = this.#ticks();
      const marked = (/** @type {typeof up} */ ticks, pad = "") => ({
        tickvals: ticks.map(({ value }) => value),
        ticktext: ticks.map(({ text }) => text + pad),
      });
      const outside = { showgrid: false, ticks: "outside", ticklen: 3, tickcolor: ink().soft };
      this.#layout = {
        ...baseLayout(),
        width,
        height,
        margin,
        xaxis: axisOf(xTitle, { range: [...x], ...marked(across), ...outside }),
        yaxis: axisOf(yTitle, { range: [...y], ...marked(up, " "), type: log ? "log" : "linear" }),
      };
      fill(
        this.sketch,
        ...across.map(({ value, text }) =>
          placed("below", [this.across(value), this.height], text),
        ),
        ...up.map(({ value, text }) => placed("beside", [0, this.down(value)], text)),
        ...up.map(({ value }) => placed("rule", [0, this.down(value)])),
        placed("below title", [this.width / 2, this.height], xTitle),
        placed("beside title", [-margin.l, this.height / 2], yTitle),
      );
      plotlyArrived.then(async () => {
        await Plotly.react(this.axes, [], this.#layout, { ...PLOT_CONFIG, staticPlot: true });
        this.sketch.remove();
      });
    }
    return cleared(this.canvas, this.width, this.height);
  }

  #measure() {
    this.#size = [this.element.clientWidth, this.element.clientHeight];
  }

  #ticks() {
    const [x, y] = this.#ranges;
    /** @param {Pair} range @param {number} pixels @param {number} apart in font sizes */
    const gap = ([low, high], pixels, apart) =>
      (high - low) / Math.max(2, pixels / (apart * fontSize()));
    return [
      ticksOf(x, gap(x, this.width, 5)),
      this.#log ? decadeTicksOf(y, gap(y, this.height, 2.4)) : ticksOf(y, gap(y, this.height, 1.8)),
    ];
  }

  /** @param {number} value */
  across(value) {
    const [low, high] = this.#ranges[0];
    return ((value - low) / (high - low)) * this.width;
  }

  /** @param {number} value */
  down(value) {
    const [low, high] = this.#ranges[1];
    const place = this.#log ? Math.log10(Math.max(value, 0)) : value;
    return clamp(((high - place) / (high - low)) * this.height, -FAR, FAR);
  }

  /** The values under a pointer, on linear axes. @param {MouseEvent} event @returns {Pair} */
  valuesAt(event) {
    const { left, bottom } = this.box.getBoundingClientRect();
    const [[x0, x1], [y0, y1]] = this.#ranges;
    return [
      x0 + ((event.clientX - left) / this.width) * (x1 - x0),
      y0 + ((bottom - event.clientY) / this.height) * (y1 - y0),
    ];
  }

  /** Where many values share a column of pixels, its highest and lowest stand for them. @param {Line} line */
  #pixels({ values, x = (index) => index }) {
    /** @type {Pair[]} */
    const points = [];
    for (let index = 0; index < values.length; index++) {
      const value = values[index];
      if (value === null) continue;
      const point = /** @type {Pair} */ ([this.across(x(index)), this.down(value)]);
      const [a, b] = [points.at(-2), points.at(-1)];
      if (a && b && Math.floor(a[0] / 2) === Math.floor(point[0] / 2)) {
        const [upper, lower] = a[1] < b[1] ? [a, b] : [b, a];
        upper[1] = Math.min(upper[1], point[1]);
        lower[1] = Math.max(lower[1], point[1]);
      } else points.push(point);
      if (point[0] > this.width) break;
    }
    return points;
  }

  /**
   * @param {CanvasRenderingContext2D} pen @param {Line[]} lines
   * @param {import("../core/labels.js").Labelled[]} notes other things that have been drawn
   */
  draw(pen, lines, notes = []) {
    const traced = lines.map((line) => this.#pixels(line));
    for (const [at, { color, dash = [] }] of lines.entries()) {
      const points = traced[at];
      const length = points.reduce(
        (sum, point, index) =>
          sum + Math.min(Math.abs(point[1] - (points[index - 1] ?? point)[1]), this.height),
        0,
      );
      // Dashes only blur a jagged line, and wide ones are slow to draw.
      const jagged = length > 5 * this.width;
      Object.assign(pen, {
        strokeStyle: color,
        lineWidth: (jagged ? 1 : 1.7) * boldness(),
        lineJoin: "bevel",
      });
      pen.setLineDash(jagged ? [] : dash.map((part) => part * boldness()));
      pen.beginPath();
      for (const point of points) pen.lineTo(...point);
      pen.stroke();
    }
    pen.setLineDash([]);
    const inBox = (/** @type {Pair} */ [x, y]) =>
      /** @type {Pair} */ ([x, clamp(y, -9, this.height + 9)]);
    const named = lines.map(({ label, color }, at) => ({
      text: label,
      color,
      strokes: traced[at].map((to, index, all) => ({
        from: inBox(all[index - 1] ?? to),
        to: inBox(to),
      })),
    }));
    this.labels.place([...named, ...notes], this.width, this.height, [], fontSize());
  }

  /** Dims what is yet to come. @param {number} share of the x axis that has passed */
  reveal(share) {
    this.future.style.transform = `translateX(${(share * 100).toFixed(2)}%)`;
  }
}
