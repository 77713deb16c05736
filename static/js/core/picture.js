import { Answer } from "./answer.js";
import { evenly } from "./numbers.js";
import { HOLE } from "./packing.js";
import { askKept } from "./server.js";
import { race } from "./state.js";

/** @type {Answer<{surface: Scenario["surface"], domain: Domain, resolution: number}, Picture>} */
export const picture = new Answer(async ({ surface, domain, resolution }, signal) => {
  const body = { surface: { ...surface, domain }, resolution };
  const { head, next } = await askKept("page/surface", body, { signal, as: "packed" });
  const levels = Float32Array.from(next(Uint16Array, resolution ** 2), (level) =>
    level === HOLE ? Number.NaN : level / (HOLE - 1),
  );
  return { ...head, levels, x: evenly(domain[0], resolution), y: evenly(domain[1], resolution) };
}, {});

/** The last picture, unless it shows another formula than the race's. Its parameters may lag. */
export function pictureInUse() {
  const [drawn, raced] = [picture.value?.request.surface, race.value?.scenario.surface];
  const isSame = drawn?.name === raced?.name && drawn?.formula === raced?.formula;
  return (isSame && picture.value?.reply) || null;
}

/** Whether that picture is of the very surface that is raced, in whatever window. */
export const pictureIsTrue = () =>
  JSON.stringify(picture.value?.request.surface) === JSON.stringify(race.value?.scenario.surface);

/** The levels as Plotly takes them. @param {Picture} of @param {(level: number) => number} height */
export const rowsOf = ({ levels, resolution }, height = (level) => level) =>
  Array.from({ length: resolution }, (_, row) =>
    Array.from(levels.subarray(row * resolution, (row + 1) * resolution), (level) =>
      Number.isNaN(level) ? null : height(level),
    ),
  );
