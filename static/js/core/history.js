import { entryFor, show } from "./adopt.js";
import { examples } from "./catalog.js";
import { entered } from "./entered.js";
import { valuesOf } from "./keys.js";
import { decode, encode } from "./link.js";
import { assumeAccepted } from "./resolve.js";
import { ask, latest, notice, RELEASE, Refusal } from "./server.js";
import { changeDetector } from "./signal.js";
import { DEFAULT_VIEW, race, refusal, view } from "./state.js";

const SETTLE_MS = 250;
const scenarioChanged = changeDetector();
const viewChanged = changeDetector();
/** What came from the address bar is not written back to it. @type {Entered | null} */
let fromAddress = null;
let arriving = true;
let timer = 0;

/** @param {Example} example */
export const openExample = ({ scenario, view }) =>
  show(entryFor(scenario), { ...DEFAULT_VIEW, ...view });

/**
 * Links and files state their defaults too. Those stay behind with their surface; the rest was typed.
 * @param {unknown} stored a scenario or a file that holds one @param {View} seen @param {AbortSignal} [signal]
 */
export async function open(stored, seen, signal) {
  const { scenario, defaults } = await ask("page/scenario", stored, { signal });
  const [stated, usual] = [valuesOf(scenario), valuesOf(defaults)];
  const isDefault = (/** @type {string} */ key) =>
    /^\w+\/\w+\/(lr|start|domain)$/.test(key) && String(stated[key]) === String(usual[key]);
  show(entryFor(scenario, isDefault), seen);
}

/** @param {string} fragment @param {AbortSignal} signal */
async function openFragment(fragment, signal) {
  const stored = await decode(fragment);
  const kept = history.state;
  // This tab's own history holds more than a link does: what is typed, unfinished or waiting.
  if (kept?.release !== RELEASE || kept.fragment !== fragment)
    return open(stored.scenario, stored.view, signal);
  assumeAccepted(valuesOf(/** @type {Scenario} */ (stored.scenario)));
  show(kept.entered, stored.view);
}

const openAddress = latest(
  async (/** @type {string} */ fragment, signal) => {
    clearTimeout(timer);
    arriving = true;
    try {
      if (fragment.length < 2) openExample(examples[0]);
      else await openFragment(fragment, signal);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      notice.set(`This link cannot be opened. ${error.message}`);
      if (!race.value) openExample(examples[0]);
    }
    [arriving, fromAddress] = [false, entered.value];
    viewChanged(view.value);
  },
  { interrupt: true },
);

async function write() {
  if (!race.value || arriving) return;
  const isNewStep = scenarioChanged(race.value.scenario) && race.value.entered !== fromAddress;
  if (!viewChanged(view.value) && entered.value === fromAddress) return;
  fromAddress = null;
  const fragment = await encode(race.value.scenario, view.value);
  const kept = { release: RELEASE, fragment, entered: entered.value };
  if (!arriving) history[isNewStep ? "pushState" : "replaceState"](kept, "", fragment);
}

function writeSoon() {
  clearTimeout(timer);
  timer = setTimeout(write, SETTLE_MS);
}

/** Keeps the address and the page in step, in both directions. */
export function keepHistory() {
  race.watch(() => {
    if (race.value?.entered === fromAddress) scenarioChanged(race.value?.scenario);
    writeSoon();
  });
  view.watch(writeSoon);
  refusal.watch(writeSoon);
  addEventListener("hashchange", () => openAddress(location.hash));
  openAddress(location.hash);
}
