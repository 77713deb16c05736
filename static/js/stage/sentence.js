import { byId, el, fill } from "../core/dom.js";
import { tinted } from "../core/ink.js";
import { clock, shareOfTime } from "../core/player.js";
import { follow } from "../core/signal.js";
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
  let showing = -1;
  follow([race], () => {
    const shown = race.value;
    fill(element, ...(shown?.remarks ?? []).map((each) => shown && written(each, shown)));
    showing = -1;
  });
  follow([race, clock], () => {
    const shown = race.value;
    if (!shown) return;
    const now = shown.remarks.findLastIndex(({ at }) => at <= shareOfTime() + 1e-12);
    if (now === showing) return;
    showing = now;
    for (const [at, line] of [...element.children].entries())
      line.classList.toggle("now", at === now);
  });
}
