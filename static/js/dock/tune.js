import { numberField } from "../controls/fields.js";
import { byId, el, fill, table } from "../core/dom.js";
import { axisOf, badge, colorOf, ink, lineOf, plainText, plot } from "../core/ink.js";
import { brief, extent } from "../core/numbers.js";
import { restartWithNextRace } from "../core/player.js";
import { ask, latest } from "../core/server.js";
import { changeDetector, Signal } from "../core/signal.js";
import { edit, look, offered, race, scenario } from "../core/state.js";
import { whileOpen } from "./dock.js";

/** Final losses below this share of the first are drawn at the foot of the chart. */
const CHART_DEPTH = 1e-13;
const MOST_TICKS = 7;

/** What the tuner and the league are judged by. */
export const terms = new Signal({
  criterion: "settled_at",
  betas: false,
  budget: /** @type {number | undefined} */ (undefined),
});
const tuning = new Signal(/** @type {Loose} */ (null));
const changed = changeDetector();

/** The curves cover every rate, so they do not depend on the present ones. @param {Scenario} of */
export const withoutRates = (of) => ({
  ...of,
  optimizers: of.optimizers.map((spec) => ({ ...spec, lr: undefined })),
});

/** A setting with all its digits, so that typing it in gives the same run. @param {number} value */
const exactly = (value) =>
  value === 0 || (value >= 1e-4 && value < 1e5)
    ? String(value)
    : value.toExponential().replace("e+", "e");

/** @param {{lr: number, params: Record<string, number>}} tuned */
export const settingsText = ({ lr, params }) =>
  [
    exactly(lr),
    ...Object.entries(params).map(([name, value]) => `${name}\u00a0${exactly(value)}`),
  ].join(", ");

/** @param {Loose} spec @param {number} lr @param {Record<string, number>} params */
const apply = (spec, lr, params) =>
  Object.assign(spec, { lr, params: { ...spec.params, ...params } });

/** @param {Scenario} of @param {AbortSignal} signal */
async function search(of, signal) {
  byId("tune-note").textContent = "Searching…";
  try {
    return await ask("api/v1/tune", { ...of, ...terms.value }, { signal, slow: true });
  } finally {
    byId("tune-note").textContent = "";
  }
}

const survey = latest(
  async (/** @type {Scenario} */ of, signal) => tuning.set(await search(of, signal)),
  { interrupt: true },
);

const adopt = latest(async (/** @type {Scenario} */ of, signal) => {
  const reply = await search(of, signal);
  const same = (/** @type {Scenario} */ other) =>
    JSON.stringify(withoutRates(other)) === JSON.stringify(withoutRates(of));
  if (!same(scenario.value)) return;
  restartWithNextRace();
  edit((draft) => {
    for (const [at, spec] of draft.optimizers.entries())
      apply(spec, reply.evidence[at].lr, reply.evidence[at].params);
  });
  tuning.set(reply);
});

export function tuneAll() {
  if (!race.value) return;
  changed(withoutRates(race.value.scenario), terms.value);
  if (offered.has()) look({ panel: "tune" });
  adopt(race.value.scenario);
}

/** @param {Race} shown @param {Loose} found */
async function drawCurves(shown, { criterion, evidence }) {
  const bySteps = criterion === "settled_at";
  // Measured from the start's height, so that the chart is the same in any units.
  const top = shown.runs[0].excess[0] > 0 ? shown.runs[0].excess[0] : 1;
  const bottom = top * CHART_DEPTH;
  const height = (/** @type {number | null} */ value) =>
    value === null
      ? null
      : bySteps
        ? Math.max(value, 1)
        : shown.floor === null
          ? value
          : Math.max(value - shown.floor, bottom);
  const traces = evidence.flatMap((/** @type {Loose} */ each, /** @type {number} */ index) => {
    const hover = (/** @type {number} */ lr, /** @type {number | null} */ value) =>
      `rate ${settingsText({ lr, params: each.params })}: ${bySteps ? "step" : "loss"} ${brief(value, bySteps ? 6 : 3)}`;
    const common = {
      name: plainText(each.label),
      legendgroup: index,
      meta: index,
      hovertemplate: "%{text}",
    };
    return [
      {
        ...common,
        mode: "lines+markers",
        x: each.curve.lr,
        y: each.curve[criterion].map(height),
        text: each.curve.lr.map((/** @type {number} */ lr, /** @type {number} */ at) =>
          hover(lr, each.curve[criterion][at]),
        ),
        line: lineOf(index),
        marker: { size: 3 },
      },
      {
        ...common,
        mode: "markers",
        showlegend: false,
        x: [each.lr],
        y: [height(each[criterion])],
        text: [hover(each.lr, each[criterion])],
        marker: {
          symbol: "star",
          size: 12,
          color: colorOf(index),
          line: { width: 1, color: ink().paper },
        },
      },
    ];
  });
  const scale = bySteps
    ? { type: "log", tickvals: [1, 3, 10, 30, 100, 300, 1000, 3000, 10000], exponentformat: "none" }
    : shown.floor === null
      ? {}
      : { type: "log", range: [Math.log10(bottom) - 0.5, Math.log10(top) + 2] };
  // Rates with nothing to draw would squeeze the curves into a corner.
  const drawn = traces.map((/** @type {Loose} */ { x, y }) =>
    x.filter((/** @type {number} */ _, /** @type {number} */ at) => y[at] !== null),
  );
  const [first, last] = extent(drawn).map(Math.log10);
  const rates = first <= last && {
    range: [first - 0.5, last + 0.5],
    dtick: Math.ceil((last - first + 1) / MOST_TICKS),
  };
  const element = byId("sensitivity");
  await plot(element, traces, {
    showlegend: true,
    xaxis: axisOf("learning rate (click a curve to race it)", {
      type: "log",
      ...rates,
    }),
    yaxis: axisOf(
      bySteps ? "settles at step" : shown.floor ? "final loss above the minimum" : "final loss",
      scale,
    ),
  });
  element.removeAllListeners("plotly_click");
  element.on("plotly_click", (/** @type {Loose} */ { points: [point] }) =>
    // The curve was run with the tuned betas, so they come too.
    edit((draft) =>
      apply(draft.optimizers[point.data.meta] ?? {}, point.x, evidence[point.data.meta].params),
    ),
  );
}

/** @param {Loose} result @param {string} criterion */
export function resultText({ diverges, settled_at, final_loss }, criterion) {
  if (diverges) return "diverges";
  if (criterion !== "settled_at" || settled_at === null) return `loss ${brief(final_loss, 4)}`;
  return `${brief(settled_at, 6)} step${settled_at === 1 ? "" : "s"}`;
}

/** @param {Loose} found */
function evidenceTable({ criterion, evidence }) {
  const rows = evidence.map((/** @type {Loose} */ each, /** @type {number} */ index) => {
    const { nearby, seeds } = each;
    const plain = !(each.lucky || each.at_edge || each.diverges) && each[criterion] !== null;
    const summary = `Worst nearby: ${resultText(nearby, criterion)}${seeds > 1 ? `. Means of ${seeds} seeds` : ""}`;
    return [
      badge(index, each.label),
      el("td", { className: "settings" }, each.diverges ? "none" : settingsText(each)),
      resultText(each, criterion),
      el("td", { className: "verdict", title: each.message }, plain ? summary : each.message),
    ];
  });
  return table(
    "The best settings found",
    ["Optimizer", "Best rate", "Result", "Is it dependable?"],
    rows,
  );
}

export function mountTune() {
  const set = (/** @type {Partial<typeof terms.value>} */ changes) =>
    terms.set({ ...terms.value, ...changes });
  const budget = numberField(
    "trials each",
    () => terms.value.budget,
    (value) => set({ budget: value }),
    "automatic",
  );
  byId("budget").append(budget.element);
  byId("criterion").onchange = () => set({ criterion: byId("criterion").value });
  byId("betas").onchange = () => set({ betas: byId("betas").checked });
  byId("adopt").onclick = tuneAll;
  whileOpen(
    "tune",
    (shown) => {
      budget.sync();
      if (changed(withoutRates(shown.scenario), terms.value)) survey(shown.scenario);
      if (!tuning.value) return;
      byId("budget").querySelector("input").placeholder = tuning.value.budget;
      drawCurves(shown, tuning.value);
      fill(byId("evidence"), evidenceTable(tuning.value));
    },
    [terms, tuning],
  );
}
