import { group } from "../controls/fields.js";
import { appearance } from "../core/appearance.js";
import { all, byId, labelled, menu } from "../core/dom.js";
import { follow, Signal } from "../core/signal.js";
import { focused, look, race, view } from "../core/state.js";

const resized = new Signal(0);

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
      isOpen(name),
      view.value.focus,
      view.value.axis,
      view.value.seeds,
      ...signals.map((signal) => signal.value),
    ];
    const same = now.every((value, at) => value === before[at]);
    before = now;
    if (!same && isOpen(name) && race.value && byId("dock").clientWidth) render(race.value);
  });
}

/** Chooses the run that a tab follows. */
export function focusPicker() {
  const labels = () => race.value?.runs.map((run) => run.label) ?? [];
  return group(
    () => [labels(), focused()],
    () => [
      labelled(
        "follow",
        menu(
          "Optimizer to follow",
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
    byId("tab-data").hidden = !race.value?.rows;
    for (const section of all("[data-panel]"))
      section.hidden = !isOpen(section.dataset.panel ?? "");
  });
  new ResizeObserver(() => requestAnimationFrame(() => resized.set(resized.value + 1))).observe(
    byId("dock"),
  );
}
