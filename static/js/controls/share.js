import { copy } from "../core/clipboard.js";
import { all, byId, el, fill } from "../core/dom.js";
import { open } from "../core/history.js";
import { PLOT_CONFIG } from "../core/ink.js";
import { linkTo } from "../core/link.js";
import { loadPlotly } from "../core/plotly.js";
import { qrImage, roomAddresses } from "../core/room.js";
import { ask, notice, Refusal, ROOT } from "../core/server.js";
import { DEFAULT_VIEW, race, view } from "../core/state.js";

const SUFFIXES = /** @type {Record<string, string>} */ ({ notebook: "ipynb" });

/** @param {string} text */
const say = (text) => fill(byId("share-status"), text);

/** The race on screen, with the view as its domain. */
function exported() {
  const { scenario, home } = /** @type {Race} */ (race.value);
  // A typed surface's domain is also where its minima are sought, so its target is pinned.
  const target = race.value?.target ?? undefined;
  return {
    ...scenario,
    target,
    surface: { ...scenario.surface, domain: view.value.window ?? home },
  };
}

/** @param {Blob | string} content a file or a data address @param {string} name */
function download(content, name) {
  const href = typeof content === "string" ? content : URL.createObjectURL(content);
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  say(`Saved ${name}.`);
}

/** @param {string} format */
async function save(format) {
  if (format === "scenario") {
    return download(
      new Blob([JSON.stringify(race.value?.scenario, null, 2)], { type: "application/json" }),
      "scenario.json",
    );
  }
  if (format === "png" || format === "svg") {
    const figure = await ask("api/v1/exports/figure", exported(), { slow: true });
    await loadPlotly();
    const options = { format, width: 1200, height: 560, scale: format === "png" ? 2 : 1 };
    return download(
      await Plotly.toImage({ ...figure, config: PLOT_CONFIG }, options),
      `race.${format}`,
    );
  }
  download(
    await ask(`api/v1/exports/${format}`, exported(), { slow: true, as: "blob" }),
    `race.${SUFFIXES[format] ?? format}`,
  );
}

/** @param {string} language */
async function showCode(language) {
  const scenario = race.value?.scenario;
  byId("code").value = await (language === "curl"
    ? ask("page/curl", { scenario, server: ROOT.href })
    : ask(`api/v1/exports/${language}`, scenario, { as: "text" }));
  byId("code-box").hidden = false;
  // Safari has forgotten the click by now, and needs another.
  if (copy(byId("code"))) return say("Copied.");
  byId("copy-code").focus();
  say("Ready. Press “Copy code”.");
}

/** @param {() => Promise<unknown>} action */
async function attempt(action) {
  say("Working…");
  try {
    await action();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    say(error.message);
  }
}

async function showDialog() {
  if (!race.value) return;
  const fragment = await linkTo(race.value);
  const showLinks = (/** @type {string} */ root) => {
    byId("link").value = root + fragment;
    byId("embed-code").value =
      `<iframe src="${root}embed${fragment}" width="100%" height="600" title="Descent Lab"></iframe>`;
  };
  showLinks(ROOT.href);
  fill(byId("share-qr"));
  byId("code-box").hidden = true;
  say("");
  byId("share").showModal();
  const [root] = (await roomAddresses()).urls;
  byId("share-qr").classList.toggle("none", !root);
  if (!root)
    return fill(
      byId("share-qr"),
      el(
        "p",
        { className: "hint" },
        "This link works on this computer only. ",
        el("a", { href: `${ROOT}join` }, "Invite a room"),
        " to get one with a QR code.",
      ),
    );
  showLinks(root);
  fill(
    byId("share-qr"),
    await qrImage(root + fragment).catch((error) => el("p", { className: "hint" }, error.message)),
  );
}

async function openFile() {
  const [file] = byId("open-file").files;
  if (!file) return;
  byId("share").close();
  try {
    await open(file, DEFAULT_VIEW);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    notice.set(`${file.name} cannot be opened. ${error.message}`);
  }
  byId("open-file").value = "";
}

export function mountShare() {
  byId("share-open").onclick = showDialog;
  byId("open-file").onchange = openFile;
  byId("open-button").onclick = () => byId("open-file").click();
  for (const control of all("[data-copy]"))
    control.onclick = () =>
      say(
        copy(byId(control.dataset.copy ?? ""))
          ? "Copied."
          : "Not copied. Copy the selected text by hand.",
      );
  for (const control of all("[data-save]"))
    control.onclick = () => attempt(() => save(control.dataset.save ?? ""));
  for (const control of all("[data-code]"))
    control.onclick = () => attempt(() => showCode(control.dataset.code ?? ""));
}
