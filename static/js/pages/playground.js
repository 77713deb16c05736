import { mountShare } from "../controls/share.js";
import { byId } from "../core/dom.js";
import { keepHistory } from "../core/history.js";
import { ROOT } from "../core/server.js";
import { mountPlayground } from "../playground.js";

mountPlayground();
keepHistory();
if (byId("share")) mountShare();
byId("leave-embed")?.addEventListener("click", () =>
  Object.assign(byId("leave-embed"), { href: ROOT.href + location.hash }),
);
