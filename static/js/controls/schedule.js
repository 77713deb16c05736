import { catalog, entryOf } from "../core/catalog.js";
import { labelled, maths, menu } from "../core/dom.js";
import { enter, entered } from "../core/entered.js";
import { kindKey, scheduleAt } from "../core/keys.js";
import { look, offered, race } from "../core/state.js";
import { kindAt, kindMenu, parameterSliders } from "./choice.js";
import { formulaEditor } from "./editor.js";
import { group } from "./fields.js";

const NONE = "constant";
/** @type {[string, string][]} */
const UNITS = [
  ["epoch", "epoch"],
  ["step", "step"],
];

/** @param {number} id @returns {string} */
const unitOf = (id) => entered.value[`${scheduleAt(id)}/unit`] ?? "epoch";

/** @param {number} id @param {string} kind */
function choose(id, kind) {
  const length = `${scheduleAt(id)}/${kind}/params/length`;
  const hasLength = entryOf(catalog.schedules, kind)?.params.some(({ name }) => name === "length");
  const epoch = race.value?.runs.find((run) => run.id === id)?.steps_per_epoch ?? 1;
  // At first a schedule lasts as long as the race.
  const whole = Math.ceil((race.value?.scenario.steps ?? 1) / (unitOf(id) === "step" ? 1 : epoch));
  enter({
    [kindKey(scheduleAt(id))]: kind === NONE ? undefined : kind,
    ...(hasLength && { [length]: entered.value[length] ?? whole }),
  });
  if (offered.has() && kind !== NONE) look({ panel: "rates" });
}

/** @param {number} id @param {string} owner */
export function scheduleControls(id, owner) {
  const at = scheduleAt(id);
  return group(
    () => [kindAt(at), unitOf(id)],
    () => {
      const entry = entryOf(catalog.schedules, kindAt(at));
      const picker = labelled(
        "schedule",
        kindMenu(
          `${owner} schedule`,
          catalog.schedules,
          "Type your own…",
          kindAt(at) ?? NONE,
          (kind) => choose(id, kind),
        ),
      );
      if (!kindAt(at)) return [picker];
      const unit = menu(`${owner} schedule unit`, UNITS, unitOf(id), (chosen) =>
        enter({ [`${at}/unit`]: chosen }),
      );
      const settings = entry
        ? [offered.has() && maths(entry.mathml), ...parameterSliders(entry.params, at, owner)]
        : [formulaEditor("schedule", at, owner)];
      return [picker, labelled("changes each", unit), ...settings];
    },
  );
}
