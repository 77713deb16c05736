import { mountGallery } from "../controls/gallery.js";
import { mountShare } from "../controls/share.js";
import { byId } from "../core/dom.js";
import { keepHistory } from "../core/history.js";
import { ROOT } from "../core/server.js";
import { offered } from "../core/state.js";
import { mountPlayground } from "../playground.js";
import { mountSentence } from "../stage/sentence.js";

const isEmbedded = Boolean(byId("leave-embed"));
if (isEmbedded) offered.only = ["lr", "surface", "start"];
mountPlayground();
mountSentence();
keepHistory();
if (!isEmbedded) for (const mount of [mountShare, mountGallery]) mount();
byId("leave-embed")?.addEventListener("click", () =>
  Object.assign(byId("leave-embed"), { href: ROOT.href + location.hash }),
);
