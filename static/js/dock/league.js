import { adopt } from "../core/adopt.js";
import { Answer } from "../core/answer.js";
import { catalog } from "../core/catalog.js";
import { button, byId, el, fill, table } from "../core/dom.js";
import { badge } from "../core/ink.js";
import { restartWithNextRace } from "../core/player.js";
import { ask } from "../core/server.js";
import { isCurrent, look, view } from "../core/state.js";
import { showProgress, whileOpen } from "./dock.js";
import { withoutRates } from "./tune.js";

/** @type {Answer<ReturnType<typeof requestFor>, Loose>} */
const league = new Answer((request, signal) => ask("page/league", request, { signal, slow: true }));

/** @param {Scenario} of */
function requestFor(of) {
  const { surface, start: _start, target: _target, ...shared } = withoutRates(of);
  const surfaces = [
    ...(surface.formula ? [surface] : []),
    ...catalog.surfaces.map(({ name }) => name),
  ];
  const { criterion, budget, leagueBetas: betas } = view.value;
  return { ...shared, criterion, budget, betas, surfaces };
}

/** @param {Scenario} tuned */
function raceRow(tuned) {
  if (league.isPending || !isCurrent()) return;
  adopt(tuned);
  look({ window: null, camera: null, axis: "steps" });
  restartWithNextRace();
  byId("stage").scrollIntoView({ block: "nearest" });
}

/** @param {{table: {headings: Cell[], rows: Cell[][]}, scenarios: Scenario[]}} reply */
function leagueTable({ table: { headings, rows }, scenarios }) {
  const [corner, ...names] = headings;
  const lines = rows.map(([title, ...cells], at) => {
    // The rows that sum up come first, and have no race.
    const tuned = scenarios[at - rows.length + scenarios.length];
    const onclick = tuned && (() => raceRow(tuned));
    return [
      tuned
        ? button(title.text, onclick, { className: "link", title: "Race this row" })
        : title.text,
      ...cells.map(({ text, detail, best, hover }, column) =>
        el(
          "td",
          { className: best ? "best" : "", title: hover, onclick, "data-of": names[column].text },
          text && (tuned ? text : el("strong", {}, text)),
          detail && el("small", {}, text ? ` ${detail}` : detail),
        ),
      ),
    ];
  });
  return table(
    "League table",
    [corner.text, ...names.map((name) => badge(name.badge, name.text))],
    lines,
  );
}

function showLeague() {
  const reply = league.value?.reply;
  const words = league.current && `${reply.terms} Click a row to race it.`;
  fill(byId("league-terms"), league.isPending ? "Tuning every optimizer on every surface…" : words);
  if (!league.isPending) fill(byId("league"), reply && leagueTable(reply));
}

/** Racing a row changes the betas that the league tunes anyway, so the table stays. @param {Scenario} of */
function isOwnRow(of) {
  const { criterion, budget, betas } = league.value?.request ?? {};
  const key = JSON.stringify(requestFor(of));
  return league.current?.scenarios.some(
    (/** @type {Scenario} */ row) =>
      JSON.stringify({ ...requestFor(row), criterion, budget, betas }) === key,
  );
}

export function mountLeague() {
  const choice = byId("league-tunes");
  choice.onchange = () =>
    look({ leagueBetas: choice.value === "first" ? "first" : choice.value === "true" });
  showProgress("league", league);
  league.watch(showLeague);
  whileOpen("league", ({ scenario }) => {
    choice.value = view.value.leagueBetas;
    if (!isOwnRow(scenario)) league.want(requestFor(scenario));
  });
}
