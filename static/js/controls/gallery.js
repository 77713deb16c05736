import { appearance } from "../core/appearance.js";
import { examples } from "../core/catalog.js";
import { byId, el, fill } from "../core/dom.js";
import { openExample } from "../core/history.js";
import { RELEASE, ROOT } from "../core/server.js";

/** @param {Example} example */
function tile(example) {
  const src = `${ROOT}page/gallery/${example.name}?theme=${appearance.value.theme}&release=${RELEASE}`;
  const onclick = () => {
    byId("gallery").close();
    openExample(example);
    scrollTo(0, 0);
  };
  return el(
    "button",
    { type: "button", onclick },
    el("img", { src, alt: "", width: 480, height: 270 }),
    el("strong", {}, example.title),
    el("span", {}, example.line),
  );
}

/** Its pictures are fetched only when it is opened. */
export function mountGallery() {
  byId("gallery-open").onclick = () => {
    fill(byId("examples"), ...examples.map(tile));
    byId("gallery").showModal();
  };
}
