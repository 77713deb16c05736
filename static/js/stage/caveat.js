// Says so whenever the race on screen is not the answer to what is entered.
import { reasonOf } from "../controls/binding.js";
import { all, byId, setText } from "../core/dom.js";
import { entered } from "../core/entered.js";
import { follow } from "../core/signal.js";
import { isCurrent, race, refusal, view } from "../core/state.js";

/** A shorter wait goes unmarked, which would only flicker. */
const QUICK_REPLY_MS = 200;

/** A key in words, such as "Adam's beta1". @param {string} key @param {Race} shown */
function nameOf(key, { runs }) {
  const [, id] = /^run\/(\d+)/.exec(key) ?? [];
  const part = key.slice(key.lastIndexOf("/") + 1);
  const rule = key.includes("/schedule/") ? "schedule" : "rule";
  const words = { lr: "rate", batch_size: "batch", formula: id ? rule : "formula" }[part];
  const owner = id ? `${runs.find((run) => run.id === Number(id))?.label}’s` : "The";
  return `${owner} ${(!key.includes("/params/") && words) || part.replaceAll("_", " ")}`;
}

/** Opens the way to a key's box. @param {string} key */
function goTo(key) {
  const box = () => all("[data-key]").find((each) => each.dataset.key === key);
  if (!byId("controls").offsetParent) all("[data-with=settings]")[0]?.click();
  if (!box()?.offsetParent)
    for (const fold of /** @type {HTMLDetailsElement[]} */ (all("#controls details")))
      fold.open ||= key.startsWith("run/")
        ? key.startsWith(`${fold.dataset.fold}/`)
        : fold.parentElement?.id === "controls";
  // A fold fills itself once it has opened.
  setTimeout(() => box()?.focus(), 50);
}

/** @returns {{state: string, text: string, key?: string}} */
function caveat() {
  const shown = race.value;
  if (!isCurrent() && refusal.value?.entered === entered.value) {
    const what = shown ? "This is the race from before your change. " : "";
    return { state: "refused", text: what + refusal.value.message };
  }
  if (!shown || !isCurrent()) return { state: "waiting", text: shown ? "Updating…" : "Loading…" };
  const [[key, held] = [], ...others] = shown.held;
  if (!key || !held) return { state: "current", text: "" };
  const more = others.length ? ` (and ${others.length} more)` : "";
  // A formula's own box has room for the reason.
  const why = key.endsWith("/formula")
    ? "This shows the last one that could be raced."
    : reasonOf(held);
  return { state: "held", text: `${nameOf(key, shown)} is not in use${more}. ${why}`, key };
}

export function mountCaveat() {
  let timer = 0;
  const show = () => {
    const { state, text, key } = caveat();
    byId("playground").classList.toggle("outdated", state === "waiting" || state === "refused");
    byId("caveat").className = state;
    setText(byId("caveat"), text);
    byId("caveat").onclick = key ? () => goTo(key) : null;
  };
  let answered = race.value;
  follow([entered, race, refusal, view], () => {
    const { state } = caveat();
    byId("playground").dataset.race = state;
    // Replies that keep coming, as under a moving slider, are never far behind.
    if (state !== "waiting" || answered !== race.value) {
      clearTimeout(timer);
      [timer, answered] = [0, race.value];
    }
    if (state !== "waiting") show();
    else timer ||= setTimeout(show, QUICK_REPLY_MS);
  });
}
