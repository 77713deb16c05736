import { keyAt } from "../controls/choice.js";
import { numberField } from "../controls/fields.js";
import { order } from "../controls/lineup.js";
import { catalog, entryOf } from "../core/catalog.js";
import { button, byId, cleared, el } from "../core/dom.js";
import { enter, entered } from "../core/entered.js";
import { colorOf, dashOf, ink } from "../core/ink.js";
import { runAt, SURFACE, statedValue, suitedKey } from "../core/keys.js";
import { evenly, extent, padded, rounded } from "../core/numbers.js";
import { picture, pictureIsTrue } from "../core/picture.js";
import { clock, stepOf } from "../core/player.js";
import { ask, latest, notice } from "../core/server.js";
import { changeDetector, Signal } from "../core/signal.js";
import { focused, isCurrent, offered, race } from "../core/state.js";
import { Chart } from "./chart.js";
import { focusPicker, isOpen, whileOpen } from "./dock.js";

const HIT_PIXELS = 6;
const MOST_HIGHLIGHTED = 2000;
/** @type {Record<string, (...args: number[]) => number>} */
const OPERATIONS = {
  "+": (a, b) => a + b,
  "*": (a, b) => a * b,
  tanh: Math.tanh,
  sigmoid: (a) => 1 / (1 + Math.exp(-a)),
};

/** @param {Tree} tree @param {Record<string, number>} names @returns {number} */
const predict = ([head, ...args], names) =>
  args.length ? OPERATIONS[head](...args.map((each) => predict(each, names))) : names[head];

const chart = new Chart("The rows of data, with each optimizer's current fit.");
const fits = el("canvas");
const shuffles = new Signal({
  rows: 0,
  seed: 0,
  first_epoch: 0,
  orders: /** @type {number[][]} */ ([]),
});
const wantsOtherShuffles = changeDetector();
const loadShuffles = latest(
  async (/** @type {{rows: number, seed: number, first_epoch: number}} */ request, signal) => {
    shuffles.set({ ...request, ...(await ask("api/v1/shuffles", request, { signal })) });
  },
);

const entry = () => entryOf(catalog.surfaces, race.value?.scenario.surface.name);
/** Those of the race on screen. */
const rows = () =>
  race.value?.scenario.surface.data ?? (pictureIsTrue() && picture.value?.reply.data);

/** @param {(data: Record<string, number[]>) => void} change */
function editRows(change) {
  const key = keyAt(SURFACE, "data");
  // A second click may come before the first one's race.
  const data = structuredClone(isCurrent() ? rows() : entered.value[key]);
  if (!data) return;
  change(data);
  if (!data.input.length) return notice.set("A data set needs at least one row.");
  // Other rows have other defaults, and one point must not seem to have changed the whole race.
  const keys = [keyAt(SURFACE, "start"), ...order().map((id) => `${runAt(id)}/lr`)];
  const kept = keys
    .filter((each) => statedValue(entered.value, each) === undefined)
    .map((each) => [suitedKey(entered.value, each), race.value?.values[each]]);
  enter({ ...Object.fromEntries(kept), [key]: data });
}

/** @param {number} input @param {number} target */
function addRow(input, target, rare = false) {
  const row = /** @type {Record<string, number>} */ ({
    input,
    target: entry()?.binary_target ? Number(target > 0.5) : target,
    rare: Number(rare),
  });
  editRows((data) => Object.entries(data).map(([name, column]) => column.push(row[name])));
}

/** @param {number} index */
const removeRow = (index) =>
  editRows((data) => Object.values(data).map((column) => column.splice(index, 1)));

/** @param {MouseEvent} event */
function onClick(event) {
  const data = entered.value[keyAt(SURFACE, "data")] ?? rows();
  if (!data || !offered.has()) return;
  const [input, target] = chart.valuesAt(event);
  const away = data.input.map((/** @type {number} */ x, /** @type {number} */ row) =>
    Math.hypot(
      chart.across(x) - chart.across(input),
      chart.down(data.target[row]) - chart.down(target),
    ),
  );
  const [nearest] = extent([away]);
  if (nearest < HIT_PIXELS) removeRow(away.indexOf(nearest));
  else addRow(rounded(input, 4), rounded(target, 4), event.shiftKey);
}

/** The rows that a run's next step uses, unless it uses all. @param {Race} shown @param {Run} run */
function batchOf({ rows: count, scenario: { seed } }, run) {
  if (run.batch_size >= count) return [];
  const step = Math.max(0, Math.min(Math.floor(stepOf(run)), run.x.length - 2));
  const epoch = Math.floor(step / run.steps_per_epoch);
  const held = shuffles.value;
  const shuffled =
    held.rows === count && held.seed === seed && held.orders[epoch - held.first_epoch];
  if (!shuffled && wantsOtherShuffles(count, seed, epoch))
    loadShuffles({ rows: count, seed, first_epoch: epoch });
  const begin = (step % run.steps_per_epoch) * run.batch_size;
  return shuffled ? shuffled.slice(begin, begin + Math.min(run.batch_size, MOST_HIGHLIGHTED)) : [];
}

/** @type {Domain} */
let ranges = [
  [0, 1],
  [0, 1],
];

function drawFits() {
  const [shown, data, tree] = [race.value, rows(), entry()?.prediction];
  if (!isOpen("data") || !shown?.rows || !data || !tree) return;
  const pen = cleared(fits, chart.width, chart.height);
  const batch = batchOf(shown, shown.runs[focused()]);
  fits.dataset.batch = String(batch.length);
  Object.assign(pen, { strokeStyle: colorOf(shown.runs[focused()].id), lineWidth: 2 });
  for (const row of batch) {
    pen.beginPath();
    pen.arc(chart.across(data.input[row]), chart.down(data.target[row]), 5, 0, 7);
    pen.stroke();
  }
  const inputs = evenly(ranges[0], 120);
  const lines = shown.runs.flatMap((run) => {
    const step = Math.floor(stepOf(run));
    return (data.rare ? [0, 1] : [0]).map((rare) => ({
      values: inputs.map((input) => predict(tree, { x: run.x[step], y: run.y[step], input, rare })),
      x: (/** @type {number} */ at) => inputs[at],
      color: colorOf(run.id) + (rare ? "88" : ""),
      dash: dashOf(run.id),
      label: rare ? "" : run.label,
    }));
  });
  chart.draw(pen, lines);
}

const otherDataSet = changeDetector();

/** @param {Race} shown */
function drawRows(shown) {
  const data = rows();
  byId("data-chart").classList.toggle("stale", !data);
  if (!data) return;
  const needed = [extent([data.input]), extent([data.target])];
  const outgrown = needed.some(
    ([low, high], axis) =>
      low < ranges[axis][0] ||
      high > ranges[axis][1] ||
      high - low < (ranges[axis][1] - ranges[axis][0]) / 4,
  );
  // The axes keep still while points are added and removed.
  if (otherDataSet(shown.scenario.surface.name) || outgrown)
    ranges = [padded(needed[0], 0.1), padded(needed[1], 0.15)];
  const pen = chart.frame("input", ranges[0], { title: "target", range: ranges[1], log: false });
  const size = data.input.length > 2000 ? 2 : 4;
  for (const [row, input] of data.input.entries()) {
    const side = data.rare?.[row] ? 7 : size;
    pen.fillStyle = data.rare?.[row] ? ink().text : `${ink().soft}88`;
    pen.beginPath();
    pen.roundRect(
      chart.across(input) - side / 2,
      chart.down(data.target[row]) - side / 2,
      side,
      side,
      data.rare?.[row] ? 0 : side,
    );
    pen.fill();
  }
  byId("row-count").textContent =
    `${data.input.length} rows.${shown.runs[focused()].batch_size < shown.rows ? " Rings mark the batch in use." : ""}${data.rare ? " Squares have the rare feature." : ""}`;
  drawFits();
}

export function mountData() {
  chart.future.replaceWith(fits);
  chart.box.onclick = onClick;
  byId("data-chart").append(chart.element);
  const typed = [0, 0];
  const boxes = ["input", "target"].map((name, at) =>
    numberField(name, { get: () => typed[at], set: (value) => typed.splice(at, 1, value) }),
  );
  const picker = focusPicker();
  const restore = () => enter({ [keyAt(SURFACE, "data")]: undefined });
  byId("data-controls").append(picker.element);
  if (offered.has()) {
    const actions = [
      button("Add", () => addRow(typed[0], typed[1])),
      button("Remove last", () => removeRow(-1)),
      button("Restore", restore),
    ];
    byId("data-controls").append(
      el("p", { className: "hint" }, "Click to add a point, or click one to remove it."),
      el("div", { className: "row" }, ...boxes.map((box) => box.element)),
      el("div", { className: "row" }, ...actions),
    );
  }
  whileOpen(
    "data",
    (shown) => {
      for (const control of [picker, ...boxes]) control.sync();
      drawRows(shown);
    },
    [picture],
  );
  clock.watch(drawFits);
  shuffles.watch(drawFits);
}
