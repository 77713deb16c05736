import { catalog } from "../core/catalog.js";
import { button, byId, el, fill, table } from "../core/dom.js";
import { badge } from "../core/ink.js";
import { brief } from "../core/numbers.js";
import { restartWithNextRace } from "../core/player.js";
import { ask, latest } from "../core/server.js";
import { Signal } from "../core/signal.js";
import { look, scenario } from "../core/state.js";
import { whileOpen } from "./dock.js";
import { resultText, settingsText, terms, withoutRates } from "./tune.js";

/** The request's `betas`: what is tuned beside the rate. */
const betas = new Signal(/** @type {boolean | "first"} */ ("first"));
/** The requests that the table on screen answers. Its own rows are among them, so it stays. */
let answered = new Set();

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
  look({ window: null, camera: null });
  restartWithNextRace();
  scenario.set(structuredClone(tuned));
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
        },
        ranks ? resultText(result, criterion) : "not ranked",
        !result.diverges &&
          el("small", {}, ` at ${settingsText(result)}${result.lucky ? ", by luck" : ""}`),
      ),
    ),
  ];
}

/** @param {Loose} league */
function leagueTable({ criterion, standings, fixtures }) {
  const summary = (/** @type {string} */ title, /** @type {string} */ key) => [
    title,
    ...standings.map((/** @type {Loose} */ each) => el("strong", {}, brief(each[key]))),
  ];
  const headings = [
    "Surface",
    ...standings.map((/** @type {Loose} */ each, /** @type {number} */ at) =>
      badge(at, each.label),
    ),
  ];
  return table("League table", headings, [
    summary("Mean rank", "mean_rank"),
    summary("Wins", "wins"),
    ["Settings", ...standings.map((/** @type {Loose} */ each) => el("small", {}, each.terms))],
    ...fixtures.map((/** @type {Loose} */ fixture) => row(fixture, criterion)),
  ]);
}

const load = latest(
  async (/** @type {object} */ request, signal) => {
    fill(byId("league"));
    fill(byId("league-terms"), "Tuning every optimizer on every surface…");
    const rows = answered;
    const reply = await ask("api/v1/league", request, { signal, slow: true }).finally(() =>
      fill(byId("league-terms")),
    );
    for (const fixture of reply.fixtures) rows.add(JSON.stringify(requestFor(fixture.scenario)));
    fill(byId("league-terms"), `${reply.terms} Click a row to race it.`);
    fill(byId("league"), leagueTable(reply));
  },
  { interrupt: true },
);

export function mountLeague() {
  const choice = byId("league-tunes");
  choice.onchange = () => betas.set(choice.value === "first" ? "first" : choice.value === "true");
  whileOpen(
    "league",
    (shown) => {
      const request = requestFor(shown.scenario);
      const key = JSON.stringify(request);
      if (answered.has(key)) return;
      answered = new Set([key]);
      load(request);
    },
    [terms, betas],
  );
}
