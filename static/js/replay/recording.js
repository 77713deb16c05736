// Reads what app/export/replay/ has recorded.
import { HOLE, unpack } from "../core/packing.js";

/** @typedef {{domain: Domain, resolution: number} & Record<string, Loose>} Grid */
/**
 * The replies for one place of the sliders. Its numbers index the arrays and the grids.
 * @typedef {object} Stop
 * @property {number[]} values
 * @property {Loose} head
 * @property {string[]} caption the surface, and the settings
 * @property {number[]} arrays
 * @property {number} ground
 * @property {number[]} basins
 * @property {{steps: number, runs: Record<string, number>[]} | null} ensemble
 */

const MIDDLE = 128;
const { head, next } = unpack(/** @type {Loose} */ (window).packedRecording);
/** @type {Uint8Array[]} */
const planes = head.lengths.map((/** @type {number} */ length) => next(Uint8Array, length));

/** @type {{view: View, sliders: {name: string, run: number | null}[], stops: Stop[], grids: Grid[][]}} */
export const recording = head;

/**
 * @template T
 * @param {{new (buffer: ArrayBuffer): T, BYTES_PER_ELEMENT: number}} Type @param {number} number
 */
export function arrayOf(Type, number) {
  const [stored, size] = [planes[number], Type.BYTES_PER_ELEMENT];
  const count = stored.length / size;
  return new Type(
    stored.map((_, at) => stored[(at % size) * count + Math.floor(at / size)]).buffer,
  );
}

/** The loss at each point, row by row; NaN where it is undefined. @param {Grid} grid */
export function lossesOf({ levels, resolution, relief: { base, scale, top } }) {
  const steps = arrayOf(Uint16Array, levels).map((step) => step - MIDDLE);
  for (let pass = 0; pass < 2; pass++)
    for (let at = 0; at < steps.length; at++) if (at % resolution) steps[at] += steps[at - 1];
  for (let at = resolution; at < steps.length; at++) steps[at] += steps[at - resolution];
  return Float64Array.from(steps, (step) =>
    step === HOLE ? Number.NaN : base + scale * Math.expm1((step / (HOLE - 1)) * top),
  );
}
