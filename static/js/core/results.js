import { Answer } from "./answer.js";
import { entered } from "./entered.js";
import { idOf, kindKey, ORDER, SURFACE, valuesOf } from "./keys.js";
import { restartWithNextRace } from "./player.js";
import { resolve } from "./resolve.js";
import { ask, askKept, latest, notice, Refusal } from "./server.js";
import { follow } from "./signal.js";
import { focused, isRandom, look, race, refusal, soloAsShown, view, wantsByData } from "./state.js";

/** @param {{head: Loose, next: (Type: Float64ArrayConstructor, count: number) => Float64Array}} packed */
export function readRace({ head, next }) {
  for (const [index, run] of head.runs.entries()) {
    const [x, y, loss] = [0, 1, 2].map(() => next(Float64Array, run.length));
    const rate = run.scheduled ? next(Float64Array, run.length - 1) : null;
    const id = idOf(head.scenario.optimizers[index], index);
    Object.assign(run, { index, id, x, y, loss, rate });
  }
  return head;
}

/** @param {Scenario} asked @param {boolean} byData @param {AbortSignal} signal */
async function raceOf(asked, byData, signal) {
  const slow = asked.steps > 5000 || Boolean(asked.surface.data);
  const path = byData ? "page/race?by_data=true" : "page/race";
  // The first race is the one that a visitor comes back to.
  const asking = race.value ? ask : askKept;
  const reply = readRace(await asking(path, asked, { signal, slow, as: "packed" }));
  reply.scenario.surface.data = asked.surface.data;
  return reply;
}

const fetchRace = latest(async (/** @type {Entered} */ values, signal) => {
  const byData = wantsByData();
  try {
    const { reply, held } = await resolve(values, (asked) => raceOf(asked, byData, signal));
    if (notice.value && race.value) notice.set("");
    race.set({ ...reply, held, byData, entered: values, values: valuesOf(reply.scenario) });
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    refusal.set({ entered: values, message: error.message });
  }
});

/** @type {Answer<Scenario, Ensemble>} */
export const ensemble = new Answer((asked, signal) =>
  ask("api/v1/ensembles", asked, { signal, slow: true }),
);

/** Inside each step of one optimizer. @type {Answer<Scenario, Inspection>} */
export const inspection = new Answer(async (scenario, signal) => {
  const asked = { ...scenario, details: true };
  const { runs } = await ask("api/v1/trajectories", asked, { signal, slow: true });
  return { ...runs[0], id: scenario.optimizers[0].color, scenario };
}, {});

/** A new surface is seen whole and from its start, and the followed run stays the same one. */
function keepViewFitting() {
  let before = entered.value;
  entered.watch(() => {
    const now = entered.value;
    if (now[kindKey(SURFACE)] !== before[kindKey(SURFACE)]) {
      look({ window: null, camera: null });
      restartWithNextRace();
    }
    if (before[ORDER] && now[ORDER] !== before[ORDER])
      look({ focus: Math.max(0, now[ORDER].indexOf(before[ORDER][focused()])) });
    before = now;
  });
}

/** Keeps the results in step with what is entered. */
export function connect() {
  keepViewFitting();
  let asked = { values: entered.value, byData: false };
  // After the change that may come with it, such as a link's view.
  const askSoon = () =>
    queueMicrotask(() => {
      if (asked.values === entered.value && asked.byData === wantsByData()) return;
      asked = { values: entered.value, byData: wantsByData() };
      if (entered.value[ORDER]) fetchRace(entered.value);
    });
  entered.watch(askSoon);
  view.watch(askSoon);
  followRace();
}

/** Asks for what the view shows beside the race. */
export function followRace() {
  follow([race, view], () => {
    const [shown, { seeds, panel }] = [race.value, view.value];
    ensemble.want(shown && seeds && isRandom(shown) ? shown.scenario : null);
    inspection.want(shown && panel === "step" ? soloAsShown(shown, focused()) : null);
  });
}
