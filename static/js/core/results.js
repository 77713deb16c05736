import { evenly } from "./numbers.js";
import { ask, latest, notice, RELEASE, Refusal } from "./server.js";
import { changeDetector, follow } from "./signal.js";
import { edit, ensemble, isRandom, noteDefaults, picture, race, scenario, view } from "./state.js";

const HOLE = 65535;
const LONGEST_QUERY = 1500;

/** @param {string} text */
export function bytesOf(text) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return bytes;
}

/** @param {string} text */
function unpack(text, origin = 0, unit = 1) {
  const values = new Float64Array(new Float32Array(bytesOf(text).buffer));
  for (let at = 0; at < values.length; at++) values[at] = origin + values[at] * unit;
  return values;
}

/** @type {Scenario | null} */
let answered = null;

const fetchRace = latest(async (/** @type {Scenario} */ asked, signal) => {
  let reply;
  try {
    reply = await ask("page/race", asked, {
      signal,
      slow: asked.steps > 5000 || Boolean(asked.surface.data),
    });
  } catch (error) {
    if (asked !== scenario.value) return;
    const newFormula = asked.surface.formula !== race.value?.scenario.surface.formula;
    if (!(error instanceof Refusal && error.fault.field === "start" && newFormula && asked.start))
      throw error;
    // The old start is off the new surface, so the server picks one.
    edit((draft) => delete draft.start);
    return;
  }
  if (asked.surface.data) reply.scenario.surface.data = asked.surface.data;
  const [x, y] = reply.scenario.start;
  for (const [index, run] of reply.runs.entries()) {
    Object.assign(run, {
      index,
      x: unpack(run.x, x),
      y: unpack(run.y, y),
      excess: unpack(run.excess, 0, reply.loss_unit),
      rate: run.rate === null ? null : unpack(run.rate),
    });
  }
  if (asked === scenario.value) {
    answered = reply.scenario;
    noteDefaults(asked, reply.scenario);
    scenario.set(reply.scenario);
  }
  if (notice.value && race.value) notice.set("");
  race.set(reply);
});

/** @param {Scenario["surface"]} surface @param {Domain} domain @param {number} resolution @param {AbortSignal} signal */
export async function loadPicture(surface, domain, resolution, signal) {
  const body = { surface: { ...surface, domain }, resolution };
  const query = new URLSearchParams({ release: RELEASE, body: JSON.stringify(body) }).toString();
  // The browser keeps what it asks for by GET.
  const short = query.length < LONGEST_QUERY;
  const reply = await ask(
    short ? `page/surface?${query}` : "page/surface",
    short ? undefined : body,
    { signal, slow: !short },
  );
  const flat = Array.from(new Uint16Array(bytesOf(reply.levels).buffer), (level) =>
    level === HOLE ? null : level / (HOLE - 1),
  );
  const levels = Array.from({ length: resolution }, (_, row) =>
    flat.slice(row * resolution, (row + 1) * resolution),
  );
  picture.set({
    ...reply,
    levels,
    x: evenly(domain[0], resolution),
    y: evenly(domain[1], resolution),
  });
}

const fetchEnsemble = latest(
  async (/** @type {Scenario | null} */ asked, signal) => {
    if (asked) ensemble.set(await ask("api/v1/ensembles", asked, { signal, slow: true }));
  },
  { interrupt: true },
);

/** Keeps the results in step with the scenario. */
export function connect() {
  scenario.watch(() => scenario.value !== answered && fetchRace(scenario.value));
  const changed = changeDetector();
  follow([race, view], () => {
    const asked =
      race.value && view.value.seeds && isRandom(race.value) ? race.value.scenario : null;
    if (!changed(asked)) return;
    if (ensemble.value) ensemble.set(null);
    fetchEnsemble(asked);
  });
}

/** Asks for the default race, which the reply then spells out. */
export const openDefault = () =>
  scenario.set(/** @type {Loose} */ ({ surface: { name: "bowl", params: {} } }));
