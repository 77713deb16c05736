import { appearance } from "../core/appearance.js";
import { style } from "../core/catalog.js";
import { el } from "../core/dom.js";
import { baseLayout, groundScale, ink, PLOT_CONFIG } from "../core/ink.js";
import { rowsOf } from "../core/picture.js";
import { recorded } from "../core/server.js";
import { sketchOf } from "./sketch.js";

/** @typedef {import("./frame.js").Frame} Frame */

const HURRIED_MS = 150;

/** @param {Picture} picture */
const contoursOf = (picture) => ({
  type: "contour",
  x: picture.x,
  y: picture.y,
  z: rowsOf(picture),
  zmin: 0,
  zmax: 1,
  colorscale: groundScale(),
  contours: { start: 0.5 / style.levels, end: 1, size: 1 / style.levels },
  line: { width: 0.8, color: ink().contour, smoothing: 0.85 },
  showscale: false,
});

/**
 * The surface under the paths. A sketch is there at once, and Plotly's contours take its place when
 * Plotly has arrived and the picture is still.
 */
export class Ground {
  sketch = el("canvas", { className: "sketch" });
  contours = el("div", { className: "ground" });
  element = el("div", { className: "backdrop", "aria-hidden": true }, this.sketch, this.contours);
  /** @type {{picture: Picture, look: unknown, width: number, height: number} | null} */
  #shown = null;
  /** @type {unknown} */
  #refined = null;
  #sketchedAt = 0;

  /** @param {Picture | null} picture @param {Frame} frame */
  show(picture, frame) {
    this.element.hidden = !picture;
    if (!picture) return;
    // Until a new picture arrives, the old one is moved and stretched to stay under the paths.
    this.element.style.transform = frame.transformFor(picture.domain);
    const wanted = { picture, look: appearance.value, width: frame.width, height: frame.height };
    const before = Object.values(this.#shown ?? {});
    if (Object.values(wanted).every((part, at) => part === before[at])) return;
    this.#shown = wanted;
    // Under a moving slider a coarser sketch keeps up, and Plotly follows when it stops.
    const isHurried = this.#refined && performance.now() - this.#sketchedAt < HURRIED_MS;
    this.#sketchedAt = performance.now();
    // In a replay the sketch may be all there is, so it has the screen's own pixels.
    const ratio = isHurried ? 0.5 : recorded.answer ? Math.min(devicePixelRatio, 2) : 1;
    const [width, height] = [frame.width, frame.height].map((side) => Math.floor(side * ratio));
    const image = sketchOf(picture, width, height);
    Object.assign(this.sketch, { width: image.width, height: image.height });
    this.sketch.getContext("2d")?.putImageData(image, 0, 0);
    this.element.classList.remove("refined");
  }

  async refine() {
    const shown = this.#shown;
    if (!shown || shown === this.#refined || this.element.hidden) return;
    this.#refined = shown;
    const { picture, width, height } = shown;
    const [xaxis, yaxis] = picture.domain.map((range) => ({ range: [...range], visible: false }));
    const margin = { l: 0, r: 0, t: 0, b: 0 };
    await Plotly.react(
      this.contours,
      [contoursOf(picture)],
      { ...baseLayout(), width, height, margin, xaxis, yaxis },
      { ...PLOT_CONFIG, staticPlot: true },
    );
    this.element.classList.toggle("refined", shown === this.#shown);
  }

  remove() {
    if (this.#refined) Plotly.purge(this.contours);
  }
}
