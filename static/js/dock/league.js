import { chooseSurface } from "../controls/surface.js";
import { catalog } from "../core/catalog.js";
import { button, byId, el, fill, table } from "../core/dom.js";
import { badge } from "../core/ink.js";
import { brief } from "../core/numbers.js";
import { ask, latest } from "../core/server.js";
import { changeDetector } from "../core/signal.js";
import { whileOpen } from "./dock.js";
import { terms, withoutRates } from "./tune.js";

/** @param {Loose} league */
function leagueTable({ criterion, standings, fixtures }) {
  const summary = (/** @type {string} */ title, /** @type {string} */ key) => [
    title,
    ...standings.map((/** @type {Loose} */ each) => el("strong", {}, brief(each[key]))),
  ];
  const rows = fixtures.map((/** @type {Loose} */ { surface, title, results, ranks }) => [
    surface === "typed"
      ? "Your surface"
      : button(title, () => chooseSurface(surface), { className: "link" }),
    ...results.map((/** @type {Loose} */ result, /** @type {number} */ at) => {
      const settled = criterion === "settled_at" && result.settled_at !== null;
      const text = !ranks
        ? "no minimum"
        : settled
          ? `${brief(result.settled_at, 4)} step${result.settled_at === 1 ? "" : "s"}`
          : `loss ${brief(result.final_loss, 4)}`;
      return el(
        "td",
        { className: ranks?.[at] === 1 ? "best" : "", title: result.message },
        text,
        ranks && el("small", {}, ` at ${brief(result.lr, 2)}${result.lucky ? ", by luck" : ""}`),
      );
    }),
  ]);
  const headings = [
    "Surface",
    ...standings.map((/** @type {Loose} */ each, /** @type {number} */ at) =>
      badge(at, each.label),
    ),
  ];
  return table("League table", headings, [
    summary("Mean rank", "mean_rank"),
    summary("Wins", "wins"),
    ...rows,
  ]);
}

const load = latest(
  async (/** @type {object} */ request, signal) => {
    fill(
      byId("league"),
      el("p", { className: "hint" }, "Tuning every optimizer on every surface…"),
    );
    const reply = await ask("api/v1/league", request, { signal, slow: true }).finally(() =>
      fill(byId("league")),
    );
    fill(byId("league"), leagueTable(reply));
  },
  { interrupt: true },
);

export function mountLeague() {
  const changed = changeDetector();
  whileOpen(
    "league",
    ({ scenario }) => {
      const { surface, start: _start, target: _target, ...shared } = withoutRates(scenario);
      const surfaces = [
        ...(surface.formula ? [surface] : []),
        ...catalog.surfaces.map(({ name }) => name),
      ];
      const request = { ...shared, ...terms.value, surfaces };
      if (changed(request)) load(request);
    },
    [terms],
  );
}
