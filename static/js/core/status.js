import { byId } from "./dom.js";
import { ask, connection, notice } from "./server.js";
import { follow } from "./signal.js";

const WORDS = {
  online: "",
  offline:
    "The server cannot be reached. Playback still works, and the page will catch up by itself.",
  busy: "The server is busy. Trying again…",
};

export function showStatus() {
  let probing = false;
  follow([connection], async () => {
    byId("connection").textContent = WORDS[connection.value];
    if (connection.value !== "offline" || probing) return;
    probing = true;
    await ask("healthz", undefined).catch(() => {});
    probing = false;
  });
  follow([notice], () => {
    byId("notice").hidden = !notice.value;
    byId("notice-text").textContent = notice.value;
  });
  byId("notice-close").onclick = () => notice.set("");
}
