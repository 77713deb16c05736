import { appearance } from "../core/appearance.js";
import { el, fill, setText } from "../core/dom.js";
import { entered } from "../core/entered.js";
import { badge, colorOf, fontSize } from "../core/ink.js";
import { ownKey, SURFACE, statedValue } from "../core/keys.js";
import { Labels } from "../core/labels.js";
import { brief, lossText } from "../core/numbers.js";
import { pictureInUse, pictureIsTrue } from "../core/picture.js";
import { stepOf } from "../core/player.js";
import { ensemble, inspection } from "../core/results.js";
import { changeDetector } from "../core/signal.js";
import { isCurrent, offered, race } from "../core/state.js";
import { drawArrows } from "./arrows.js";
import { Frame } from "./frame.js";
import { listen } from "./gestures.js";
import { Ground } from "./ground.js";
import { axisMarks, pointMarks } from "./marks.js";
import { Trails } from "./trails.js";

/** A mark that lines keep clear of, perhaps with a word beside it. @param {Pair} place @param {string} [text] */
const spot = (place, text) => ({ strokes: [{ from: place, to: place }], text });

/** @param {Run} a @param {Run} b */
const looksAlike = (a, b) =>
  String([a.id, a.label, a.outcome, a.x.length]) ===
    String([b.id, b.label, b.outcome, b.x.length]) &&
  a.x.every((x, step) => x === b.x[step] && a.y[step] === b.y[step]);

/** One view of the surface: the ground is drawn once, and the paths move above it. */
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
  ground = new Ground();
  labels = new Labels();
  marks = el("div", { className: "marks", "aria-hidden": true });
  basins = el("canvas", { className: "basins", hidden: true });
  arrows = el("canvas", { className: "arrows", hidden: true });
  handle = el("button", {
    type: "button",
    className: "handle",
    title: "Drag the start",
    "aria-label": "Start. Arrow keys move it; with Shift they pan.",
  });
  area = el(
    "div",
    { className: "area" },
    this.ground.element,
    this.basins,
    this.marks,
    this.trails.canvas,
    this.labels.element,
    this.arrows,
    this.trails.heads,
    this.handle,
  );
  readout = el("span", { className: "readout" });
  caption = el("figcaption");
  element = el("figure", { className: "panel" }, this.caption, this.area);
  /** @type {Domain | null} */
  #basinDomain = null;
  /** @type {{points: ReturnType<typeof pointMarks>, strips: import("../core/labels.js").Box[]}} */
  #marked = { points: [], strips: [] };
  /** @type {unknown[]} */
  #look = [];
  #renamed = changeDetector();
  #remarked = changeDetector();

  /** @param {boolean} isFirst only the first panel says what its marks are */
  constructor(isFirst) {
    this.isFirst = isFirst;
    this.handle.disabled = !offered.has("start");
    this.area.classList.toggle("settable", offered.has("start"));
    listen(this.area, this.handle, () => this.frame);
  }

  /** @param {Frame} frame @param {Run[]} runs */
  show(frame, runs) {
    const look = [JSON.stringify(frame), ensemble.current, appearance.value, race.value?.byData];
    const isSame =
      !race.value?.byData &&
      look.every((part, at) => part === this.#look[at]) &&
      runs.length === this.runs.length &&
      runs.every((run, at) => looksAlike(run, this.runs[at]));
    [this.frame, this.runs, this.#look] = [frame, runs, look];
    const [{ id, index, label, uses_rate, rate: scheduled }] = runs;
    const rate = `${scheduled ? "base " : ""}rate ${brief(race.value?.scenario.optimizers[index].lr, 5)}`;
    if (this.#renamed(id, label, rate, uses_rate, runs.length)) {
      const isSaid = !uses_rate || /\brate [\d.]/.test(label);
      const setting = !isSaid && el("span", { className: "rate" }, rate);
      fill(this.caption, ...(runs.length > 1 ? [] : [badge(id, label), setting, this.readout]));
    }
    // A slider usually moves one run, and the other panels are spared.
    if (isSame) this.trails.advance();
    else
      this.trails.show(runs, frame.projection, frame.width, frame.height, (pen) =>
        this.#endPoints(pen),
      );
    if (this.#basinDomain) this.basins.style.transform = frame.transformFor(this.#basinDomain);
    this.showGround();
    this.placeHandle();
    this.annotate();
  }

  showGround() {
    const [{ frame }, picture, shown] = [this, pictureInUse(), race.value];
    if (!shown) return;
    this.ground.show(picture, frame);
    this.ground.element.classList.toggle("stale", !pictureIsTrue());
    const found = picture?.critical_points ?? [];
    if (this.#remarked(frame, found, shown.weights, fontSize())) {
      const [{ elements, strips }, points] = [
        axisMarks(frame, shown.weights),
        pointMarks(frame, found),
      ];
      this.#marked = { points, strips };
      fill(this.marks, ...elements, ...points.map(({ element }) => element));
    }
    const notes = this.#marked.points.map(({ kind, place }, at, all) =>
      spot(
        place,
        this.isFirst && all.findIndex((each) => each.kind === kind) === at ? kind : undefined,
      ),
    );
    const hint = this.isFirst ? (offered.has("start") ? "start: drag me" : "start") : undefined;
    const [x, y] = frame.pixelOf(...shown.scenario.start);
    const radius = 0.6 * fontSize();
    const ring = { left: x - radius, top: y - radius, width: 2 * radius, height: 2 * radius };
    const lines = [...this.trails.labelled(this.runs.length > 1), spot([x, y], hint), ...notes];
    // On a projector the caption lies on the plot.
    const caption = { left: 0, top: 0, width: frame.width, height: 2 * fontSize() };
    const isCovered = appearance.value.projector && this.runs.length === 1;
    const reserved = [...this.#marked.strips, ring, ...(isCovered ? [caption] : [])];
    if (this.isFirst) this.labels.place(lines, frame.width, frame.height, reserved);
  }

  /** @param {CanvasRenderingContext2D} pen */
  #endPoints(pen) {
    for (const { index, id, x } of this.runs) {
      const spread = ensemble.current?.runs[index];
      // Against epochs, a run stops short of where its seeds end.
      if (!spread || (race.value?.byData && x.length <= race.value.scenario.steps)) continue;
      pen.fillStyle = `${colorOf(id)}88`;
      for (const [at, across] of spread.final_x.entries()) {
        const place = this.frame.pixelOf(across ?? Number.NaN, spread.final_y[at] ?? Number.NaN);
        if (!this.frame.holds(place)) continue;
        pen.beginPath();
        pen.arc(...place, 3, 0, 7);
        pen.fill();
      }
    }
  }

  /** Under the pointer while its race is awaited, and otherwise where the paths begin. */
  placeHandle() {
    const wanted = statedValue(entered.value, ownKey(entered.value, SURFACE, "start"));
    const start =
      !isCurrent() && wanted?.every(Number.isFinite) ? wanted : race.value?.scenario.start;
    if (!start) return;
    const [x, y] = this.frame.pixelOf(start[0], start[1]);
    this.handle.hidden = !this.frame.holds([x, y]) && document.activeElement !== this.handle;
    this.handle.style.transform = `translate(${x}px, ${y}px)`;
  }

  /** @param {{image: ImageData, domain: Domain} | null} map */
  showBasins(map) {
    this.basins.hidden = !map;
    if (!map) return;
    Object.assign(this.basins, { width: map.image.width, height: map.image.height });
    this.basins.getContext("2d")?.putImageData(map.image, 0, 0);
    this.#basinDomain = map.domain;
    this.basins.style.transform = this.frame.transformFor(map.domain);
  }

  /** The readout and the inspector's arrows, for the clock's step. */
  annotate() {
    const [first] = this.runs;
    if (!first || !race.value) return;
    setText(this.readout, `loss ${lossText(race.value, first.loss[Math.floor(stepOf(first))])}`);
    const inspected = inspection.current;
    const run = this.runs.find(({ id }) => id === inspected?.id);
    this.arrows.hidden = !run;
    this.labels.element.classList.toggle("faint", Boolean(run));
    if (run && inspected)
      drawArrows(
        this.arrows,
        this.frame,
        inspected,
        Math.min(Math.floor(stepOf(run)), inspected.x.length - 2),
      );
  }

  remove() {
    this.ground.remove();
    this.element.remove();
  }
}
