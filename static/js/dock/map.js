import { group, numberField, together } from "../controls/fields.js";
import { adoptChange } from "../core/adopt.js";
import { Answer } from "../core/answer.js";
import { byId, el, labelled, menu } from "../core/dom.js";
import { rounded } from "../core/numbers.js";
import { restartWithNextRace } from "../core/player.js";
import { ask } from "../core/server.js";
import { changeDetector, follow } from "../core/signal.js";
import { focused, isCurrent, look, race, soloAsShown, view, weightName } from "../core/state.js";
import { plot } from "./described.js";
import { focusPicker, showProgress, whileOpen } from "./dock.js";

const options = () => race.value?.runs[focused()].sweepable ?? [];
const oversOf = (/** @type {MapAxis[]} */ axes) => axes.map(({ over }) => over);

/** Those of the view, unless the followed run has no such settings. */
function chosenAxes() {
  const axes = view.value.mapAxes;
  return axes?.every(({ over }) => oversOf(options()).includes(over))
    ? axes
    : options().slice(0, 2);
}

/** The object and key that hold a swept setting. @param {Scenario} within @param {string} over @returns {[Loose, string | number]} */
function holder(within, over) {
  const [head, tail] = over.split(".");
  const spec = within.optimizers[focused()];
  return head === "start"
    ? [within.start, "xy".indexOf(tail)]
    : head === "params"
      ? [spec.params, tail]
      : [spec, "lr"];
}

/** @param {string} over */
function titleOf(over) {
  const [head, tail] = over.split(".");
  return head === "start" ? `start ${weightName("xy".indexOf(tail))}` : (tail ?? "rate");
}

/** A coarse map at once, then a sharp one. @type {Answer<Scenario & {axes: MapAxis[]}, Described>} */
const map = new Answer(async function* (request, signal) {
  for (const count of race.value?.rows ? [16, 40] : [32, 128]) {
    const axes = request.axes.map((axis) => ({ ...axis, count, rounded: true }));
    yield await ask("page/map", { ...request, axes }, { signal, slow: true });
  }
});

/** The map holds every value of its two settings, so it does not depend on the present ones. @param {Race} shown */
function requestFor(shown) {
  const axes = chosenAxes();
  const blind = structuredClone(shown.scenario);
  for (const { over, from } of axes) {
    const [owner, key] = holder(blind, over);
    owner[key] = from;
  }
  // The start that is sent must lie where the surface is defined, which an axis's end may not.
  const start = axes.every(({ over }) => over.startsWith("start"))
    ? undefined
    : shown.scenario.start;
  return {
    ...soloAsShown({ ...shown, scenario: blind }, focused()),
    start,
    axes,
    field: view.value.mapField,
  };
}

/** @param {Race} shown @param {Described} chart */
function draw(shown, chart) {
  const overs = oversOf(chosenAxes());
  const [x, y] = overs
    .map((over) => holder(shown.scenario, over))
    .map(([owner, key]) => [owner[key]]);
  const marks = chart.marks.map((mark) => (mark.kind === "dots" ? { ...mark, x, y } : mark));
  plot(byId("heat"), { ...chart, marks }, ({ pointNumber: [row, column] }) => {
    if (map.isPending || !isCurrent()) return;
    adoptChange((draft) => {
      for (const [at, value] of [marks[0].x[column], marks[0].y[row]].entries()) {
        const [owner, key] = holder(draft, overs[at]);
        owner[key] = value;
      }
    });
    restartWithNextRace();
  });
}

/** @param {number} at */
function axisControls(at) {
  const set = (/** @type {Partial<MapAxis>} */ changes) =>
    look({
      mapAxes: chosenAxes().map((axis, index) => (index === at ? { ...axis, ...changes } : axis)),
    });
  const name = at ? "up" : "across";
  const others = oversOf(options()).filter((over) => over !== chosenAxes()[1 - at].over);
  const picker = menu(
    `Setting ${name}`,
    others.map((over) => [over, titleOf(over)]),
    chosenAxes()[at].over,
    (over) => set(options().find((each) => each.over === over) ?? {}),
  );
  const ends = /** @type {const} */ (["from", "to"]).map((end) =>
    numberField(end, {
      get: () => rounded(chosenAxes()[at][end], 12),
      set: (value) => set({ [end]: value }),
    }),
  );
  return together(() => [labelled(name, picker), ...ends], el("div", { className: "row" }));
}

/** Another rule or surface starts from its own axes, unless a link has brought some with it. */
function keepAxesFitting() {
  const otherOptions = changeDetector();
  let before = view.value.mapAxes;
  follow([race, view], () => {
    if (!isCurrent()) return;
    const areOld = before && before === view.value.mapAxes;
    before = view.value.mapAxes;
    if (otherOptions(oversOf(options()), race.value?.home, race.value?.loss_unit) && areOld)
      look({ mapAxes: null });
  });
}

export function mountMap() {
  const fields = /** @type {[string, string][]} */ ([
    ["settled_at", "steps to settle"],
    ["final_loss", "final loss"],
  ]);
  const colour = menu("Colour by", fields, "settled_at", (mapField) => look({ mapField }));
  const controls = [
    focusPicker(),
    group(
      () => [oversOf(options()), oversOf(chosenAxes()), race.value?.weights],
      () => [axisControls(0), axisControls(1)],
    ),
  ];
  byId("map-controls").prepend(
    ...controls.map((control) => control.element),
    labelled("colour", colour),
  );
  keepAxesFitting();
  showProgress("map", map);
  whileOpen(
    "map",
    (shown) => {
      // The usual range of rates follows a run's other settings, and the map must keep still.
      if (isCurrent() && view.value.mapAxes !== chosenAxes())
        return look({ mapAxes: chosenAxes() });
      colour.value = view.value.mapField;
      for (const control of controls) control.sync();
      map.want(requestFor(shown));
      if (map.current) draw(shown, map.current);
    },
    [map],
  );
}
