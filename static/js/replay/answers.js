// The recording in the server's place.
import { begin, entered } from "../core/entered.js";
import { valuesOf } from "../core/keys.js";
import { readRace } from "../core/results.js";
import { Signal } from "../core/signal.js";
import { race } from "../core/state.js";
import { basinsIn, surfaceIn } from "./ground.js";
import { arrayOf, recording } from "./recording.js";

/** Where the sliders stand. */
export const stop = new Signal(recording.stops[0]);

export const groundNow = () => recording.grids[stop.value.ground];

/** Puts the stop's race on screen. */
export function showRace() {
  const { head, arrays } = stop.value;
  const waiting = [...arrays];
  const next = () => arrayOf(Float64Array, /** @type {number} */ (waiting.shift()));
  const reply = readRace({ head: structuredClone(head), next });
  begin(valuesOf(reply.scenario));
  race.set({ ...reply, held: new Map(), entered: entered.value, values: entered.value });
}

/** @param {number} number */
const seriesOf = (number) => [...arrayOf(Float64Array, number)];

/** @type {Record<string, (body: Loose) => unknown>} */
const ANSWERS = {
  "page/surface": ({ surface, resolution }) => surfaceIn(groundNow(), surface.domain, resolution),
  "api/v1/sweeps"({ optimizers: [{ color }], axes }) {
    const index = race.value?.runs.findIndex(({ id }) => id === color) ?? 0;
    return basinsIn(recording.grids[stop.value.basins[index]], axes);
  },
  "api/v1/ensembles"() {
    const { ensemble } = stop.value;
    const runs = ensemble?.runs.map((run) =>
      Object.fromEntries(Object.entries(run).map(([name, number]) => [name, seriesOf(number)])),
    );
    return ensemble && { steps: seriesOf(ensemble.steps), runs };
  },
};

/** @param {string} path @param {unknown} body */
export const answer = (path, body) => ANSWERS[path](body);
