import { Answer } from "../core/answer.js";
import { appearance } from "../core/appearance.js";
import { style } from "../core/catalog.js";
import { byId, setText } from "../core/dom.js";
import { extent } from "../core/numbers.js";
import { ask } from "../core/server.js";
import { follow } from "../core/signal.js";
import { focused, race, soloAsShown, view } from "../core/state.js";
import { focusPicker } from "../dock/dock.js";

/** @typedef {import("./panel.js").Panel} Panel */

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
        image.data.set(
          [...style.basins[found % style.basins.length].map((channel) => channel * light), 150],
          at,
        );
      }
    }
  }
  return image;
}

/** @typedef {{scenario: Scenario, domain: Domain, shape: number}} Wanted one panel's map */

/** @param {Wanted} wanted @param {number} cells @param {AbortSignal} signal */
function sweep({ scenario, domain, shape }, cells, signal) {
  // Data makes every step dearer, so its maps are coarser.
  const afforded = Math.min(cells, 1.2e9 / ((race.value?.rows || 1) * scenario.steps));
  const axes = [shape, 1 / shape].map((ratio, axis) => {
    const [low, high] = domain[axis];
    const count = Math.max(4, Math.round(Math.sqrt(afforded * ratio)));
    const half = (high - low) / count / 2;
    return { over: `start.${"xy"[axis]}`, from: low + half, to: high - half, count };
  });
  const body = { ...scenario, axes, fields: ["basin", "rested_at"] };
  return ask("api/v1/sweeps", body, { signal, slow: true });
}

/** Coarse maps at once, then sharp ones, each by the scenario that it is of. @type {Answer<Wanted[], Map<string, Loose>>} */
const maps = new Answer(async function* (wanted, signal) {
  const found = new Map(maps.value?.reply);
  const keys = wanted.map(({ scenario }) => JSON.stringify(scenario));
  for (const key of found.keys()) if (!keys.includes(key)) found.delete(key);
  // A drag asks only once it slows.
  await new Promise((resolve) => setTimeout(resolve, 60));
  for (const cells of CELLS) {
    for (const [at, each] of wanted.entries()) {
      const known = found.get(keys[at]);
      if (String(known?.domain) === String(each.domain) && known.cells >= cells) continue;
      found.set(keys[at], { ...(await sweep(each, cells, signal)), domain: each.domain, cells });
      yield found;
    }
  }
  yield found;
});

/** @type {{panel: Panel, wanted: Wanted | null}[]} */
let shown = [];
/** @type {WeakMap<Panel, unknown[]>} */
const painted = new WeakMap();

/** A map of another window is still true where it lies. One of other settings is not shown. */
function showMaps() {
  for (const { panel, wanted } of shown) {
    const map = wanted && maps.value?.reply.get(JSON.stringify(wanted.scenario));
    const [before, look] = painted.get(panel) ?? [];
    if (map === before && look === appearance.value) continue;
    painted.set(panel, [map, appearance.value]);
    panel.showBasins(map ? { image: paint(map), domain: map.domain } : null);
  }
  setText(byId("basin-problem"), maps.problem);
}

/** Colours each start by the minimum that it reaches. @param {Panel[]} panels */
export function updateBasins(panels) {
  shown = panels.map((panel) => {
    if (!race.value || !view.value.basins) return { panel, wanted: null };
    const { runs, frame } = panel;
    const alone = soloAsShown(race.value, runs.length === 1 ? runs[0].index : focused());
    const scenario = { ...alone, start: undefined };
    return { panel, wanted: { scenario, domain: frame.domain, shape: frame.width / frame.height } };
  });
  const wanted = shown.flatMap((each) => each.wanted ?? []);
  maps.want(wanted.length ? wanted : null);
  showMaps();
}

/** The key says whose basins they are. */
export function mountBasins() {
  const picker = focusPicker("Basins of", "Optimizer whose basins are shown");
  byId("basin-key").prepend(picker.element);
  maps.watch(showMaps);
  follow([race, view], () => {
    const { basins, mode } = view.value;
    byId("basin-key").hidden = !basins || mode === "3d";
    byId("basin-owners").hidden = mode === "overlay";
    picker.element.hidden = mode !== "overlay";
    if (basins) picker.sync();
  });
}
