import { canSuit, entryFor, show } from "./adopt.js";
import { examples } from "./catalog.js";
import { entered } from "./entered.js";
import { valuesOf } from "./keys.js";
import { decode, linkTo } from "./link.js";
import { ask, latest, notice, RELEASE, Refusal, ROOT } from "./server.js";
import { changeDetector } from "./signal.js";
import { DEFAULT_VIEW, isCurrent, race, refusal, view } from "./state.js";
import { keep, recall } from "./storage.js";
import { assumeUsable, usableFor } from "./usable.js";

const SETTLE_MS = 250;
const LEFT = "left";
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
 * @param {unknown} stored a scenario or a file that holds one @param {View} seen
 * @param {unknown[]} suggested other keys that were not typed @param {AbortSignal} [signal]
 */
export async function open(stored, seen, suggested = [], signal = undefined) {
  const { scenario, defaults } = await ask("page/scenario", stored, { signal });
  const [stated, usual] = [valuesOf(scenario), valuesOf(defaults)];
  const isDefault = (/** @type {string} */ key) =>
    /^\w+\/\w+\/(lr|start|domain)$/.test(key) && String(stated[key]) === String(usual[key]);
  show(
    entryFor(scenario, (key) => isDefault(key) || (suggested.includes(key) && canSuit(key))),
    seen,
  );
}

/** More than a link holds: what is typed, unfinished or waiting. @param {string} fragment */
const snapshot = (fragment) => ({
  release: RELEASE,
  fragment,
  entered: entered.value,
  usable: usableFor(entered.value),
  view: view.value,
});

/** Shows a snapshot, if it was taken at this address. @param {Loose} kept @param {string} fragment */
function restore(kept, fragment) {
  if (kept?.release !== RELEASE || kept.fragment !== fragment) return false;
  assumeUsable(kept.usable);
  show(kept.entered, kept.view);
  return true;
}

/** @param {string} fragment @param {AbortSignal} signal */
async function openFragment(fragment, signal) {
  if (restore(history.state, fragment)) return;
  if (fragment.length < 2) return openExample(examples[0]);
  const stored = await decode(fragment);
  await open(stored.scenario, stored.view, stored.suggested, signal);
}

const openAddress = latest(
  async (/** @type {string} */ fragment, signal) => {
    clearTimeout(timer);
    arriving = true;
    try {
      await openFragment(fragment, signal);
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
  // While a race is awaited, the link would be of one entry and the snapshot of another.
  const isAnswered = isCurrent() || refusal.value?.entered === entered.value;
  if (!race.value || arriving || !isAnswered) return;
  if (!viewChanged(view.value) && entered.value === fromAddress) return;
  const isNewStep = scenarioChanged(race.value.scenario) && race.value.entered !== fromAddress;
  const [kept, address] = [snapshot(""), location.hash];
  fromAddress = null;
  kept.fragment = await linkTo(race.value);
  // Back may have been pressed meanwhile.
  if (arriving || location.hash !== address) return;
  const method = isNewStep && kept.fragment !== address ? "pushState" : "replaceState";
  history[method](kept, "", kept.fragment);
}

function writeSoon() {
  clearTimeout(timer);
  timer = setTimeout(write, SETTLE_MS);
}

/** The address lags behind the last change, and all the while that the server is away. */
function keepForReload() {
  const isAhead = !arriving && entered.value !== fromAddress;
  keep(LEFT, isAhead ? snapshot(location.hash) : null, "sessionStorage");
}

/** After a reload, or on coming back to the bare address in the same tab. */
function resume() {
  const [visit] = /** @type {PerformanceNavigationTiming[]} */ (
    performance.getEntriesByType("navigation")
  );
  const kept = recall(LEFT, "sessionStorage");
  if (visit?.type === "reload") return restore(kept, location.hash);
  return location.href === ROOT.href && visit?.type === "navigate" && restore(kept, kept?.fragment);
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
  addEventListener("pagehide", keepForReload);
  if (resume()) arriving = false;
  else openAddress(location.hash);
}
