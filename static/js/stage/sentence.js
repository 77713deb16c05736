import { byId, el, patch } from "../core/dom.js";
import { tinted } from "../core/ink.js";
import { clock, shareOfTime } from "../core/player.js";
import { changeDetector, follow } from "../core/signal.js";
import { race } from "../core/state.js";

/** @param {Remark} remark @param {Race} shown */
function written({ parts }, { runs }) {
  const words = parts.map((part) =>
    typeof part === "string" ? part : tinted(el("b", {}, runs[part].label), runs[part].id),
  );
  return el("p", {}, ...words);
}

/** All of a race's remarks lie on top of each other, so the plots keep still as they change. */
export function mountSentence() {
  const element = byId("sentence");
  const changed = changeDetector();
  /** @type {Race | null} */
  let before = null;
  follow([race, clock], () => {
    const shown = race.value;
    if (!shown) return;
    const now = shown.remarks.findLastIndex(({ at }) => at <= shareOfTime() + 1e-12);
    if (!changed(now) && shown === before) return;
    before = shown;
    const lines = shown.remarks.map((each) => written(each, shown));
    lines[now]?.classList.add("now");
    patch(element, lines);
  });
}
