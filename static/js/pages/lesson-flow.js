import { entryFor, show } from "../core/adopt.js";
import { appearance } from "../core/appearance.js";
import { all, byId, setText } from "../core/dom.js";
import { download } from "../core/download.js";
import { linkTo } from "../core/link.js";
import { ask, latest, Refusal, ROOT, tell } from "../core/server.js";
import { changeDetector, follow } from "../core/signal.js";
import { DEFAULT_VIEW, isCurrent, offered, PANELS, race, view } from "../core/state.js";
import { keep, recall } from "../core/storage.js";
import { mountAverages } from "../labs/averages.js";
import { mountSaddles } from "../labs/saddles.js";
import { labs } from "../labs/state.js";
import { mountPlayground } from "../playground.js";

/** @typedef {{setup: Loose, panel: string}} Stage */
/** @type {{name: string, controls: string[], axis: string, right: number, opening: Stage, experiments: Stage[], challenge: Stage}} */
const lesson = JSON.parse(byId("lesson-data").textContent);
const progress = {
  answer: /** @type {number | null} */ (null),
  solved: false,
  ...recall(`lesson.${lesson.name}`),
};
const CHALLENGE_WORDS = /** @type {Record<string, string>} */ ({
  elsewhere: "",
  open: "Not yet. Keep adjusting: it is checked as you go.",
  solved: "Solved.",
});
const STRAYED =
  "That setting is not part of the challenge. Put it back, or set the challenge up again.";
let current = lesson.experiments[0];

/** @param {Partial<typeof progress>} changes */
const record = (changes) => keep(`lesson.${lesson.name}`, Object.assign(progress, changes));

/** @param {Stage} stage @param {number | null} step where to wait, instead of playing */
function setUp(stage, step = null) {
  current = stage;
  const { scenario: wanted, ...labRequests } = structuredClone(stage.setup);
  const inLab = !PANELS.includes(stage.panel);
  byId("playground").hidden = inLab;
  byId("full").hidden = !wanted;
  byId("steps-back").hidden = inLab;
  byId("save-lab").hidden = !inLab;
  for (const [at, card] of all(".experiment").entries()) {
    const active = lesson.experiments[at] === stage;
    card.classList.toggle("active", active);
    card.querySelector("button")?.setAttribute("aria-pressed", String(active));
  }
  const seen = { ...DEFAULT_VIEW, mode: view.value.mode, axis: lesson.axis, step };
  const following = { panel: inLab ? "race" : stage.panel, focus: wanted?.optimizers.length - 1 };
  if (wanted)
    show(
      entryFor(wanted, () => false),
      { ...seen, ...following },
      true,
    );
  labs.set({ ...labRequests, open: inLab ? stage.panel : "" });
}

/** @param {HTMLElement[]} items @param {boolean[]} truths @param {string[]} words for false and true */
function mark(items, truths, words) {
  for (const [at, item] of items.entries()) {
    item.dataset.holds = String(truths[at]);
    setText(/** @type {Element} */ (item.querySelector(".truth")), words[Number(truths[at])] ?? "");
  }
}

const check = latest(async (/** @type {object} */ setup, signal) => {
  try {
    const report = await ask(`api/v1/lessons/${encodeURIComponent(lesson.name)}/check`, setup, {
      signal,
    });
    for (const figure of all("[data-figure]"))
      setText(figure, report.figures[figure.dataset.figure ?? ""] ?? "–");
    for (const [at, card] of all(".experiment").entries())
      mark(all("li", card), report.claims[at], ["no longer holds on screen", "holds on screen"]);
    mark(all("#goals li"), report.goals, ["not met", "met"]);
    // A race that stands in for a wrong value solves nothing.
    const result =
      race.value?.held.size && report.challenge === "solved" ? "open" : report.challenge;
    const state = current === lesson.challenge ? result : "elsewhere";
    const strayed = current === lesson.challenge && state === "elsewhere";
    byId("challenge").dataset.state = state;
    if (state === "solved") record({ solved: true });
    setText(
      byId("challenge-state"),
      (strayed && STRAYED) ||
        CHALLENGE_WORDS[state] ||
        (progress.solved ? "You have solved this one." : ""),
    );
  } catch (error) {
    // The control that is at fault already shows the reason.
    if (!(error instanceof Refusal)) throw error;
  }
});

function showAnswer() {
  document.body.classList.toggle("answered", progress.answer !== null);
  byId("bench").inert = progress.answer === null;
  if (progress.answer === null) return;
  for (const [at, option] of all(".option").entries()) {
    option.setAttribute("aria-pressed", String(at === progress.answer));
    Object.assign(option, { disabled: true }).classList.toggle("right", at === lesson.right);
  }
  byId("prediction").textContent =
    progress.answer === lesson.right
      ? "Right. Now see it happen."
      : "Not so: the ticked answer is right. Now see why.";
}

/** The lab on screen as a figure. @param {string} format */
async function saveLab(format) {
  const name = /** @type {"averages" | "saddles"} */ (labs.value.open);
  const asked = { ...labs.value[name], view: { theme: appearance.value.theme } };
  const file = await ask(`api/v1/labs/${name}/exports/${format}`, asked, {
    slow: true,
    as: "blob",
  });
  download(file, `${name}.${format}`);
}

/** On a phone the plots lie below the text. */
const bringIntoView = () =>
  matchMedia("(max-width: 900px)").matches && byId("bench").scrollIntoView();

offered.only = lesson.controls;
mountPlayground();
mountAverages();
mountSaddles();

const changed = changeDetector();
follow([race, labs], () => {
  const { open: _, ...requests } = labs.value;
  const shown = current.setup.scenario && isCurrent() && race.value?.scenario;
  if (current.setup.scenario ? !shown : !Object.keys(requests).length) return;
  if (changed(shown, requests, current === lesson.challenge, race.value?.held.size))
    check({ ...requests, scenario: shown || undefined });
});
follow([race, view], async () => {
  if (race.value) byId("full").href = ROOT.href + (await linkTo(race.value));
});
for (const [at, option] of all(".option").entries()) {
  option.onclick = () => {
    record({ answer: at });
    showAnswer();
    setUp(lesson.experiments[0]);
    byId("prediction").focus();
  };
}
for (const [at, starter] of all(".experiment > button").entries()) {
  starter.onclick = () => {
    setUp(lesson.experiments[at]);
    bringIntoView();
  };
}
byId("begin-challenge").onclick = () => {
  setUp(lesson.challenge);
  bringIntoView();
};
for (const control of all("[data-save]"))
  control.onclick = () => saveLab(control.dataset.save ?? "").catch(tell);
byId("reset").onclick = () => setUp(current);
showAnswer();
if (progress.answer === null) setUp(lesson.opening, 0);
else setUp(current);
