import { el } from "./dom.js";
import { ask, ROOT } from "./server.js";
import { recall } from "./storage.js";

/**
 * The addresses at which other people reach this server. None is known where the page was
 * opened as localhost and the server cannot see the room's network.
 * @returns {Promise<{source: string, urls: string[]}>}
 */
export async function roomAddresses() {
  const { source, urls } = await ask("page/addresses", undefined);
  if (source === "browser") return { source, urls: [ROOT.href] };
  return { source, urls: source === "container" && recall("room") ? [recall("room")] : urls };
}

/** @param {string} text */
export async function qrImage(text) {
  const svg = await ask("page/qr", { text });
  return el("img", {
    className: "qr",
    alt: "QR code of the address",
    src: `data:image/svg+xml,${encodeURIComponent(svg)}`,
  });
}
