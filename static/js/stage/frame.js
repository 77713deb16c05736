/** Far points are pulled in to this many pixels, along their direction, so that they can be drawn. */
const FAR = 5000;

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
    const [across, down] = [(x - this.centre[0]) * this.scale, (this.centre[1] - y) * this.scale];
    const shrink = Math.min(1, FAR / Math.max(Math.abs(across), Math.abs(down)));
    return [this.width / 2 + across * shrink, this.height / 2 + down * shrink];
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
    return sane ? /** @type {Domain} */ (next) : this.domain;
  }
}
