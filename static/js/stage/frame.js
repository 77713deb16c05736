import { clamp } from "../core/numbers.js";
import { clip, wholeOf } from "./clip.js";

/** Pixels beyond the edge at which a segment is cut, so that its end is not seen. */
const MARGIN = 12;
/** Pixels beyond which a float's rounding would move a segment's crossing of the view. */
const FAR = 1e9;
const LARGEST = 1e300;

/** A replay keeps the view to what it has recorded. Null refuses a move. */
export const reach = {
  limit: /** @type {(wanted: Domain) => Domain | null} */ ((wanted) => wanted),
};

/** A rectangle of pixels that shows a part of the plane at equal scale on both axes. */
export class Frame {
  /** @param {Domain} wanted all of it is shown @param {number} width @param {number} height */
  constructor([[left, right], [bottom, top]], width, height) {
    this.width = width;
    this.height = height;
    this.scale = Math.min(width / (right - left), height / (top - bottom));
    /** @type {Pair} */
    this.centre = [(left + right) / 2, (bottom + top) / 2];
  }

  /** @returns {Domain} */
  get domain() {
    const [left, top] = this.pointAt(0, 0);
    const [right, bottom] = this.pointAt(this.width, this.height);
    return [
      [left, right],
      [bottom, top],
    ];
  }

  /** @param {number} x @param {number} y @returns {Pair} */
  pixelOf(x, y) {
    // Scaled down alike where they would overflow, so that a far point keeps its direction.
    const [across, down] = [x / 2 - this.centre[0] / 2, this.centre[1] / 2 - y / 2];
    const scale = Math.min(2 * this.scale, LARGEST / Math.max(Math.abs(across), Math.abs(down)));
    return [this.width / 2 + across * scale, this.height / 2 + down * scale];
  }

  /** @param {Pair} pixel */
  holds([x, y], margin = 0) {
    return x >= -margin && x <= this.width + margin && y >= -margin && y <= this.height + margin;
  }

  /** The part in view of the segment between two points, in pixels. @param {Pair} from @param {Pair} to @returns {Pair[] | null} */
  segment(from, to) {
    const ends = [this.pixelOf(...from), this.pixelOf(...to)];
    if (this.holds(ends[0], MARGIN) && this.holds(ends[1], MARGIN)) return ends;
    const half = [this.width, this.height].map((length) => (length / 2 + MARGIN) / this.scale);
    const isFar = !ends.every((end) => this.holds(end, FAR));
    // Far ends are clipped in whole numbers of a small part of a pixel, which lose no digits.
    const bits = isFar ? clamp(Math.ceil(Math.log2(this.scale)) + 8, 0, 900) : 0;
    /** @type {(value: number) => Loose} */
    const exact = isFar ? (value) => wholeOf(value, bits) : Number;
    const [a, b] = [from, to].map((end) =>
      end.map((value, axis) => exact(value) - exact(this.centre[axis])),
    );
    const scale = this.scale / 2 ** bits;
    return (
      clip(a, b, half.map(exact))?.map(([x, y]) => [
        this.width / 2 + Number(x) * scale,
        this.height / 2 - Number(y) * scale,
      ]) ?? null
    );
  }

  /** @returns {import("./trails.js").Projection} */
  get projection() {
    return {
      point: ({ x, y }, step) => this.pixelOf(x[step], y[step]),
      segment: ({ x, y }, from, to) => this.segment([x[from], y[from]], [x[to], y[to]]),
    };
  }

  /** @param {number} across @param {number} down @returns {Pair} */
  pointAt(across, down) {
    return [
      this.centre[0] + (across - this.width / 2) / this.scale,
      this.centre[1] - (down - this.height / 2) / this.scale,
    ];
  }

  /** The CSS transform that puts a picture of `drawn`, which fills the frame, in its place. @param {Domain} drawn */
  transformFor([[left, right], [bottom, top]]) {
    const [[x0, x1], [y0, y1]] = this.domain;
    const shift = `translate(${(left - x0) * this.scale}px, ${(y1 - top) * this.scale}px)`;
    return `${shift} scale(${(right - left) / (x1 - x0)}, ${(top - bottom) / (y1 - y0)})`;
  }

  /**
   * The domain after zooming about a pixel and then dragging, or this one if that goes too far.
   * @param {number} factor @param {Pair} about @param {Pair} drag @returns {Domain}
   */
  moved(factor, about = [this.width / 2, this.height / 2], drag = [0, 0]) {
    const pivot = this.pointAt(...about);
    const shift = [-drag[0] / this.scale, drag[1] / this.scale];
    const next = this.domain.map((range, axis) =>
      range.map((end) => pivot[axis] + (end - pivot[axis] + shift[axis]) / factor),
    );
    const sane = next.every(
      ([low, high]) =>
        high - low > 1e-5 * Math.max(Math.abs(low), 0.1) && Math.max(-low, high) < 1e12,
    );
    return (sane && reach.limit(/** @type {Domain} */ (next))) || this.domain;
  }
}
