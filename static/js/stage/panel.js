import { appearance } from "../core/appearance.js";
import { style } from "../core/catalog.js";
import { el, fill, setText } from "../core/dom.js";
import { badge, baseLayout, colorOf, groundScale, ink, PLOT_CONFIG } from "../core/ink.js";
import { brief } from "../core/numbers.js";
import { stepOf } from "../core/player.js";
import { changeDetector } from "../core/signal.js";
import { ensemble, inspection, offered, race, scenario } from "../core/state.js";
import { drawArrows } from "./arrows.js";
import { Frame } from "./frame.js";
import { listen } from "./gestures.js";
import { Trails } from "./trails.js";

/** @param {Picture} picture */
function groundTraces({ x, y, levels, critical_points: points }) {
  const crowded = points.length > 30;
  const marked = points.filter(({ kind }) => !crowded || kind === "minimum");
  return [
    {
      type: "contour",
      x,
      y,
      z: levels,
      zmin: 0,
      zmax: 1,
      colorscale: groundScale(),
      contours: { start: 0.5 / style.levels, end: 1, size: 1 / style.levels },
      line: { width: 0.7, color: ink().contour, smoothing: 0.85 },
      showscale: false,
    },
    {
      type: "scatter",
      mode: "markers",
      x: marked.map((point) => point.x),
      y: marked.map((point) => point.y),
      marker: {
        symbol: marked.map(({ kind }) => style.critical_points[kind]),
        size: crowded ? 5 : 9,
        color: ink().soft,
        line: { width: crowded ? 0 : 1.3, color: ink().soft },
      },
    },
  ];
}

/** Each weight's name at the far end of its axis, clear of the ticks. @param {Picture} picture */
function axisNames({ weights }) {
  const places = [
    { x: 1, y: 0, xanchor: "right", yanchor: "bottom", xshift: -4, yshift: 16 },
    { x: 0, y: 1, xanchor: "left", yanchor: "top", xshift: 30, yshift: -2 },
  ];
  return places.map((place, axis) => ({
    ...place,
    text: weights[axis],
    xref: "paper",
    yref: "paper",
    showarrow: false,
    font: { color: ink().text, size: 13 },
  }));
}

/** One view of the surface: Plotly draws the ground once, and the paths move above it. */
export class Panel {
  frame = new Frame(
    [
      [0, 1],
      [0, 1],
    ],
    1,
    1,
  );
  /** @type {Run[]} */
  runs = [];
  trails = new Trails();
  ground = el("div", { className: "ground", "aria-hidden": true });
  basins = el("canvas", { className: "basins", hidden: true });
  arrows = el("canvas", { hidden: true });
  handle = el("button", {
    type: "button",
    className: "handle",
    title: "Drag the start",
    "aria-label": "Start. Arrow keys move it; with Shift they pan.",
  });
  area = el(
    "div",
    { className: "area" },
    this.ground,
    this.basins,
    this.trails.canvas,
    this.arrows,
    this.trails.heads,
    this.handle,
  );
  names = el("span", { className: "names" });
  readout = el("span", { className: "readout" });
  element = el(
    "figure",
    { className: "panel" },
    el("figcaption", {}, this.names, this.readout),
    this.area,
  );
  /** @type {{picture: Picture, look: unknown, size: string} | null} */
  #drawn = null;
  /** @type {Domain | null} */
  #basinDomain = null;
  #renamed = changeDetector();

  constructor() {
    this.handle.disabled = !offered.has("start");
    this.area.classList.toggle("settable", offered.has("start"));
    listen(this.area, this.handle, () => this.frame);
  }

  /** @param {Frame} frame @param {Run[]} runs */
  show(frame, runs) {
    [this.frame, this.runs] = [frame, runs];
    const rates = runs.map(({ index }) => race.value?.scenario.optimizers[index].lr);
    if (
      this.#renamed(
        runs.map(({ index, label }) => [index, label]),
        rates,
      )
    ) {
      const rate =
        runs.length === 1 &&
        !runs[0].label.includes("rate") &&
        el("span", { className: "rate" }, `rate ${brief(rates[0], 5)}`);
      fill(this.names, ...runs.map((run) => badge(run.index, run.label)), rate);
    }
    this.trails.show(
      runs,
      (run, step) => frame.pixelOf(run.x[step], run.y[step]),
      frame.width,
      frame.height,
      (pen) => this.#endPoints(pen),
    );
    this.#register();
    this.placeHandle();
    this.annotate();
  }

  /** @param {CanvasRenderingContext2D} pen */
  #endPoints(pen) {
    for (const { index } of this.runs) {
      const spread = ensemble.value?.runs[index];
      pen.fillStyle = `${colorOf(index)}88`;
      for (const [at, x] of spread?.final_x.entries() ?? []) {
        pen.beginPath();
        pen.arc(...this.frame.pixelOf(x, spread?.final_y[at] ?? 0), 3, 0, 7);
        pen.fill();
      }
    }
  }

  /** Until a new picture arrives, the old one is moved and stretched to stay under the paths. */
  #register() {
    if (this.#drawn)
      this.ground.style.transform = this.frame.transformFor(this.#drawn.picture.domain);
    if (this.#basinDomain) this.basins.style.transform = this.frame.transformFor(this.#basinDomain);
  }

  placeHandle() {
    if (!scenario.value.start) return;
    const [x, y] = this.frame.pixelOf(...scenario.value.start);
    this.handle.style.transform = `translate(${x}px, ${y}px)`;
  }

  /** @param {Picture} picture */
  async drawGround(picture) {
    const { width, height } = this.frame;
    const size = `${width} ${height}`;
    if (
      this.#drawn?.picture === picture &&
      this.#drawn.look === appearance.value &&
      this.#drawn.size === size
    )
      return;
    this.#drawn = { picture, look: appearance.value, size };
    const axis = (/** @type {Pair} */ range, /** @type {number} */ pixels) => ({
      range: [...range],
      showgrid: false,
      zeroline: false,
      tickfont: { color: ink().soft },
      ticklabelposition: "inside",
      ticklabeloverflow: "allow",
      nticks: Math.max(5, Math.round(pixels / 60)),
    });
    const layout = {
      ...baseLayout(),
      width,
      height,
      margin: { l: 0, r: 0, t: 0, b: 0 },
      xaxis: axis(picture.domain[0], width),
      yaxis: axis(picture.domain[1], height),
      annotations: axisNames(picture),
    };
    this.#register();
    await Plotly.react(this.ground, groundTraces(picture), layout, {
      ...PLOT_CONFIG,
      staticPlot: true,
    });
  }

  /** @param {{image: ImageData, domain: Domain} | null} map */
  showBasins(map) {
    this.basins.hidden = !map;
    if (!map) return;
    Object.assign(this.basins, { width: map.image.width, height: map.image.height });
    this.basins.getContext("2d")?.putImageData(map.image, 0, 0);
    this.#basinDomain = map.domain;
    this.#register();
  }

  /** The readout and the inspector's arrows, for the clock's step. */
  annotate() {
    const [first, second] = this.runs;
    setText(
      this.readout,
      first && !second
        ? `loss ${brief(first.excess[Math.floor(stepOf(first))] + (race.value?.floor ?? 0))}`
        : "",
    );
    const inspected = inspection.value;
    const run = this.runs.find(({ index }) => index === inspected?.index);
    this.arrows.hidden = !run;
    if (run && inspected)
      drawArrows(
        this.arrows,
        this.frame,
        inspected,
        Math.min(Math.floor(stepOf(run)), inspected.x.length - 2),
      );
  }

  remove() {
    Plotly.purge(this.ground);
    this.element.remove();
  }
}
