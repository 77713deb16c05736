// The Share dialog's files: what is asked for, the figure's preview and the replay's size.
import { Answer } from "../core/answer.js";
import { appearance } from "../core/appearance.js";
import { byId, el, fill, setText } from "../core/dom.js";
import { rounded } from "../core/numbers.js";
import { clock, lastStep, playing } from "../core/player.js";
import { ask } from "../core/server.js";
import { view } from "../core/state.js";
import { framing } from "../stage/stage.js";

const SLIDERS = ["replay-first", "replay-second"];
const CHOICES = ["part", "size", "theme"];
/** The race and its view when the dialog opened, so that a file is what its preview was. */
let seen = { scenario: {}, view: {} };

/** @param {string} format */
function requestFor(format) {
  const chosen = Object.fromEntries(CHOICES.map((name) => [name, byId(`figure-${name}`).value]));
  if (format !== "html") return { ...seen.scenario, view: { ...seen.view, ...chosen } };
  const sliders = SLIDERS.map((id) => byId(id).value).filter(Boolean);
  return { ...seen.scenario, view: { ...seen.view, theme: chosen.theme }, sliders };
}

/** @param {string} format @returns {Promise<Blob>} */
export const fileAs = (format) =>
  ask(`api/v1/exports/${format}`, requestFor(format), { slow: true, as: "blob" });

/** @type {Answer<object, Blob>} */
const preview = new Answer((asked, signal) =>
  ask("api/v1/exports/png", asked, { signal, slow: true, as: "blob" }),
);
/** @type {Answer<object, {bytes: number}>} */
const size = new Answer((asked, signal) =>
  ask("api/v1/exports/html/size", asked, { signal, slow: true }),
);
const image = el("img", { alt: "The figure as it will be saved" });

function showPreview() {
  const file = preview.current;
  if (file) {
    URL.revokeObjectURL(image.src);
    image.src = URL.createObjectURL(file);
  }
  const words = el(
    "p",
    { className: preview.problem ? "problem" : "hint" },
    preview.problem || "Drawing…",
  );
  fill(byId("preview"), file ? image : words);
}

function showSize() {
  const kilobytes = rounded((size.current?.bytes ?? 0) / 1000, 2);
  const amount = kilobytes < 1000 ? `${kilobytes} KB` : `${kilobytes / 1000} MB`;
  setText(byId("replay-size"), size.problem || (kilobytes ? `About ${amount}` : "Measuring…"));
  byId("replay-size").className = size.problem ? "problem" : "hint";
  byId("save-replay").disabled = Boolean(size.problem);
}

/** Each number that a replay can slide: its path, and its name. @param {Race} shown */
function slidable({ scenario, runs, rows }) {
  /** @param {string} path @param {string} owner @param {Choice} [choice] */
  const numbers = (path, owner, choice) =>
    Object.entries(choice?.params ?? {})
      .filter(([, value]) => typeof value === "number")
      .map(([name]) => [`${path}.params.${name}`, `${owner} ${name.replaceAll("_", " ")}`]);
  const ofRuns = runs.flatMap(({ label, index, uses_rate }) => {
    const [path, spec] = [`run${index + 1}`, scenario.optimizers[index]];
    return [
      ...(uses_rate ? [[`${path}.lr`, `${label} rate`]] : []),
      ...numbers(path, label, spec),
      ...numbers(`${path}.schedule`, `${label} schedule`, spec.schedule),
      ...(rows ? [[`${path}.batch_size`, `${label} batch`]] : []),
    ];
  });
  return [...ofRuns, ...numbers("surface", "Surface", scenario.surface), ["noise", "Noise"]];
}

function update() {
  const [first, second] = SLIDERS.map(byId);
  if (!first.value || second.value === first.value) second.value = "";
  second.disabled = !first.value;
  for (const option of second.options)
    option.disabled = option.index && option.value === first.value;
  preview.want(requestFor("png"));
  size.want(requestFor("html"));
}

/** Takes the view as it is now. The scenario is never changed to suit it. @param {Race} shown */
export function offerFiles(shown) {
  const isMidway = !playing.value && clock.value < lastStep();
  const step = isMidway ? Math.floor(clock.value) : null;
  seen = { scenario: shown.scenario, view: { ...view.value, ...framing(), step } };
  byId("figure-theme").value = appearance.value.theme;
  const offered = slidable(shown);
  for (const [at, menu] of SLIDERS.map(byId).entries()) {
    const before = menu.value;
    const options = [["", at ? "No second slider" : "No slider"], ...offered];
    fill(
      menu,
      ...options.map(([value, title]) =>
        el("option", { value, selected: value === before }, title),
      ),
    );
  }
  update();
}

export function mountFiles() {
  for (const id of [...SLIDERS, ...CHOICES.map((name) => `figure-${name}`)])
    byId(id).onchange = update;
  preview.watch(showPreview);
  size.watch(showSize);
  // A file that nobody waits for is not worth the server's time.
  byId("share").addEventListener("close", () => {
    if (byId("share").open) return;
    for (const answer of [preview, size]) answer.want(null);
  });
}
