import { appearance } from "../core/appearance.js";
import { byId } from "../core/dom.js";
import { entered } from "../core/entered.js";
import { fontSize } from "../core/ink.js";
import { rounded } from "../core/numbers.js";
import { picture, pictureInUse } from "../core/picture.js";
import { clock } from "../core/player.js";
import { loadPlotly } from "../core/plotly.js";
import { ensemble, inspection } from "../core/results.js";
import { latest, notice } from "../core/server.js";
import { changeDetector, follow } from "../core/signal.js";
import { look, race, view } from "../core/state.js";
import { mountBasins, updateBasins } from "./basins.js";
import { Frame } from "./frame.js";
import { tool } from "./gestures.js";
import { Panel } from "./panel.js";
import { hasWebGL, Scene } from "./scene.js";

/** How long a picture must stay before Plotly is given the time to draw it. */
const STILL_MS = 250;
const stage = /** @type {HTMLElement} */ (byId("stage"));
/** @type {Panel[]} */
const panels = [];
/** Made once and kept: browsers allow only a few WebGL contexts. */
const scene = new Scene();
const gridChanged = changeDetector();
const frameChanged = changeDetector();
/** @type {unknown[]} */
let lastShown = [];
let [size, cell, timer] = ["", [0, 0], 0];

const inScene = () => view.value.mode === "3d";

/** The number of columns that shows the domain largest. @param {number} count @param {Domain} domain */
function bestColumns(count, domain) {
  const scale = (/** @type {number} */ columns) => {
    const rows = Math.ceil(count / columns);
    const [width, height] = [stage.clientWidth / columns - 8, stage.clientHeight / rows - 30];
    // A panel must also have room for its name.
    const room = Math.min(1, width / 110) ** 2;
    return new Frame(domain, width, height).scale * (columns * rows === count ? 1.15 : 1) * room;
  };
  return Array.from({ length: count }, (_, at) => at + 1).reduce((best, columns) =>
    scale(columns) > scale(best) ? columns : best,
  );
}

const handOver = latest(async () => {
  await loadPlotly();
  if (inScene()) await scene.draw(pictureInUse());
  for (const panel of [...panels]) {
    if (panels.includes(panel)) await panel.ground.refine();
    // Input is handled between panels.
    await new Promise((resolve) => setTimeout(resolve));
  }
});

function handOverSoon() {
  if (!picture.value && !picture.problem) return;
  clearTimeout(timer);
  timer = setTimeout(handOver, inScene() ? 0 : STILL_MS);
}

/** @param {Race} shown @param {Domain} wanted */
function arrange(shown, wanted) {
  const { mode } = view.value;
  const groups = inScene()
    ? []
    : mode === "overlay"
      ? [shown.runs]
      : shown.runs.map((run) => [run]);
  while (panels.length > groups.length) panels.pop()?.remove();
  while (panels.length < groups.length) {
    panels.push(new Panel(!panels.length));
    stage.append(panels[panels.length - 1].element);
  }
  if (!inScene()) scene.element.remove();
  else if (!scene.element.isConnected) stage.append(scene.element);
  if (
    gridChanged(
      groups.map((runs) => runs.length > 1),
      shown.home,
      size,
      appearance.value,
    )
  ) {
    const columns = groups.length ? bestColumns(groups.length, shown.home) : 1;
    stage.style.setProperty("--columns", String(columns));
    for (const [at, panel] of panels.entries()) panel.caption.hidden = groups[at].length > 1;
    const { clientWidth, clientHeight } = panels[0]?.area ?? stage;
    cell = [Math.max(clientWidth, 10), Math.max(clientHeight, 10)];
  }
  // The losses are there to be compared, so they are shown on all the panels or on none.
  const letters = Math.max(...shown.runs.map(({ label }) => label.length));
  stage.classList.toggle("terse", (0.8 * letters + 22) * fontSize() > cell[0]);
  return { groups, frame: new Frame(wanted, cell[0], cell[1]) };
}

function update() {
  const shown = race.value;
  if (!shown || !size) return;
  if (inScene() && !hasWebGL()) {
    notice.set("This browser has no WebGL, so the view stays in 2-D.");
    return look({ mode: "overlay" });
  }
  const wanted = view.value.window ?? shown.home;
  const { groups, frame } = arrange(shown, wanted);
  const sources = [shown, ensemble.current, appearance.value];
  const reframed = frameChanged(frame, view.value.mode, view.value.logHeight);
  if (reframed || sources.some((source, at) => source !== lastShown[at])) {
    lastShown = sources;
    for (const [at, panel] of panels.entries()) panel.show(frame, groups[at]);
    if (inScene()) scene.project();
  }
  const domain = /** @type {Domain} */ (
    (inScene() ? wanted : frame.domain).map((range) => range.map((end) => rounded(end, 14)))
  );
  const resolution = groups.length === 1 ? 128 : groups.length > 4 || inScene() ? 64 : 90;
  picture.want({ surface: shown.scenario.surface, domain, resolution });
  handOverSoon();
  updateBasins(panels);
}

/** The window and the camera as they are on screen, where the view leaves them open. */
export const framing = () =>
  inScene()
    ? { window: view.value.window ?? race.value?.home, camera: scene.camera }
    : { window: panels[0]?.frame.domain ?? view.value.window };

function mountTools() {
  const zoom = (/** @type {number} */ factor) => {
    const wanted = view.value.window ?? race.value?.home;
    if (!wanted) return;
    const [across, along] = wanted.map(([low, high]) => high - low);
    look({ window: new Frame(wanted, across, along).moved(factor) });
  };
  byId("zoom-in").onclick = () => zoom(1.5);
  byId("zoom-out").onclick = () => zoom(1 / 1.5);
  byId("zoom-home").onclick = () => look({ window: null, camera: null });
  byId("pan").onclick = () => {
    tool.pans = !tool.pans;
    byId("pan").setAttribute("aria-pressed", tool.pans);
    stage.classList.toggle("pans", tool.pans);
  };
  follow([view], () => Object.assign(byId("playground").dataset, { mode: view.value.mode }));
}

export function mountStage() {
  mountTools();
  mountBasins();
  new ResizeObserver(() => {
    size = stage.clientWidth ? `${stage.clientWidth} ${stage.clientHeight}` : "";
    requestAnimationFrame(update);
  }).observe(stage);
  follow([race, view, ensemble, appearance], update);
  picture.watch(() => {
    if (picture.problem) notice.set(`The surface cannot be drawn. ${picture.problem}`);
    for (const panel of panels) panel.showGround();
    handOverSoon();
  });
  entered.watch(() => panels.map((panel) => panel.placeHandle()));
  inspection.watch(() => panels.map((panel) => panel.annotate()));
  clock.watch(() => {
    if (inScene()) scene.advance();
    for (const panel of panels) {
      panel.trails.advance();
      panel.annotate();
    }
  });
}
