import { catalog, entryOf, freshChoice, optionsOf } from "../core/catalog.js";
import { button, el, maths, menu } from "../core/dom.js";
import { restartWithNextRace } from "../core/player.js";
import { edit, look, noteDefaults, offered, race, scenario } from "../core/state.js";
import { formulaEditor, parameterSliders } from "./choice.js";
import { folded, group } from "./fields.js";

const TYPED = "typed";
const EXAMPLE = { formula: "sin(x)*cos(y) + a*x^2", params: { a: 0.1 } };
const locate = (/** @type {Scenario} */ within) => within.surface;

/** @param {string} name */
export function chooseSurface(name) {
  const entry = entryOf(catalog.surfaces, { name, params: {} });
  look({ window: null, camera: null });
  restartWithNextRace();
  edit((draft) => {
    draft.surface = entry ? freshChoice(entry) : structuredClone(EXAMPLE);
    // These suit one surface only, so the server chooses them again.
    delete draft.start;
    delete draft.target;
    for (const optimizer of draft.optimizers) delete optimizer.lr;
    if (!entry?.columns.length)
      for (const part of [draft, ...draft.optimizers]) delete part.batch_size;
  });
}

/** @param {Entry} entry */
function editFormula(entry) {
  edit((draft) => {
    const stated = draft.surface.domain;
    draft.surface = {
      formula: entry.formula,
      params: draft.surface.params,
    };
    // The view stays as it is until the formula changes.
    draft.surface.domain = race.value?.home;
    noteDefaults({ ...draft, surface: { domain: stated } }, draft);
  });
}

export function surfaceControls() {
  const spec = () => scenario.value.surface;
  return group(
    () => [spec().name, Boolean(spec().data)],
    () => {
      const entry = entryOf(catalog.surfaces, spec());
      const sliders = entry && !spec().data ? parameterSliders(entry.params, locate, "") : [];
      if (!offered.has()) return sliders;
      const picker = menu(
        "Surface",
        [...optionsOf(catalog.surfaces), [TYPED, "Type your own…"]],
        entry?.name ?? TYPED,
        chooseSurface,
      );
      picker.className = "picker";
      if (!entry) return [picker, formulaEditor("surface", locate, "Surface")];
      const onData = entry.columns.length > 0;
      const formula = () => [
        maths(entry.mathml),
        onData
          ? el("p", { className: "hint" }, "The surface is the mean of this over the rows.")
          : button("Edit this formula", () => editFormula(entry)),
      ];
      return [
        picker,
        el("p", { className: "hint" }, entry.idea),
        ...sliders,
        folded("Formula", () => group(() => 0, formula)),
      ];
    },
  );
}
