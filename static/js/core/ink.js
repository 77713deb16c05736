import { appearance } from "./appearance.js";
import { style } from "./catalog.js";
import { el } from "./dom.js";

const INKS = /** @type {const} */ (["text", "soft", "grid", "paper", "contour"]);
/** @type {{of: unknown, inks: Record<typeof INKS[number], string>, family: string, size: number} | undefined} */
let read;

/** Canvases and Plotly use the style sheet's colours and type. */
function styled() {
  if (read?.of !== appearance.value) {
    const root = getComputedStyle(document.documentElement);
    const inks = INKS.map((name) => [name, root.getPropertyValue(`--${name}`).trim()]);
    const size = Math.round(0.82 * Number.parseFloat(root.fontSize));
    read = { of: appearance.value, inks: Object.fromEntries(inks), family: root.fontFamily, size };
  }
  return read;
}

/** @template T @param {T[]} list @param {number} index */
const cycle = (list, index) => list[index % list.length];

export const ink = () => styled().inks;
export const boldness = () => (fontSize() / 11) * (appearance.value.projector ? 1.25 : 1);
export const fontSize = () => styled().size;
export const fontFamily = () => styled().family;
/** @param {number} id */
export const colorOf = (id) => cycle(style.colors[appearance.value.theme], id);
/** @param {number} id */
export const dashOf = (id) => cycle(style.dashes, id);
export const groundColors = () => style.ground[appearance.value.theme];
export const groundScale = () => groundColors().map((color, at) => [at / 2, color]);

/** Gives an element a run's colour in both themes. @template {HTMLElement} T @param {T} element @param {number} id */
export function tinted(element, id) {
  element.style.setProperty(
    "--run",
    `var(--light, ${cycle(style.colors.light, id)}) var(--dark, ${cycle(style.colors.dark, id)})`,
  );
  return element;
}

/** @param {number} id */
export const markerOf = (id) =>
  tinted(el("span", { className: `marker ${cycle(style.markers, id)}` }), id);

/** @param {number} id @param {string} label */
export const badge = (id, label) =>
  el("span", { className: "badge" }, markerOf(id), el("span", { title: label }, label));

/** Plotly reads some HTML in names and titles. @param {string} text */
export const plainText = (text) =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

export const baseLayout = () => ({
  font: { family: fontFamily(), size: fontSize(), color: ink().soft },
  paper_bgcolor: "rgba(0,0,0,0)",
  plot_bgcolor: "rgba(0,0,0,0)",
  showlegend: false,
});

/** @param {string} title */
export const axisOf = (title, more = {}) => ({
  title: { text: plainText(title), standoff: 4, font: { size: fontSize() } },
  gridcolor: ink().grid,
  zeroline: false,
  fixedrange: true,
  exponentformat: "e",
  ...more,
});

export const PLOT_CONFIG = { showSendToCloud: false, displayModeBar: false };
