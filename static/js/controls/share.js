import { copy } from "../core/clipboard.js";
import { all, byId, el, fill } from "../core/dom.js";
import { download } from "../core/download.js";
import { open } from "../core/history.js";
import { linkTo } from "../core/link.js";
import { qrImage, roomAddresses } from "../core/room.js";
import { ask, notice, Refusal, ROOT } from "../core/server.js";
import { DEFAULT_VIEW, race } from "../core/state.js";
import { fileAs, mountFiles, offerFiles } from "./files.js";

const SUFFIXES = /** @type {Record<string, string>} */ ({ notebook: "ipynb" });

/** @param {string} text */
const say = (text) => fill(byId("share-status"), text);

/** @param {string} format */
async function save(format) {
  const isScenario = format === "scenario";
  const name = isScenario ? "scenario.json" : `race.${SUFFIXES[format] ?? format}`;
  const file = isScenario
    ? new Blob([JSON.stringify(race.value?.scenario, null, 2)], { type: "application/json" })
    : await fileAs(format);
  download(file, name);
  say(`Saved ${name}.`);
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
  offerFiles(race.value);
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
  mountFiles();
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
