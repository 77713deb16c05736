import "../core/appearance.js";
import { button, byId, fill } from "../core/dom.js";
import { qrImage, roomAddresses } from "../core/room.js";
import { ROOT } from "../core/server.js";
import { keep } from "../core/storage.js";

/** @param {string} url */
async function show(url) {
  fill(byId("address"), url.replace(/^http:\/\//, "").replace(/\/$/, ""));
  fill(byId("code"), await qrImage(url));
  byId("invitation").hidden = false;
}

/** A bare host keeps this page's port and path. @param {string} typed */
function addressFrom(typed) {
  if (typed.includes("://")) return new URL(typed.replace(/\/?$/, "/"));
  const url = new URL(`http://${typed}`);
  return Object.assign(url, {
    port: /:\d+/.test(typed) ? url.port : ROOT.port,
    pathname: ROOT.pathname,
  });
}

const { source, urls } = await roomAddresses();
byId("loopback").hidden = source !== "loopback";
byId("unknown").hidden = !(source === "container" || (source === "network" && !urls.length));
byId("unknown").onsubmit = (/** @type {SubmitEvent} */ event) => {
  event.preventDefault();
  try {
    const { href } = addressFrom(byId("host").value.trim());
    keep("room", href);
    fill(byId("host-problem"));
    show(href);
  } catch {
    fill(byId("host-problem"), "That is not an address. Type one such as 192.168.1.20.");
  }
};
if (urls.length > 1)
  fill(
    byId("others"),
    "This computer is on several networks: ",
    ...urls.map((url) => button(new URL(url).hostname, () => show(url))),
  );
if (urls.length) await show(urls[0]);
