import { button, byId, el } from "../core/dom.js";
import { follow } from "../core/signal.js";
import { edit, offered, race, scenario, weightName } from "../core/state.js";
import { tuneAll } from "../dock/tune.js";
import { folded, group, numberField, slider } from "./fields.js";
import { addOptimizer, optimizerControls } from "./optimizers.js";
import { surfaceControls } from "./surface.js";

/** @type {(Pick<Parameter, "range" | "scale" | "kind" | "meaning"> & {name: "steps" | "noise" | "seed"})[]} */
const SLIDERS = [
  {
    name: "steps",
    range: [10, 5000],
    scale: "log",
    kind: "integer",
    meaning: "How long the race lasts.",
  },
  {
    name: "noise",
    range: [0, 2],
    scale: "linear",
    kind: "number",
    meaning: "Gaussian noise added to each gradient.",
  },
  {
    name: "seed",
    range: [0, 50],
    scale: "linear",
    kind: "integer",
    meaning: "Decides the noise and the shuffles.",
  },
];

/** @param {keyof Scenario} name */
const setter = (name) => (/** @type {unknown} */ value) =>
  edit((draft) => Object.assign(draft, { [name]: value }));

function raceControls() {
  const start = () =>
    [0, 1].map((axis) =>
      numberField(
        `start ${weightName(axis)}`,
        () => scenario.value.start?.[axis],
        (value) => edit((draft) => draft.start?.splice(axis, 1, value ?? 0)),
      ),
    );
  const rest = [
    numberField("target loss", () => scenario.value.target, setter("target"), "automatic"),
    numberField("steps per epoch", () => scenario.value.steps_per_epoch, setter("steps_per_epoch")),
  ];
  const sliders = SLIDERS.filter(({ name }) => offered.has(name)).map((each) =>
    slider(each, () => scenario.value[each.name], setter(each.name)),
  );
  return group(
    () => race.value?.weights,
    () => [...sliders, ...(offered.has("start") ? start() : []), ...(offered.has() ? rest : [])],
  );
}

export function mountSidebar() {
  const tune = button("Tune all", tuneAll, {
    className: "primary",
    title: "Give every optimizer its best rate, on an equal budget",
  });
  const title = (/** @type {string} */ text, /** @type {HTMLElement | false} */ action = false) =>
    el("div", { className: "title" }, el("h2", {}, text), action);
  const full = () => [
    title("Surface"),
    surfaceControls(),
    title("Optimizers", tune),
    optimizerControls(),
    addOptimizer(),
    folded("Steps, noise and start", raceControls),
  ];
  const brief = () => [
    optimizerControls(),
    surfaceControls(),
    raceControls(),
    offered.has("tune") && tune,
  ];
  const sidebar = group(() => 0, offered.has() ? full : brief, byId("controls"));
  follow([scenario, race], () => scenario.value.optimizers?.length && sidebar.sync());
}
