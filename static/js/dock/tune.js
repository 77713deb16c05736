import { numberField } from "../controls/fields.js";
import { adoptChange } from "../core/adopt.js";
import { Answer } from "../core/answer.js";
import { byId, el, fill, setText, table } from "../core/dom.js";
import { entered } from "../core/entered.js";
import { badge } from "../core/ink.js";
import { restartWithNextRace } from "../core/player.js";
import { ask } from "../core/server.js";
import { isCurrent, look, offered, race, view } from "../core/state.js";
import { plot } from "./described.js";
import { showProgress, whileOpen } from "./dock.js";

/** @type {Answer<Loose, Loose>} */
const tuning = new Answer((request, signal) => ask("page/tune", request, { signal, slow: true }));
/** What was entered when Tune all was pressed. A later change calls it off. @type {Entered | null} */
let toTune = null;

/** The curves cover every rate, so they do not depend on the present ones. @param {Scenario} of */
export const withoutRates = (of) => ({
  ...of,
  optimizers: of.optimizers.map((spec) => ({ ...spec, lr: undefined })),
});

/** @param {Loose} spec @param {number} lr @param {Record<string, number>} params */
const apply = (spec, lr, params) =>
  Object.assign(spec, { lr, params: { ...spec.params, ...params } });

/** @param {Race} shown */
function search({ scenario, byData }) {
  const { criterion, budget, betas, axis } = view.value;
  const clock = byData && { equal_data: true, axis };
  tuning.want({ ...withoutRates(scenario), criterion, budget, betas, ...clock });
}

function adoptBest() {
  if (toTune !== entered.value || !race.value || !isCurrent()) return;
  search(race.value);
  const found = tuning.current;
  if (!found || !toTune) return;
  toTune = null;
  adoptChange((draft) => {
    for (const [at, spec] of draft.optimizers.entries())
      apply(spec, found.best[at].lr, found.best[at].params);
  });
  restartWithNextRace();
}

export function tuneAll() {
  toTune = entered.value;
  if (offered.has()) look({ panel: "tune" });
  adoptBest();
}

/** The runs keep the names that they have in the race. @param {Race} shown @param {Loose} found */
function drawCurves({ runs }, { chart, best }) {
  const marks = chart.marks.map((/** @type {Loose} */ mark) => {
    const remark = mark.y.some(Number.isFinite) ? "" : " (no curve)";
    return { ...mark, label: mark.label && runs[mark.run].label + remark };
  });
  const x = { ...chart.x, title: `${chart.x.title} (click a curve to race it)` };
  plot(byId("sensitivity"), { ...chart, x, marks }, ({ x: rate, data: { meta: run } }) => {
    // The curve was run with the tuned betas, so they come too.
    if (tuning.current && isCurrent())
      adoptChange((draft) => apply(draft.optimizers[run], rate, best[run].params));
  });
}

/** @param {Race} shown @param {{headings: Cell[], rows: Cell[][]}} evidence */
const evidenceTable = ({ runs }, { headings, rows }) =>
  table(
    "The best settings found",
    headings.map(({ text }) => text),
    rows.map(([, settings, result, verdict], index) => [
      badge(runs[index].id, runs[index].label),
      el("td", { className: "settings" }, settings.text),
      result.text,
      el("td", { className: "verdict", title: verdict.hover }, verdict.text),
    ]),
  );

export function mountTune() {
  const budget = numberField(
    "trials each",
    { get: () => view.value.budget ?? undefined, set: (value) => look({ budget: value ?? null }) },
    "automatic",
  );
  byId("budget").append(budget.element);
  byId("criterion").onchange = () => look({ criterion: byId("criterion").value });
  byId("betas").onchange = () => look({ betas: byId("betas").checked });
  byId("adopt").onclick = tuneAll;
  showProgress("tune", tuning);
  for (const signal of [tuning, race]) signal.watch(() => queueMicrotask(adoptBest));
  whileOpen(
    "tune",
    (shown) => {
      budget.sync();
      byId("criterion").value = view.value.criterion;
      byId("betas").checked = view.value.betas;
      search(shown);
      setText(byId("tune-note"), tuning.isPending ? "Searching…" : "");
      const found = tuning.current;
      if (!found) return;
      byId("budget").querySelector("input").placeholder = found.budget;
      drawCurves(shown, found);
      fill(byId("evidence"), evidenceTable(shown, found.table));
    },
    [tuning],
  );
}
