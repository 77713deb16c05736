import { el, patch } from "./dom.js";
import { fontFamily, fontSize } from "./ink.js";

/** @typedef {{from: Pair, to: Pair}} Stroke */
/** @typedef {{left: number, top: number, width: number, height: number}} Box */
/**
 * @typedef {object} Labelled a line or a point, in pixels
 * @property {Stroke[]} strokes
 * @property {string} [text] without one, it is only something to keep clear of
 * @property {string} [color] without one, it is a note, which is left out where there is no room
 */

const CELL = 6;
const MOST_ANCHORS = 36;
const LONGEST_TEXT = 26;
/** What a place costs: for each cell of a line that it covers, and for being beside other lines too. */
const [COVERING, UNCLEAR] = [1, 6];
const SIDES = [
  [0, -1],
  [0, 1],
  [1, 0],
  [-1, 0],
  [1, -1],
  [-1, -1],
  [1, 1],
  [-1, 1],
];
const measurer = /** @type {CanvasRenderingContext2D} */ (el("canvas").getContext("2d"));

/** Which lines pass through each cell of a coarse grid, one bit for each. */
class Occupancy {
  /** @param {Labelled[]} lines @param {number} width @param {number} height */
  constructor(lines, width, height) {
    this.columns = Math.ceil(Math.max(width, 0) / CELL);
    this.rows = Math.ceil(Math.max(height, 0) / CELL);
    this.cells = new Uint32Array(this.columns * this.rows);
    /** The cells of each line, in the order that it enters them. */
    this.visited = lines.map(({ strokes }, at) => this.#trace(strokes, 1 << (at % 32)));
  }

  /** @param {Stroke[]} strokes @param {number} bit */
  #trace(strokes, bit) {
    /** @type {Pair[]} */
    const visited = [];
    for (const { from, to } of strokes) {
      const [across, down] = [to[0] - from[0], to[1] - from[1]];
      const count =
        Math.min(Math.ceil(Math.max(Math.abs(across), Math.abs(down)) / CELL), 2000) || 1;
      for (let part = 0; part <= count; part++) {
        const x = from[0] + (across * part) / count;
        const y = from[1] + (down * part) / count;
        const column = Math.floor(x / CELL);
        const cell = Math.floor(y / CELL) * this.columns + column;
        if (column < 0 || column >= this.columns || (this.cells[cell] ?? bit) & bit) continue;
        this.cells[cell] |= bit;
        visited.push([x, y]);
      }
    }
    return visited;
  }

  /** How many cells within `margin` of a box hold any of the lines in `bits`. @param {Box} box @param {number} margin @param {number} bits */
  count({ left, top, width, height }, margin, bits) {
    const cellOf = (/** @type {number} */ pixel, /** @type {number} */ count) =>
      Math.max(0, Math.min(Math.floor(pixel / CELL), count - 1));
    const [first, last] = [left - margin, left + width + margin].map((x) =>
      cellOf(x, this.columns),
    );
    const bottom = cellOf(top + height + margin, this.rows);
    let found = 0;
    for (let row = cellOf(top - margin, this.rows); row <= bottom; row++)
      for (let column = first; column <= last; column++)
        if (this.cells[row * this.columns + column] & bits) found++;
    return found;
  }
}

/** @param {Box} a @param {Box} b */
const overlap = (a, b) =>
  a.left < b.left + b.width + 3 &&
  b.left < a.left + a.width + 3 &&
  a.top < b.top + b.height &&
  b.top < a.top + a.height;

/** @param {string} text */
const shortened = (text) =>
  [...text].length > LONGEST_TEXT ? `${[...text].slice(0, LONGEST_TEXT - 1).join("")}…` : text;

/** Names beside their lines: where a line runs alone, and never on each other or over an edge. */
export class Labels {
  element = el("div", { className: "labels" });
  /** Where each stood last, which it is slow to leave. @type {Map<string, Box>} */
  #before = new Map();

  /** @param {Labelled[]} lines @param {number} width @param {number} height @param {Box[]} reserved */
  place(lines, width, height, reserved = [], size = fontSize() + 1) {
    const grid = new Occupancy(lines, width, height);
    const [taken, before] = [[...reserved], this.#before];
    this.#before = new Map();
    const tags = lines.flatMap(({ text, color }, at) => {
      if (!text) return [];
      const font = `${color ? "600" : "italic"} ${color ? size : size - 1}px ${fontFamily()}`;
      measurer.font = font;
      const shape = { width: measurer.measureText(shortened(text)).width + 2, height: size + 3 };
      const last = before.get(`${color} ${text}`);
      const anchors = grid.visited[at];
      const stride = Math.ceil(anchors.length / MOST_ANCHORS);
      let best = { cost: color ? Infinity : 3 * COVERING, box: /** @type {Box | null} */ (null) };
      for (let index = stride >> 1; index < anchors.length; index += stride) {
        const [x, y] = anchors[index];
        const shared =
          color &&
          grid.count({ left: x, top: y, width: 0, height: 0 }, 2 * CELL, ~(1 << (at % 32)));
        for (const [across, down] of SIDES) {
          const gap = anchors.length < 4 ? size : 6;
          const left = x + across * (gap + shape.width / 2) - shape.width / 2;
          const top = y + down * (gap + shape.height / 2) - shape.height / 2;
          const box = { left, top, ...shape };
          if (left < 1 || top < 1 || left + shape.width > width || top + shape.height > height)
            continue;
          let cost = shared ? UNCLEAR + shared / 3 : 0;
          if (last) cost += Math.min(Math.hypot(left - last.left, top - last.top) / 40, 2);
          else cost += Math.abs(index / anchors.length - 0.4);
          if (cost >= best.cost || taken.some((other) => overlap(box, other))) continue;
          cost += COVERING * grid.count(box, -1, -1);
          if (color) cost += grid.count(box, CELL, ~(1 << (at % 32))) / 3;
          if (cost < best.cost) best = { cost, box };
        }
      }
      if (!best.box) return [];
      taken.push(best.box);
      this.#before.set(`${color} ${text}`, best.box);
      const tag = el("span", { className: color ? "tag" : "note" }, shortened(text));
      const { left, top } = best.box;
      Object.assign(tag.style, {
        font,
        color,
        left: `${left}px`,
        top: `${top}px`,
        lineHeight: `${shape.height}px`,
      });
      return [tag];
    });
    patch(this.element, tags);
  }
}
