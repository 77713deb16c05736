import { adopt } from "../core/adopt.js";
import { Answer } from "../core/answer.js";
import { catalog } from "../core/catalog.js";
import { button, byId, el, fill, table } from "../core/dom.js";
import { badge } from "../core/ink.js";
import { idOf } from "../core/keys.js";
import { brief } from "../core/numbers.js";
import { restartWithNextRace } from "../core/player.js";
import { ask } from "../core/server.js";
import { Signal } from "../core/signal.js";
import { isCurrent, look } from "../core/state.js";
import { showProgress, whileOpen } from "./dock.js";
import { resultText, settingsText, terms, withoutRates } from "./tune.js";

/** The request's `betas`: what is tuned beside the rate. */
const betas = new Signal(/** @type {boolean | "first"} */ ("first"));
/** @type {Answer<ReturnType<typeof requestFor>, Loose>} */
const league = new Answer((request, signal) =>
  ask("api/v1/league", request, { signal, slow: true }),
);

/** @param {Scenario} of */
function requestFor(of) {
  const { surface, start: _start, target: _target, ...shared } = withoutRates(of);
  const surfaces = [
    ...(surface.formula ? [surface] : []),
    ...catalog.surfaces.map(({ name }) => name),
  ];
  return { ...shared, ...terms.value, betas: betas.value, surfaces };
}

/** @param {Scenario} tuned */
function raceRow(tuned) {
  if (league.isPending || !isCurrent()) return;
  adopt(tuned);
  look({ window: null, camera: null, axis: "steps" });
  restartWithNextRace();
  byId("stage").scrollIntoView({ block: "nearest" });
}

/** @param {Loose} fixture @param {string} criterion */
function row({ surface, title, results, ranks, scenario: tuned }, criterion) {
  const onclick = () => raceRow(tuned);
  const name = button(surface === "typed" ? "Your surface" : title, onclick, {
    className: "link",
    title: "Race this row",
  });
  return [
    name,
    ...results.map((/** @type {Loose} */ result, /** @type {number} */ at) =>
      el(
        "td",
        {
          className: ranks?.[at] === 1 ? "best" : "",
          title: `${result.message}${ranks ? "" : " With no known minimum, this surface is not ranked."}`,
          onclick,
          "data-of": result.label,
        },
        ranks ? resultText(result, criterion) : "not ranked",
        !result.diverges &&
          el("small", {}, ` at ${settingsText(result)}${result.lucky ? ", by luck" : ""}`),
      ),
    ),
  ];
}

/** @param {Loose} reply @param {OptimizerSpec[]} optimizers */
function leagueTable({ criterion, standings, fixtures }, optimizers) {
  /** @param {string} title @param {(standing: Loose) => HTMLElement} content */
  const summary = (title, content) => [
    title,
    ...standings.map((/** @type {Loose} */ each) =>
      el("td", { "data-of": each.label }, content(each)),
    ),
  ];
  const headings = [
    "Surface",
    ...standings.map((/** @type {Loose} */ each, /** @type {number} */ at) =>
      badge(idOf(optimizers[at], at), each.label),
    ),
  ];
  return table("League table", headings, [
    summary("Mean rank", (each) => el("strong", {}, brief(each.mean_rank))),
    summary("Wins", (each) => el("strong", {}, brief(each.wins))),
    summary("Settings", (each) => el("small", {}, each.terms)),
    ...fixtures.map((/** @type {Loose} */ fixture) => row(fixture, criterion)),
  ]);
}

function showLeague() {
  const { request, reply } = league.value ?? {};
  const words = league.current && `${reply.terms} Click a row to race it.`;
  fill(byId("league-terms"), league.isPending ? "Tuning every optimizer on every surface…" : words);
  if (!league.isPending) fill(byId("league"), request && leagueTable(reply, request.optimizers));
}

/** Racing a row changes the betas that the league tunes anyway, so the table stays. @param {Scenario} of */
function isOwnRow(of) {
  const key = JSON.stringify(requestFor(of));
  const { criterion, budget, betas: tuned } = league.value?.request ?? {};
  const sameTerms =
    String([criterion, budget, tuned]) ===
    String([terms.value.criterion, terms.value.budget, betas.value]);
  return (
    sameTerms &&
    league.current?.fixtures.some(
      (/** @type {Loose} */ { scenario }) => JSON.stringify(requestFor(scenario)) === key,
    )
  );
}

export function mountLeague() {
  const choice = byId("league-tunes");
  choice.onchange = () => betas.set(choice.value === "first" ? "first" : choice.value === "true");
  showProgress("league", league);
  league.watch(showLeague);
  whileOpen("league", ({ scenario }) => isOwnRow(scenario) || league.want(requestFor(scenario)), [
    terms,
    betas,
  ]);
}
