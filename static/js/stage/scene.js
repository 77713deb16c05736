import { appearance } from "../core/appearance.js";
import { style } from "../core/catalog.js";
import { el, fill, setText } from "../core/dom.js";
import { badge, baseLayout, groundScale, ink, PLOT_CONFIG, plainText } from "../core/ink.js";
import { rowsOf } from "../core/picture.js";
import { changeDetector } from "../core/signal.js";
import { look, race, view } from "../core/state.js";
import { ticksOf } from "../core/ticks.js";
import { boxOf, homeCamera } from "./camera.js";
import { Trails } from "./trails.js";

/** @type {boolean | undefined} */
let supported;

/** Plotly does not report a missing WebGL, so it is tried first. */
export function hasWebGL() {
  if (supported === undefined) {
    const context = el("canvas").getContext("webgl");
    context?.getExtension("WEBGL_lose_context")?.loseContext();
    supported = Boolean(context);
  }
  return supported;
}

/** @param {Race | null} shown */
const subjectOf = (shown) => shown?.scenario.surface.formula ?? shown?.scenario.surface.name ?? "";

/** A loss as a contour level, from 0 to 1. @param {Picture["relief"]} relief @param {number} loss */
const levelOf = ({ base, scale, top }, loss) => Math.log1p(Math.max(0, loss - base) / scale) / top;

/** @param {ArrayLike<number>} matrix column-major, 4 by 4 @param {number[]} vector */
const times = (matrix, vector) =>
  [0, 1, 2, 3].map((row) =>
    vector.reduce((sum, value, column) => sum + value * matrix[4 * column + row], 0),
  );

/**
 * The surface in 3-D. Plotly draws it once and owns the camera; the paths are projected with that
 * camera onto a canvas above, so playback never redraws the scene.
 */
export class Scene {
  plot = el("div", {
    className: "ground",
    role: "img",
    "aria-label": "The surface in three dimensions",
  });
  trails = new Trails();
  legend = el("figcaption", { className: "legend" });
  area = el(
    "div",
    {
      className: "area",
      tabIndex: 0,
      role: "group",
      "aria-label": "3-D view. Arrow keys turn it.",
    },
    this.plot,
    this.trails.canvas,
    this.trails.heads,
  );
  element = el("figure", { className: "scene" }, this.legend, this.area);
  /** @type {Picture | null} */
  #picture = null;
  #subject = "";
  /** @type {View["camera"]} */
  #home = null;
  #restyled = changeDetector();
  #renamed = changeDetector();
  #cameraMoved = changeDetector();
  #watching = 0;
  #listening = false;

  constructor() {
    this.area.onkeydown = (event) => this.#turn(event);
  }

  get camera() {
    return view.value.camera ?? this.#home;
  }

  get #live() {
    return /** @type {Loose} */ (this.plot)._fullLayout?.scene?._scene;
  }

  /** @param {KeyboardEvent} event */
  #turn(event) {
    const [spin, lift] =
      { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] }[event.key] ??
      [];
    if (spin === undefined || lift === undefined || !this.#live) return;
    event.preventDefault();
    const camera = this.#live.getCamera();
    const { x, y, z } = camera.eye;
    const [cos, sin] = [Math.cos(spin / 8), Math.sin(spin / 8)];
    look({
      camera: { ...camera, eye: { x: x * cos - y * sin, y: x * sin + y * cos, z: z + lift / 8 } },
    });
  }

  /** From a contour level, 0 to 1, to the height that it is drawn at. @param {number} level */
  #height(level) {
    const top = this.#picture?.relief.top ?? 1;
    return view.value.logHeight ? level : Math.expm1(level * top) / Math.expm1(top);
  }

  /** @param {Picture | null} picture */
  async draw(picture) {
    if (!picture) return;
    const size = { width: this.area.clientWidth, height: this.area.clientHeight };
    const restyled = this.#restyled(size, view.value.logHeight, appearance.value);
    this.#home = homeCamera(boxOf(picture.domain), size);
    const { camera } = this;
    if (picture !== this.#picture || restyled) {
      [this.#picture, this.#subject] = [picture, subjectOf(race.value)];
      await Plotly.react(
        this.plot,
        [this.#surface(picture)],
        {
          ...baseLayout(),
          ...size,
          margin: { l: 0, r: 0, t: 0, b: 0 },
          scene: this.#axes(picture, camera),
        },
        { ...PLOT_CONFIG, scrollZoom: false, plotGlPixelRatio: Math.min(devicePixelRatio, 2) },
      );
      this.#cameraMoved(camera);
    } else if (this.#cameraMoved(camera)) {
      await Plotly.relayout(this.plot, { "scene.camera": structuredClone(camera) });
    }
    if (!this.#listening) {
      this.#listening = true;
      /** @type {Loose} */ (this.plot).on("plotly_relayout", () => this.#remember());
    }
    this.project();
    this.#watch();
  }

  #remember() {
    const { eye, center, up } = this.#live.getCamera();
    const same = (/** @type {Loose} */ other) =>
      ["x", "y", "z"].every(
        (axis) =>
          Math.abs(other.eye[axis] - eye[axis]) + Math.abs(other.center[axis] - center[axis]) <
          1e-4,
      );
    if (same(this.camera)) return;
    this.#cameraMoved({ eye, center, up });
    look({ camera: { eye, center, up } });
  }

  /** @param {Picture} picture */
  #surface(picture) {
    const { x, y } = picture;
    const [levels, z] = [rowsOf(picture), rowsOf(picture, (level) => this.#height(level))];
    const rings = {
      show: true,
      start: 0.5 / style.levels,
      end: 1,
      size: 1 / style.levels,
      color: ink().contour,
      width: 1,
      highlight: false,
    };
    return {
      type: "surface",
      ...{
        x,
        y,
        z,
        surfacecolor: levels,
        cmin: -0.5,
        cmax: 0.9,
        colorscale: groundScale(),
        showscale: false,
        hoverinfo: "skip",
      },
      contours: { x: { highlight: false }, y: { highlight: false }, z: rings },
      lighting: {
        ambient: appearance.value.theme === "dark" ? 1 : 0.86,
        diffuse: 0.22,
        specular: 0.02,
      },
    };
  }

  /** @param {Picture} picture @param {Loose} camera */
  #axes({ domain, relief, weights }, camera) {
    const axis = (/** @type {string} */ text, /** @type {number[]} */ range) => ({
      title: { text: plainText(text) },
      range: [...range],
      gridcolor: ink().contour,
      showbackground: false,
      zeroline: false,
      showspikes: false,
      nticks: 6,
      tickangle: 0,
    });
    const lossAt = (/** @type {number} */ height) =>
      relief.base +
      relief.scale *
        (view.value.logHeight ? Math.expm1(height * relief.top) : height * Math.expm1(relief.top));
    // A round loss from each band of heights.
    const ticks = [0.15, 0.45, 0.8].flatMap((low) => {
      const [from, to] = [lossAt(low), lossAt(low + 0.2)];
      return ticksOf([from, to], (to - from) / 2.5).slice(0, 1);
    });
    return {
      xaxis: axis(weights[0], domain[0]),
      yaxis: axis(weights[1], domain[1]),
      zaxis: {
        ...axis("loss", [0, 1]),
        tickvals: ticks.map(({ value }) => this.#height(levelOf(relief, value))),
        ticktext: ticks.map(({ text }) => text),
      },
      aspectmode: "manual",
      aspectratio: boxOf(domain),
      camera: structuredClone(camera),
      dragmode: "turntable",
      hovermode: false,
    };
  }

  /** Draws the paths for the camera as it is now. */
  project() {
    const [live, picture, shown] = [this.#live, this.#picture, race.value];
    if (!shown) return;
    if (this.#renamed(shown.runs.map(({ id, label }) => [id, label]))) {
      const entries = shown.runs.map((run) =>
        el("span", {}, badge(run.id, run.label), el("small")),
      );
      fill(this.legend, ...entries);
    }
    // Paths are never drawn on another formula's surface.
    const isReady = live?.glplot && picture && this.#subject === subjectOf(shown);
    this.area.classList.toggle("waiting", !isReady);
    if (!isReady) return;
    const { model, view: eye, projection } = live.glplot.cameraParams;
    const columns = [0, 1, 2, 3].map((axis) =>
      times(
        projection,
        times(
          eye,
          times(
            model,
            [0, 1, 2, 3].map((at) => (at === axis ? (live.dataScale[axis] ?? 1) : 0)),
          ),
        ),
      ),
    );
    const { clientWidth: width, clientHeight: height } = this.area;
    const {
      domain: [[left, right], [bottom, top]],
      relief,
    } = picture;
    /** @type {import("./trails.js").Projection["point"]} */
    const point = (run, step) => {
      const [x, y] = [run.x[step], run.y[step]];
      if (x < left || x > right || y < bottom || y > top) return [Number.NaN, Number.NaN];
      const z = this.#height(levelOf(relief, run.loss[step]));
      const along = (/** @type {number} */ row) =>
        x * columns[0][row] + y * columns[1][row] + z * columns[2][row] + columns[3][row];
      return [(width * (1 + along(0) / along(3))) / 2, (height * (1 - along(1) / along(3))) / 2];
    };
    /** @type {import("./trails.js").Projection["segment"]} */
    const segment = (run, from, to) => {
      const ends = [point(run, from), point(run, to)];
      return ends.flat().some(Number.isNaN) ? null : ends;
    };
    this.trails.show(shown.runs, { point, segment }, width, height);
    this.advance();
  }

  /** The legend says where a head has gone. */
  advance() {
    this.trails.advance();
    for (const [at, head] of [...this.trails.heads.children].entries()) {
      const note = this.legend.children[at]?.lastElementChild;
      if (note) setText(note, /** @type {HTMLElement} */ (head).hidden ? "out of view" : "");
    }
  }

  /** The camera glides on after a drag with no event, so its matrices are watched. */
  #watch() {
    cancelAnimationFrame(this.#watching);
    const moved = changeDetector();
    const check = () => {
      if (!this.element.isConnected) return;
      const {
        model = [],
        view: eye = [],
        projection = [],
      } = this.#live?.glplot?.cameraParams ?? {};
      if (moved([...model, ...eye, ...projection].map((value) => Math.round(value * 1e4))))
        this.project();
      this.#watching = requestAnimationFrame(check);
    };
    check();
  }
}
