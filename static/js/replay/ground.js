// The surface and its basins in any window, from nested grids that come finest first.
import { clamp, evenly } from "../core/numbers.js";
import { HOLE } from "../core/packing.js";
import { arrayOf, lossesOf } from "./recording.js";

/** @typedef {import("./recording.js").Grid} Grid */

/** Along a window. With fewer, contours would show the grid rather than the surface. */
const FEWEST_CELLS = 24;
/** The widest view, in opening windows. */
const WIDEST = 2;
/** @type {WeakMap<Grid, Float64Array>} */
const opened = new WeakMap();

/** @param {Domain} domain @param {number} x @param {number} y */
const holds = ([[left, right], [bottom, top]], x, y) =>
  x >= left && x <= right && y >= bottom && y <= top;

/** @param {Domain} domain */
const sidesOf = (domain) => domain.map(([low, high]) => high - low);

/** A point's column and row, with fractions. @param {Grid} grid @param {Pair} point */
const placeIn = ({ domain, resolution }, point) =>
  domain.map(([low, high], axis) => ((point[axis] - low) / (high - low)) * (resolution - 1));

/** The parts of a cubic through the points at 0, 1, 2 and 3. @param {number} t */
const cubic = (t) => [
  ((1 - t) * (t - 2) * (t - 3)) / 6,
  (t * (t - 2) * (t - 3)) / 2,
  (t * (1 - t) * (t - 3)) / 2,
  (t * (t - 1) * (t - 2)) / 6,
];

/** @param {Grid[]} grids @param {number} x @param {number} y */
function lossAt(grids, x, y) {
  const grid = grids.find(({ domain }) => holds(domain, x, y));
  if (!grid) return Number.NaN;
  const losses = opened.get(grid) ?? lossesOf(grid);
  opened.set(grid, losses);
  const place = placeIn(grid, [x, y]);
  const [left, bottom] = place.map((at) => clamp(Math.floor(at) - 1, 0, grid.resolution - 4));
  const [across, up] = [cubic(place[0] - left), cubic(place[1] - bottom)];
  let [sum, least, most] = [0, Infinity, -Infinity];
  for (let at = 0; at < 16; at++) {
    const loss = losses[(bottom + (at >> 2)) * grid.resolution + left + (at & 3)];
    sum += loss * across[at & 3] * up[at >> 2];
    [least, most] = [Math.min(least, loss), Math.max(most, loss)];
  }
  // Beside a cliff, a cubic would dig a pit that is not there.
  const nearest = losses[Math.round(place[1]) * grid.resolution + Math.round(place[0])];
  return Number.isNaN(sum) ? nearest : clamp(sum, 2 * least - Math.max(nearest, least), most);
}

/** As the server chooses it (app/surfaces/grid.py), so that the contours are the page's. @param {Float64Array} losses */
function reliefOf(losses) {
  const sorted = losses.filter((loss) => Math.abs(loss) < 1e300).sort();
  const base = sorted[0] ?? 0;
  const [low, middle, top] = [0.04, 0.5, 1].map(
    (share) => sorted[Math.floor(share * (sorted.length - 1))] - base,
  );
  if (!(top > 0)) return { base, scale: 1, top: 1 };
  const scale = middle > top / 2.5 ? top : Math.max(low / 3, top * 1e-7, 1e-300);
  return { base, scale, top: Math.log1p(top / scale) };
}

/** What `page/surface` would give, once unpacked. @param {Grid[]} grids @param {Domain} domain @param {number} resolution */
export function surfaceIn(grids, domain, resolution) {
  const [xs, ys] = domain.map((range) => evenly(range, resolution));
  const losses = new Float64Array(resolution ** 2).map((_, at) =>
    lossAt(grids, xs[at % resolution], ys[Math.floor(at / resolution)]),
  );
  const relief = reliefOf(losses);
  const levels = Uint16Array.from(losses, (loss) => {
    const level = Math.log1p((loss - relief.base) / relief.scale) / relief.top;
    return Number.isNaN(level) ? HOLE : Math.round(clamp(level, 0, 1) * (HOLE - 1));
  });
  // Each point comes from the finest grid that holds it.
  const points = grids.flatMap((grid) =>
    grid.critical_points.filter(
      (/** @type {Landmark} */ { x, y }) =>
        holds(domain, x, y) && grid === grids.find((each) => holds(each.domain, x, y)),
    ),
  );
  const head = { domain, resolution, relief, critical_points: points, weights: grids[0].weights };
  return { head, next: () => levels };
}

/** What a sweep over the starts would give. @param {Grid[]} grids @param {{from: number, to: number, count: number}[]} axes */
export function basinsIn(grids, axes) {
  const [xs, ys] = axes.map(({ from, to, count }) => evenly([from, to], count));
  /** @param {string} field @param {number | null} beyond what no grid holds is left bare */
  const cells = (field, beyond) => {
    const arrays = grids.map((grid) => arrayOf(Uint32Array, grid[field]));
    return ys.map((y) =>
      xs.map((x) => {
        const at = grids.findIndex(({ domain }) => holds(domain, x, y));
        if (at < 0) return beyond;
        const [column, row] = placeIn(grids[at], [x, y]).map(Math.round);
        const value = arrays[at][row * grids[at].resolution + column];
        return value ? value - 1 : null;
      }),
    );
  };
  return { basin: cells("basin", null), rested_at: cells("rested_at", 0) };
}

/**
 * The window, moved as little as puts it inside a grid that shows it well, or null if none is near.
 * @param {Grid[]} grids @param {Domain} home @param {Domain} wanted
 */
export function withinReach(grids, home, wanted) {
  const sides = sidesOf(wanted);
  if (Math.min(...sides) > WIDEST * Math.max(...sidesOf(home))) return null;
  const [shift] = grids
    .filter(({ domain, resolution }) => {
      const shares = sidesOf(domain).map((side, axis) => sides[axis] / side);
      return Math.max(...shares) <= 1 && Math.max(...shares) * resolution >= FEWEST_CELLS;
    })
    .map(({ domain }) =>
      wanted.map(([low, high], axis) => clamp(0, domain[axis][0] - low, domain[axis][1] - high)),
    )
    .sort((a, b) => Math.hypot(...a) - Math.hypot(...b));
  if (!shift || Math.hypot(...shift) > Math.max(...sides) / 4) return null;
  return /** @type {Domain} */ (wanted.map((range, axis) => range.map((end) => end + shift[axis])));
}
