import { adoptChange } from "../core/adopt.js";
import { catalog, entryOf } from "../core/catalog.js";
import { button, el, maths } from "../core/dom.js";
import { enter, entered } from "../core/entered.js";
import { kindKey, SURFACE, TYPED } from "../core/keys.js";
import { offered, race } from "../core/state.js";
import { keyAt, kindAt, kindMenu, parameterSliders } from "./choice.js";
import { formulaEditor } from "./editor.js";
import { folded, group, together } from "./fields.js";

/** The same race, in the same view, on a copy of the formula. @param {Entry} entry */
function editFormula({ formula }) {
  adoptChange((draft) => {
    draft.surface = { formula, params: draft.surface.params, domain: race.value?.home };
  });
}

/** @param {Catalog["surfaces"][0]} entry */
const about = (entry) =>
  together(() => [
    el("p", { className: "hint" }, entry.idea),
    maths(entry.mathml),
    entry.columns.length
      ? el("p", { className: "hint" }, "The surface is the mean of this over the rows.")
      : button("Edit this formula", () => editFormula(entry)),
  ]);

export function surfaceControls() {
  const hasOwnRows = () => Boolean(entered.value[keyAt(SURFACE, "data")]);
  return group(
    () => [kindAt(SURFACE), hasOwnRows()],
    () => {
      const entry = entryOf(catalog.surfaces, kindAt(SURFACE));
      const parameters = (entry && !hasOwnRows() ? entry.params : []).filter(
        ({ name }) => offered.has(name) || offered.has("surface"),
      );
      const sliders = parameterSliders(parameters, SURFACE, "");
      if (!offered.has())
        return entry || !offered.has("surface")
          ? sliders
          : [formulaEditor("surface", SURFACE, "Surface", false)];
      const picker = kindMenu(
        "Surface",
        catalog.surfaces,
        "Type your own…",
        entry?.name ?? TYPED,
        (kind) => enter({ [kindKey(SURFACE)]: kind }),
      );
      picker.className = "picker";
      if (!entry) return [picker, formulaEditor("surface", SURFACE, "Surface")];
      return [picker, ...sliders, folded("Formula", () => about(entry))];
    },
  );
}
