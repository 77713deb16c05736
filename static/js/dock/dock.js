import { group } from "../controls/fields.js";
import { appearance } from "../core/appearance.js";
import { all, byId, el, labelled, menu, setText } from "../core/dom.js";
import { clock, shareOfTime } from "../core/player.js";
import { follow, Signal } from "../core/signal.js";
import { focused, look, race, view } from "../core/state.js";

/** The parts of the view that some tab depends on. @type {(keyof View)[]} */
const PANEL_SETTINGS = [
  "panel",
  "focus",
  "axis",
  "seeds",
  "quantity",
  "mapAxes",
  "mapField",
  "criterion",
  "budget",
  "betas",
  "leagueBetas",
];
const resized = new Signal(0);
let isLaidOut = false;

/** @param {string} name */
export const isOpen = (name) => view.value.panel === name;

/**
 * Keeps a tab up to date while it is open, and costs nothing while it is not.
 * @param {string} name @param {(shown: Race) => void} render @param {Signal<Loose>[]} more
 */
export function whileOpen(name, render, more = []) {
  /** @type {unknown[]} */
  let before = [];
  const signals = [race, appearance, resized, ...more];
  follow([view, ...signals], () => {
    const now = [
      ...PANEL_SETTINGS.map((field) => view.value[field]),
      ...signals.map((signal) => signal.value),
    ];
    const same = now.every((value, at) => value === before[at]);
    before = now;
    if (!same && isOpen(name) && race.value && isLaidOut) render(race.value);
  });
}

/** Dims what is yet to come on a tab's chart. @param {string} name @param {import("./chart.js").Chart} chart */
export function followClock(name, chart) {
  const reveal = () => isOpen(name) && chart.reveal(shareOfTime());
  clock.watch(reveal);
  return reveal;
}

/**
 * Dims a tab's result while it answers an earlier request, and says why if there will be none.
 * @param {string} name @param {import("../core/answer.js").Answer<Loose, Loose>} answer
 */
export function showProgress(name, answer) {
  const [section] = all(`[data-panel=${name}]`);
  const problem = el("p", { className: "problem refused", role: "alert" });
  section.append(problem);
  answer.watch(() => {
    section.classList.toggle("pending", answer.isPending);
    section.classList.toggle("empty", !answer.value);
    setText(problem, answer.problem);
  });
}

/** Chooses the run that a tab follows. */
export function focusPicker(caption = "follow", description = "Optimizer to follow") {
  const labels = () => race.value?.runs.map((run) => run.label) ?? [];
  return group(
    () => [labels(), focused()],
    () => [
      labelled(
        caption,
        menu(
          description,
          labels().map((label, at) => [String(at), label]),
          String(focused()),
          (at) => look({ focus: Number(at) }),
        ),
      ),
    ],
  );
}

export function mountDock() {
  follow([view, race], () => {
    if (race.value && !race.value.rows && isOpen("data")) return look({ panel: "race" });
    byId("playground").dataset.tab = view.value.panel;
    byId("tab-data").hidden = !race.value?.rows;
    for (const section of all("[data-panel]"))
      section.hidden = !isOpen(section.dataset.panel ?? "");
  });
  const observer = new ResizeObserver(() => {
    isLaidOut = byId("dock").clientWidth > 0;
    requestAnimationFrame(() => resized.set(resized.value + 1));
  });
  for (const plot of all("#dock, #dock .plot")) observer.observe(plot);
}
