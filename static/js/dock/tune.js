import { numberField } from "../controls/fields.js";
import { adoptChange } from "../core/adopt.js";
import { Answer } from "../core/answer.js";
import { byId, el, fill, setText, table } from "../core/dom.js";
import { entered } from "../core/entered.js";
import { axisOf, badge, colorOf, ink, lineOf, plainText, plot } from "../core/ink.js";
import { brief, extent, rounded } from "../core/numbers.js";
import { restartWithNextRace } from "../core/player.js";
import { ask } from "../core/server.js";
import { Signal } from "../core/signal.js";
import { isCurrent, look, offered, race, view } from "../core/state.js";
import { timeAxis } from "../core/time.js";
import { showProgress, whileOpen } from "./dock.js";

/** Final losses below this share of the first are drawn at the foot of the chart. */
const CHART_DEPTH = 1e-13;
const MOST_TICKS = 7;

/** What the tuner and the league are judged by. */
export const terms = new Signal({
  criterion: "settled_at",
  betas: false,
  budget: /** @type {number | undefined} */ (undefined),
});
/** @type {Answer<Scenario & {equal_data: boolean}, Loose>} */
const tuning = new Answer((request, signal) => ask("api/v1/tune", request, { signal, slow: true }));
/** What was entered when Tune all was pressed. A later change calls it off. @type {Entered | null} */
let toTune = null;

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

/** @param {Race} shown */
const search = (shown) =>
  tuning.want({ ...withoutRates(shown.scenario), ...terms.value, equal_data: shown.byData });

function adoptBest() {
  if (toTune !== entered.value || !race.value || !isCurrent()) return;
  search(race.value);
  const found = tuning.current;
  if (!found || !toTune) return;
  toTune = null;
  adoptChange((draft) => {
    for (const [at, spec] of draft.optimizers.entries())
      apply(spec, found.evidence[at].lr, found.evidence[at].params);
  });
  restartWithNextRace();
}

export function tuneAll() {
  toTune = entered.value;
  if (offered.has()) look({ panel: "tune" });
  adoptBest();
}

/** A tuning with its times in the clock's unit. @param {Race} shown @param {Loose} found */
function onTheClock(shown, found) {
  const { place, noun } = timeAxis(shown, view.value.axis);
  const evidence = shown.runs.map((run) => {
    const time = (/** @type {number | null} */ step) => step && rounded(place(run, step), 4);
    const { settled_at, nearby, curve } = found.evidence[run.index];
    return !shown.byData
      ? found.evidence[run.index]
      : {
          ...found.evidence[run.index],
          settled_at: time(settled_at),
          nearby: { ...nearby, settled_at: time(nearby.settled_at) },
          curve: { ...curve, settled_at: curve.settled_at.map(time) },
        };
  });
  return { ...found, evidence, noun };
}

/** @param {Race} shown @param {Loose} found */
async function drawCurves(shown, { criterion, evidence, noun }) {
  const bySteps = criterion === "settled_at";
  // Measured from the start's height, so that the chart is the same in any units.
  const top = Math.max(shown.runs[0].loss[0] - (shown.floor ?? 0), 0) || 1;
  const bottom = top * CHART_DEPTH;
  const height = (/** @type {number | null} */ value) =>
    value === null
      ? null
      : bySteps
        ? value || 1
        : shown.floor === null
          ? value
          : Math.max(value - shown.floor, bottom);
  const traces = evidence.flatMap((/** @type {Loose} */ each, /** @type {number} */ index) => {
    const hover = (/** @type {number} */ lr, /** @type {number | null} */ value) =>
      `rate ${settingsText({ lr, params: each.params })}: ${bySteps ? noun : "loss"} ${brief(value, bySteps ? 6 : 3)}`;
    const common = {
      name: plainText(shown.runs[index].label),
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
        line: lineOf(shown.runs[index].id),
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
          color: colorOf(shown.runs[index].id),
          line: { width: 1, color: ink().paper },
        },
      },
    ];
  });
  const scale = bySteps
    ? {
        type: "log",
        tickvals: [0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000, 3000, 10000],
        exponentformat: "none",
      }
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
      bySteps ? `settles at ${noun}` : shown.floor ? "final loss above the minimum" : "final loss",
      scale,
    ),
  });
  element.removeAllListeners("plotly_click");
  element.on(
    "plotly_click",
    (/** @type {Loose} */ { points: [point] }) =>
      // The curve was run with the tuned betas, so they come too.
      tuning.current &&
      isCurrent() &&
      adoptChange((draft) =>
        apply(draft.optimizers[point.data.meta], point.x, evidence[point.data.meta].params),
      ),
  );
}

/** @param {Loose} result @param {string} criterion */
export function resultText({ diverges, settled_at, final_loss }, criterion, noun = "step") {
  if (diverges) return "diverges";
  if (criterion !== "settled_at" || settled_at === null) return `loss ${brief(final_loss, 4)}`;
  return `${brief(settled_at, 6)} ${noun}${settled_at === 1 ? "" : "s"}`;
}

/** @param {Race} shown @param {Loose} found */
function evidenceTable({ runs }, { criterion, evidence, noun }) {
  const rows = evidence.map((/** @type {Loose} */ each, /** @type {number} */ index) => {
    const { nearby, seeds } = each;
    const plain = !(each.lucky || each.at_edge || each.diverges) && each[criterion] !== null;
    const summary = `Worst nearby: ${resultText(nearby, criterion, noun)}${seeds > 1 ? `. Means of ${seeds} seeds` : ""}`;
    return [
      badge(runs[index].id, runs[index].label),
      el("td", { className: "settings" }, each.diverges ? "none" : settingsText(each)),
      resultText(each, criterion, noun),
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
    { get: () => terms.value.budget, set: (value) => set({ budget: value }) },
    "automatic",
  );
  byId("budget").append(budget.element);
  byId("criterion").onchange = () => set({ criterion: byId("criterion").value });
  byId("betas").onchange = () => set({ betas: byId("betas").checked });
  byId("adopt").onclick = tuneAll;
  showProgress("tune", tuning);
  for (const signal of [tuning, race]) signal.watch(() => queueMicrotask(adoptBest));
  whileOpen(
    "tune",
    (shown) => {
      budget.sync();
      search(shown);
      setText(byId("tune-note"), tuning.isPending ? "Searching…" : "");
      if (!tuning.current) return;
      const found = onTheClock(shown, tuning.current);
      byId("budget").querySelector("input").placeholder = found.budget;
      drawCurves(shown, found);
      fill(byId("evidence"), evidenceTable(shown, found));
    },
    [terms, tuning],
  );
}
