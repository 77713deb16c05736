import { decode, encode } from "./link.js";
import { restartWithNextRace } from "./player.js";
import { openDefault } from "./results.js";
import { ask, latest, notice, Refusal } from "./server.js";
import { changeDetector } from "./signal.js";
import { DEFAULT_VIEW, noteDefaults, race, scenario, view } from "./state.js";

const SETTLE_MS = 250;
const scenarioChanged = changeDetector();
const viewChanged = changeDetector();
/** A race that came from the address bar is not written back to it. */
let arriving = true;
let timer = 0;

/** @param {unknown} stored a scenario or a file that holds one @param {View} seen @param {AbortSignal} [signal] */
export async function open(stored, seen, signal) {
  const checked = await ask("page/scenario", stored, { signal });
  const stated =
    stored instanceof Blob ? await new Response(stored).json().catch(() => checked) : stored;
  noteDefaults(stated, checked, true);
  view.set(seen);
  restartWithNextRace(seen.step);
  scenario.set(checked);
}

function openFirstPage() {
  view.set(DEFAULT_VIEW);
  restartWithNextRace();
  openDefault();
}

const openAddress = latest(
  async (/** @type {string} */ fragment, signal) => {
    clearTimeout(timer);
    arriving = true;
    if (fragment.length < 2) return openFirstPage();
    try {
      const stored = await decode(fragment);
      await open(stored.scenario, stored.view, signal);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      notice.set(`This link cannot be opened. ${error.message}`);
      if (race.value) arriving = false;
      else openFirstPage();
    }
  },
  { interrupt: true },
);

async function write() {
  if (!race.value || arriving) return;
  const isNewStep = scenarioChanged(race.value.scenario);
  if (!viewChanged(view.value) && !isNewStep) return;
  const fragment = await encode(race.value.scenario, view.value);
  if (!arriving) history[isNewStep ? "pushState" : "replaceState"](null, "", fragment);
}

function writeSoon() {
  clearTimeout(timer);
  timer = setTimeout(write, SETTLE_MS);
}

/** Keeps the address and the page in step, in both directions. */
export function keepHistory() {
  race.watch(() => {
    if (!arriving) return writeSoon();
    arriving = race.value?.scenario !== scenario.value;
    scenarioChanged(race.value?.scenario);
    viewChanged(view.value);
  });
  view.watch(writeSoon);
  addEventListener("hashchange", () => openAddress(location.hash));
  openAddress(location.hash);
}
