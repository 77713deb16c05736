import { appearance } from "../core/appearance.js";
import { byId } from "../core/dom.js";
import { rounded } from "../core/numbers.js";
import { clock } from "../core/player.js";
import { loadPicture } from "../core/results.js";
import { latest, notice } from "../core/server.js";
import { changeDetector, follow } from "../core/signal.js";
import { ensemble, inspection, look, picture, race, scenario, view } from "../core/state.js";
import { updateBasins } from "./basins.js";
import { Frame } from "./frame.js";
import { tool } from "./gestures.js";
import { Panel } from "./panel.js";
import { hasWebGL, Scene } from "./scene.js";

const stage = /** @type {HTMLElement} */ (byId("stage"));
/** @type {Panel[]} */
const panels = [];
/** Made once and kept: browsers allow only a few WebGL contexts. */
const scene = new Scene();
const sampleChanged = changeDetector();
const gridChanged = changeDetector();
const frameChanged = changeDetector();
/** @type {unknown[]} */
let lastShown = [];

const inScene = () => view.value.mode === "3d";

/** The number of columns that shows the domain largest. @param {number} count @param {Domain} domain */
function bestColumns(count, domain) {
  const scale = (/** @type {number} */ columns) => {
    const rows = Math.ceil(count / columns);
    const frame = new Frame(
      domain,
      stage.clientWidth / columns - 8,
      stage.clientHeight / rows - 36,
    );
    return frame.scale * (columns * rows === count ? 1.15 : 1);
  };
  return Array.from({ length: count }, (_, at) => at + 1).reduce((best, columns) =>
    scale(columns) > scale(best) ? columns : best,
  );
}

const drawGround = latest(async () => {
  if (picture.value && inScene()) await scene.draw(picture.value);
  for (const panel of [...panels]) {
    if (picture.value && panels.includes(panel)) await panel.drawGround(picture.value);
    // Input is handled between panels.
    await new Promise((resolve) => setTimeout(resolve));
  }
});

const resample = latest(
  async (/** @type {[Scenario["surface"], Domain, number]} */ request, signal) => {
    await loadPicture(...request, signal);
    await drawGround(null);
  },
);

/** @param {Race} shown @param {Domain} wanted */
function arrange(shown, wanted) {
  const groups = inScene()
    ? []
    : view.value.mode === "overlay"
      ? [shown.runs]
      : shown.runs.map((run) => [run]);
  while (panels.length > groups.length) panels.pop()?.remove();
  while (panels.length < groups.length) stage.append(panels[panels.push(new Panel()) - 1].element);
  if (!inScene()) scene.element.remove();
  else if (!scene.element.isConnected) stage.append(scene.element);
  if (gridChanged(groups.length, shown.home, stage.dataset.size, appearance.value)) {
    stage.style.setProperty("--count", String(groups.length));
    stage.style.setProperty(
      "--columns",
      String(groups.length ? bestColumns(groups.length, shown.home) : 1),
    );
    const area = panels[0]?.area ?? scene.element;
    stage.dataset.cell = `${area.clientWidth} ${area.clientHeight}`;
  }
  const [width, height] = (stage.dataset.cell ?? "").split(" ").map(Number);
  return { groups, frame: new Frame(wanted, Math.max(width, 10), Math.max(height, 10)) };
}

function update() {
  const shown = race.value;
  if (!shown || !stage.dataset.size) return;
  if (inScene() && !hasWebGL()) {
    notice.set("This browser has no WebGL, so the view stays in 2-D.");
    return look({ mode: "overlay" });
  }
  const wanted = view.value.window ?? shown.home;
  const { groups, frame } = arrange(shown, wanted);
  const sources = [shown, ensemble.value, appearance.value];
  const reframed = frameChanged(frame, view.value.mode, view.value.axis, view.value.logHeight);
  if (reframed || sources.some((source, at) => source !== lastShown[at])) {
    lastShown = sources;
    for (const [at, panel] of panels.entries()) panel.show(frame, groups[at]);
    if (inScene()) scene.project();
  }
  const domain = /** @type {Domain} */ (
    (inScene() ? wanted : frame.domain).map((range) => range.map((end) => rounded(end, 12)))
  );
  const resolution = groups.length === 1 ? 140 : groups.length > 4 || inScene() ? 64 : 90;
  if (sampleChanged(shown.scenario.surface, domain, resolution))
    resample([shown.scenario.surface, domain, resolution]);
  else if (reframed || inScene()) drawGround(null);
  updateBasins(panels);
}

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
  follow([view], () => {
    Object.assign(byId("playground").dataset, { mode: view.value.mode, basins: view.value.basins });
  });
}

export function mountStage() {
  mountTools();
  new ResizeObserver(() => {
    stage.dataset.size = stage.clientWidth ? `${stage.clientWidth} ${stage.clientHeight}` : "";
    requestAnimationFrame(update);
  }).observe(stage);
  follow([race, view, ensemble, appearance], update);
  appearance.watch(() => drawGround(null));
  scenario.watch(() => panels.map((panel) => panel.placeHandle()));
  inspection.watch(() => panels.map((panel) => panel.annotate()));
  clock.watch(() => {
    if (inScene()) scene.trails.advance();
    for (const panel of panels) {
      panel.trails.advance();
      panel.annotate();
    }
  });
}
