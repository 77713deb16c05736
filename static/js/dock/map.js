import { group, numberField, together } from "../controls/fields.js";
import { adoptChange } from "../core/adopt.js";
import { Answer } from "../core/answer.js";
import { catalog, entryOf } from "../core/catalog.js";
import { byId, el, labelled, menu } from "../core/dom.js";
import { axisOf, ink, plot } from "../core/ink.js";
import { brief, extent, rounded } from "../core/numbers.js";
import { restartWithNextRace } from "../core/player.js";
import { ask } from "../core/server.js";
import { changeDetector, Signal } from "../core/signal.js";
import { focused, isCurrent, race, soloAsShown, weightName } from "../core/state.js";
import { focusPicker, showProgress, whileOpen } from "./dock.js";

/** @typedef {{over: string, from: number, to: number, scale: string}} Axis */

const chosen = new Signal({ axes: /** @type {Axis[]} */ ([]), field: "settled_at" });

/** Every setting of the followed run that can be swept, with a range to start from. @param {Race} shown @returns {Axis[]} */
function sweepable({ scenario, runs, home }) {
  const spec = scenario.optimizers[focused()];
  const declared = entryOf(catalog.optimizers, spec.name)?.params ?? [];
  const numbers = Object.entries(spec.params).filter(([, value]) => typeof value === "number");
  const params = numbers.map(([name, value]) => {
    const known = declared.find((each) => each.name === name);
    const isMemory = known ? known.scale === "near_one" : Number(value) > 0.1 && Number(value) < 1;
    const [from, to] = isMemory ? [0, 0.99] : (known?.range ?? [0, 2 * Number(value) || 1]);
    return { over: `params.${name}`, from, to, scale: known?.scale === "log" ? "log" : "linear" };
  });
  const starts = home.map(([from, to], axis) => ({
    over: `start.${"xy"[axis]}`,
    from,
    to,
    scale: "linear",
  }));
  const usual = Math.round(Math.log10(runs[focused()].default_lr));
  const [from, to] = [-2, 2].map((decades) => Number(`1e${usual + decades}`));
  return [{ over: "lr", from, to, scale: "log" }, ...params, ...starts];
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

/** @param {string} over @param {string} rate what to call `lr` */
function titleOf(over, rate) {
  const [head, tail] = over.split(".");
  return head === "start" ? `start ${weightName("xy".indexOf(tail))}` : (tail ?? rate);
}

/** A coarse map at once, then a sharp one. @type {Answer<Scenario & {axes: Axis[]}, Loose>} */
const map = new Answer(async function* (request, signal) {
  for (const count of race.value?.rows ? [16, 40] : [32, 128]) {
    const axes = request.axes.map((axis) => ({ ...axis, count, rounded: true }));
    const fields = ["settled_at", "final_loss", "outcome"];
    yield await ask("api/v1/sweeps", { ...request, axes, fields }, { signal, slow: true });
  }
});

/** The map holds every value of its two settings, so it does not depend on the present ones. @param {Race} shown */
function requestFor(shown) {
  const { axes } = chosen.value;
  const blind = structuredClone(shown.scenario);
  for (const { over, from } of axes) {
    const [owner, key] = holder(blind, over);
    owner[key] = from;
  }
  // The start that is sent must lie where the surface is defined, which an axis's end may not.
  const start = axes.every(({ over }) => over.startsWith("start"))
    ? undefined
    : shown.scenario.start;
  return { ...soloAsShown({ ...shown, scenario: blind }, focused()), start, axes };
}

/** @param {Race} shown @param {Loose} reply */
async function draw(shown, reply) {
  const [across, up] = reply.axes;
  const { field } = chosen.value;
  /** @param {(value: Loose, outcome: string) => unknown} of @returns {Loose[][]} */
  const cells = (of) =>
    reply[field].map((/** @type {Series} */ row, /** @type {number} */ j) =>
      row.map((value, i) => of(value, reply.outcome[j][i])),
    );
  const failed = (/** @type {string} */ outcome) =>
    outcome === "diverged" || outcome === "undefined";
  const floor =
    shown.floor ?? extent(cells((value, outcome) => (failed(outcome) ? null : value)))[0];
  const z = cells((value, outcome) =>
    value === null || failed(outcome)
      ? null
      : Math.log10(
          field === "settled_at"
            ? Math.max(value, 1)
            : Math.max(value - floor, 1e-12 * shown.loss_unit),
        ),
  );
  const [low, high] = extent(z);
  const ticks = [0, 0.5, 1].map((share) => low + share * (high - low));
  const grid = { type: "heatmap", x: across.values, y: up.values };
  const text = cells(
    (value, outcome) =>
      `${outcome}, ${field === "settled_at" ? `settles: ${value ?? "never"}` : `loss ${brief(value)}`}`,
  );
  const [x, y] = reply.axes
    .map((/** @type {Axis} */ { over }) => holder(shown.scenario, over))
    .map((/** @type {Loose} */ [owner, key]) => [owner[key]]);
  const colorbar = {
    thickness: 10,
    outlinewidth: 0,
    tickvals: ticks,
    ticktext: ticks.map((tick) => brief(10 ** tick, 2)),
    title: { text: field === "settled_at" ? "steps" : "loss", side: "right" },
  };
  const unsettled = reply.final_loss.map((/** @type {Series} */ row, /** @type {number} */ j) =>
    row.map((loss, i) =>
      loss === null || failed(reply.outcome[j][i])
        ? null
        : Math.log10(Math.max(loss - (shown.floor ?? loss - 1), 1e-3 * shown.loss_unit)),
    ),
  );
  const traces = [
    {
      ...grid,
      z: unsettled,
      colorscale: [
        [0, ink().paper],
        [1, "#998f84"],
      ],
      showscale: false,
      hoverinfo: "skip",
    },
    { ...grid, z, colorscale: "Viridis", reversescale: true, colorbar, hoverinfo: "skip" },
    {
      ...grid,
      z: cells((_, outcome) => Number(failed(outcome))),
      zmin: 0,
      zmax: 1,
      colorscale: [
        [0, "rgba(0,0,0,0)"],
        [1, "#c9746b"],
      ],
      showscale: false,
      text,
      hovertemplate: "%{x:.3g}, %{y:.3g}<br>%{text}<extra></extra>",
    },
    {
      x,
      y,
      mode: "markers",
      hoverinfo: "skip",
      marker: { size: 11, color: ink().paper, line: { width: 2.5, color: ink().text } },
    },
  ];
  const axis = (/** @type {Axis} */ { over, scale, from, to }) =>
    axisOf(titleOf(over, "learning rate"), {
      type: scale,
      dtick: scale === "log" && to > 50 * from ? 1 : undefined,
      showgrid: false,
      range: scale === "log" ? [from, to].map(Math.log10) : [from, to],
    });
  const element = byId("heat");
  await plot(element, traces, { xaxis: axis(across), yaxis: axis(up), plot_bgcolor: ink().grid });
  element.removeAllListeners("plotly_click");
  element.on("plotly_click", (/** @type {Loose} */ { points: [point] }) => {
    if (map.isPending || !isCurrent()) return;
    const [j, i] = point.pointNumber;
    adoptChange((draft) => {
      for (const [{ over }, value] of [
        [across, across.values[i]],
        [up, up.values[j]],
      ]) {
        const [owner, key] = holder(draft, over);
        owner[key] = value;
      }
    });
    restartWithNextRace();
  });
}

/** @param {number} at @param {Axis[]} options */
function axisControls(at, options) {
  const set = (/** @type {Partial<Axis>} */ changes) =>
    chosen.set({
      ...chosen.value,
      axes: chosen.value.axes.map((axis, index) => (index === at ? { ...axis, ...changes } : axis)),
    });
  const name = at ? "up" : "across";
  const others = options.filter(({ over }) => over !== chosen.value.axes[1 - at].over);
  const picker = menu(
    `Setting ${name}`,
    others.map(({ over }) => [over, titleOf(over, "rate")]),
    chosen.value.axes[at].over,
    (over) => set(options.find((each) => each.over === over) ?? {}),
  );
  const ends = /** @type {const} */ (["from", "to"]).map((end) =>
    numberField(end, {
      get: () => rounded(chosen.value.axes[at][end], 12),
      set: (value) => set({ [end]: value }),
    }),
  );
  return together(() => [labelled(name, picker), ...ends], el("div", { className: "row" }));
}

export function mountMap() {
  /** @type {Axis[]} */
  let options = [];
  const fields = /** @type {[string, string][]} */ ([
    ["settled_at", "steps to settle"],
    ["final_loss", "final loss"],
  ]);
  const colour = labelled(
    "colour",
    menu("Colour by", fields, "settled_at", (field) => chosen.set({ ...chosen.value, field })),
  );
  const controls = [
    focusPicker(),
    group(
      () => [options, chosen.value.axes.map(({ over }) => over), race.value?.weights],
      () => [axisControls(0, options), axisControls(1, options)],
    ),
  ];
  byId("map-controls").prepend(...controls.map((control) => control.element), colour);
  const otherOptions = changeDetector();
  showProgress("map", map);
  whileOpen(
    "map",
    (shown) => {
      if (
        otherOptions(
          sweepable(shown).map(({ over }) => over),
          shown.home,
          shown.loss_unit,
        )
      ) {
        options = sweepable(shown);
        chosen.value = { ...chosen.value, axes: options.slice(0, 2) };
      }
      for (const control of controls) control.sync();
      map.want(requestFor(shown));
      if (map.current) draw(shown, map.current);
    },
    [chosen, map],
  );
}
