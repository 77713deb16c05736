import { numberField } from "../controls/fields.js";
import { byId, el, fill, table } from "../core/dom.js";
import { axisOf, badge, colorOf, ink, lineOf, plainText, plot } from "../core/ink.js";
import { brief } from "../core/numbers.js";
import { restartWithNextRace } from "../core/player.js";
import { ask, latest } from "../core/server.js";
import { changeDetector, Signal } from "../core/signal.js";
import { edit, look, offered, race, scenario } from "../core/state.js";
import { whileOpen } from "./dock.js";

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
      Object.assign(spec, {
        lr: reply.evidence[at].lr,
        params: { ...spec.params, ...reply.evidence[at].params },
      });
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
  const height = (/** @type {number | null} */ value) =>
    value === null
      ? null
      : bySteps
        ? Math.max(value, 1)
        : shown.floor === null
          ? value
          : Math.max(value - shown.floor, 1e-12);
  const traces = evidence.flatMap((/** @type {Loose} */ each, /** @type {number} */ index) => {
    const common = {
      name: plainText(each.label),
      legendgroup: index,
      meta: index,
      hovertemplate: "rate %{x:.3g}: %{y:.3g}",
    };
    return [
      {
        ...common,
        mode: "lines+markers",
        x: each.curve.lr,
        y: each.curve[criterion].map(height),
        line: lineOf(index),
        marker: { size: 3 },
      },
      {
        ...common,
        mode: "markers",
        showlegend: false,
        x: [each.lr],
        y: [height(each[criterion])],
        marker: {
          symbol: "star",
          size: 12,
          color: colorOf(index),
          line: { width: 1, color: ink().paper },
        },
      },
    ];
  });
  const start = Math.log10(Math.max(shown.runs[0].excess[0], 1e-6));
  const scale = bySteps
    ? { type: "log", tickvals: [1, 3, 10, 30, 100, 300, 1000, 3000, 10000], exponentformat: "none" }
    : shown.floor === null
      ? {}
      : { type: "log", range: [-12.5, start + 2] };
  const element = byId("sensitivity");
  await plot(element, traces, {
    showlegend: true,
    xaxis: axisOf("learning rate (click a curve to race it)", { type: "log", dtick: 1 }),
    yaxis: axisOf(
      bySteps ? "settles at step" : shown.floor ? "final loss above the minimum" : "final loss",
      scale,
    ),
  });
  element.removeAllListeners("plotly_click");
  element.on("plotly_click", (/** @type {Loose} */ { points: [point] }) =>
    edit((draft) => Object.assign(draft.optimizers[point.data.meta] ?? {}, { lr: point.x })),
  );
}

/** @param {Loose} found */
function evidenceTable({ evidence }) {
  const settings = (/** @type {Loose} */ each) =>
    [
      brief(each.lr, 5),
      ...Object.entries(each.params).map(([name, value]) => `${name} ${value}`),
    ].join(", ");
  const rows = evidence.map((/** @type {Loose} */ each, /** @type {number} */ index) => [
    badge(index, each.label),
    settings(each),
    brief(each.final_loss),
    el("td", { className: "verdict" }, each.message),
  ]);
  return table("The best settings found", ["Optimizer", "Best rate", "Final loss", "Result"], rows);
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
