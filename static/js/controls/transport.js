import { appearance } from "../core/appearance.js";
import { all, byId, setText } from "../core/dom.js";
import { clock, lastStep, play, playing, seek, toggle } from "../core/player.js";
import { follow } from "../core/signal.js";
import { look, race, view } from "../core/state.js";
import { timeAxis } from "../core/time.js";

const by = (/** @type {number} */ steps) => () => seek(clock.value + steps);

/** @type {Record<string, () => void>} */
const KEYS = {
  " ": toggle,
  ArrowLeft: by(-1),
  ArrowRight: by(1),
  Home: () => seek(0),
  End: () => seek(lastStep()),
};
/** What a presenter's clicker sends. @type {Record<string, () => void>} */
const CLICKER = { PageDown: toggle, PageUp: () => seek(0), ".": by(1), b: by(1) };

let wasClicked = false;

/** @param {KeyboardEvent} event */
function onKey(event) {
  const target = /** @type {HTMLElement} */ (event.target);
  if (event.key === "Tab") wasClicked = false;
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
  if (target.closest("textarea, input[type=text], dialog")) return;
  // Space presses a control only for someone who has come to it by keyboard.
  const usesKey =
    event.key === " "
      ? !wasClicked && target.closest("button, summary, input, select")
      : target.closest("input, select, .maths");
  const action =
    (appearance.value.projector && CLICKER[event.key]) || (!usesKey && KEYS[event.key]);
  if (!action) return;
  event.preventDefault();
  // Firefox would still press it when the key comes up.
  if (event.key === " " && wasClicked) target.blur();
  action();
}

export function mountTransport() {
  const scrubber = byId("scrubber");
  byId("play").onclick = toggle;
  byId("back").onclick = by(-1);
  byId("forward").onclick = by(1);
  byId("replay").onclick = () => {
    seek(0);
    play();
  };
  scrubber.oninput = () => seek(scrubber.valueAsNumber);
  byId("speed").onchange = () => look({ speed: Number(byId("speed").value) });
  addEventListener("keydown", onKey);
  addEventListener("pointerdown", () => {
    wasClicked = true;
  });

  follow([playing], () => {
    byId("play").setAttribute("aria-label", playing.value ? "Pause" : "Play");
    byId("play").classList.toggle("playing", playing.value);
  });
  follow([clock, race, view], () => {
    if (!race.value) return;
    const { at, end, text, unit } = timeAxis(race.value, view.value.axis);
    Object.assign(scrubber, { max: lastStep(), value: Math.floor(clock.value) });
    const [now, last] = [text(at(Math.floor(clock.value))), text(end)];
    const words = unit === "steps" ? "" : ` ${unit === "epochs" ? unit : "rows"}`;
    setText(byId("step"), `${now} / ${last}${words}`);
    // As wide as it will ever be, so that the scrubber keeps still.
    const longest = 2 * last.length + 3 + words.length + (unit === "epochs" ? 5 : 0);
    byId("step").style.width = `${longest}ch`;
  });
  // Any button with data-view sets, or with no data-value toggles, that part of the view.
  for (const control of all("[data-view]")) {
    const name = /** @type {keyof View} */ (control.dataset.view);
    const { value } = control.dataset;
    control.onclick = () => look({ [name]: value ?? !view.value[name] });
    follow([view], () =>
      control.setAttribute("aria-pressed", String(view.value[name] === (value ?? true))),
    );
  }
  follow([view], () => Object.assign(byId("speed"), { value: view.value.speed }));
}
