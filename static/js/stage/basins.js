import { appearance } from "../core/appearance.js";
import { extent } from "../core/numbers.js";
import { ask, latest } from "../core/server.js";
import { changeDetector } from "../core/signal.js";
import { focused, race, solo, view } from "../core/state.js";

/** @typedef {import("./panel.js").Panel} Panel */

/** Paul Tol's light scheme, which stays distinct with colour blindness. */
const HUES = [
  [119, 170, 221],
  [238, 136, 102],
  [238, 221, 136],
  [68, 187, 153],
  [255, 170, 187],
  [153, 221, 255],
  [187, 204, 51],
];
const CELLS = [1500, 40_000];

/** @param {{basin: Series[], rested_at: Series[]}} reply */
function paint({ basin, rested_at: rested }) {
  const image = new ImageData(basin[0].length, basin.length);
  const slowest = Math.max(1, extent(rested)[1]);
  const dim = appearance.value.theme === "dark" ? 0.62 : 1;
  for (const [row, cells] of basin.entries()) {
    for (const [column, found] of cells.entries()) {
      const time = rested[row][column];
      const at = 4 * ((basin.length - 1 - row) * image.width + column);
      if (time === null) image.data.set([60, 60, 66, (row + column) % 4 < 2 ? 150 : 70], at);
      else if (found !== null) {
        const light = (1.12 - 0.6 * Math.sqrt(time / slowest)) * dim;
        image.data.set([...HUES[found % HUES.length].map((channel) => channel * light), 150], at);
      }
    }
  }
  return image;
}

const load = latest(
  async (/** @type {{panel: Panel, request: object}[]} */ maps, signal) => {
    for (const cells of CELLS) {
      for (const { panel, request } of maps) {
        const { domain, width, height } = panel.frame;
        // Data makes every step dearer, so its maps are coarser.
        const afforded = Math.min(
          cells,
          1.2e9 / ((race.value?.rows || 1) * (race.value?.scenario.steps ?? 1)),
        );
        const axes = [width / height, height / width].map((ratio, axis) => {
          const [low, high] = domain[axis];
          const count = Math.max(4, Math.round(Math.sqrt(afforded * ratio)));
          const half = (high - low) / count / 2;
          return { over: `start.${"xy"[axis]}`, from: low + half, to: high - half, count };
        });
        const reply = await ask(
          "api/v1/sweeps",
          { ...request, axes, fields: ["basin", "rested_at"] },
          { signal, slow: true },
        );
        signal.throwIfAborted();
        panel.showBasins({ image: paint(reply), domain });
      }
    }
  },
  { interrupt: true },
);

const changed = changeDetector();
const surfaceChanged = changeDetector();
let timer = 0;

/** Colours each start by the minimum it reaches: coarsely at once, then sharply. @param {Panel[]} panels */
export function updateBasins(panels) {
  const shown = race.value;
  const wanted = shown && view.value.basins ? panels : [];
  const maps = wanted.map((panel) => {
    const index = panel.runs.length === 1 ? panel.runs[0].index : focused();
    return { panel, request: { ...solo(/** @type {Race} */ (shown), index), start: undefined } };
  });
  if (
    !changed(
      maps.map(({ panel, request }) => [panel.frame.domain, request]),
      appearance.value.theme,
    )
  )
    return;
  if (surfaceChanged(maps[0]?.request.surface) || !maps.length)
    for (const panel of panels) panel.showBasins(null);
  clearTimeout(timer);
  timer = setTimeout(() => load(maps), 60);
}
