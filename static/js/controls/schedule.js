import { catalog, entryOf, freshChoice, optionsOf } from "../core/catalog.js";
import { labelled, maths, menu } from "../core/dom.js";
import { edit, look, offered, race, scenario } from "../core/state.js";
import { formulaEditor, parameterSliders } from "./choice.js";
import { group } from "./fields.js";

const TYPED = "typed";

/** @param {number} index @param {string} name @param {string} unit */
function choose(index, name, unit) {
  const entry = entryOf(catalog.schedules, { name, params: {} });
  edit((draft) => {
    const schedule = entry
      ? { ...freshChoice(entry), unit }
      : { formula: "lr / (1 + e)^0.75", params: /** @type {Settings} */ ({}), unit };
    const perUnit = unit === "step" ? 1 : (race.value?.runs[index]?.steps_per_epoch ?? 1);
    if ("length" in schedule.params) schedule.params.length = Math.ceil(draft.steps / perUnit);
    draft.optimizers[index].schedule = name === "constant" ? undefined : schedule;
  });
  if (offered.has() && name !== "constant") look({ panel: "rates" });
}

/** @param {number} index @param {string} owner */
export function scheduleControls(index, owner) {
  const locate = (/** @type {Scenario} */ within) => within.optimizers[index].schedule;
  const spec = () => locate(scenario.value);
  return group(
    () => [Boolean(spec()), spec()?.name, spec()?.unit],
    () => {
      const entry = entryOf(catalog.schedules, spec());
      const unit = spec()?.unit ?? "epoch";
      const options = /** @type {[string, string][]} */ ([
        ...optionsOf(catalog.schedules),
        [TYPED, "Type your own…"],
      ]);
      const picker = labelled(
        "schedule",
        menu(`${owner} schedule`, options, entry?.name ?? (spec() ? TYPED : "constant"), (name) =>
          choose(index, name, unit),
        ),
      );
      if (!spec()) return [picker];
      const setUnit = (/** @type {string} */ value) =>
        edit((draft) => Object.assign(locate(draft) ?? {}, { unit: value }));
      return [
        picker,
        labelled(
          "changes each",
          menu(
            `${owner} schedule unit`,
            [
              ["epoch", "epoch"],
              ["step", "step"],
            ],
            unit,
            setUnit,
          ),
        ),
        ...(entry
          ? [
              offered.has() && maths(entry.mathml),
              ...parameterSliders(entry.params, locate, owner, true),
            ]
          : [formulaEditor("schedule", locate, owner)]),
      ];
    },
  );
}
