// What all the runs share: steps, noise, the start and the target.
import { catalog } from "../core/catalog.js";
import { el, labelled } from "../core/dom.js";
import { SURFACE } from "../core/keys.js";
import { offered, race, weightName } from "../core/state.js";
import { bound } from "./binding.js";
import { keyAt, kindAt } from "./choice.js";
import { group, numberBox, numberField } from "./fields.js";
import { slider } from "./slider.js";

/** @type {import("./slider.js").Setting[]} */
const SLIDERS = [
  {
    name: "steps",
    range: [10, 5000],
    allowed: [1, catalog.limits.steps],
    scale: "log",
    kind: "integer",
    meaning: "How long the race lasts.",
  },
  {
    name: "noise",
    range: [0, 2],
    allowed: [0, Infinity],
    scale: "linear",
    meaning: "Gaussian noise added to each gradient.",
  },
  {
    name: "seed",
    range: [0, 50],
    allowed: [0, Infinity],
    scale: "linear",
    kind: "integer",
    meaning: "Decides the noise and the shuffles.",
  },
];

/** Emptying either box gives back the surface's own start. @returns {Control} */
function startBoxes() {
  const start = bound(keyAt(SURFACE, "start"));
  const boxes = [0, 1].map((axis) =>
    numberBox(`start ${weightName(axis)}`, {
      ...start,
      get: () => start.get()?.[axis],
      set(value) {
        const [x, y] = start.get() ?? [0, 0];
        start.set(value === undefined ? undefined : axis ? [x, value] : [value, y]);
      },
      // Text that is no number is one box's fault, and a point off the surface is both's.
      problem: () =>
        start.get()?.[1 - axis]?.problem && !start.get()[axis]?.problem
          ? ""
          : (start.problem?.() ?? ""),
    }),
  );
  const rows = boxes.map(({ input }, axis) => labelled(`start ${weightName(axis)}`, input));
  const sync = () => {
    for (const box of boxes) box.sync();
    boxes[1].problem.hidden = boxes[1].problem.textContent === boxes[0].problem.textContent;
  };
  const problems = boxes.map(({ problem }) => problem);
  return { element: el("div", { className: "group start" }, ...rows, ...problems), sync };
}

export const conditionControls = () =>
  group(
    () => [kindAt(SURFACE), race.value?.weights],
    () => [
      ...SLIDERS.filter(({ name }) => offered.has(name)).map((each) =>
        slider(each, bound(each.name)),
      ),
      (offered.has() || (offered.has("start") && !offered.has("surface"))) && startBoxes(),
      offered.has() && numberField("target loss", bound(keyAt(SURFACE, "target")), "automatic"),
      offered.has() && numberField("steps per epoch", bound("steps_per_epoch")),
    ],
  );
