import { appearance } from "./appearance.js";
import { style } from "./catalog.js";
import { el } from "./dom.js";

const INKS = {
  light: {
    text: "#1b1f27",
    soft: "#535d6c",
    grid: "#e7ebf1",
    paper: "#ffffff",
    contour: "rgba(40,70,110,0.26)",
  },
  dark: {
    text: "#e9edf3",
    soft: "#a3aebe",
    grid: "#252e3b",
    paper: "#151b24",
    contour: "rgba(150,185,230,0.22)",
  },
};

/** @template T @param {T[]} list @param {number} index */
const cycle = (list, index) => list[index % list.length];

export const ink = () => INKS[/** @type {"light" | "dark"} */ (appearance.value.theme)];
export const boldness = () => (appearance.value.projector ? 1.8 : 1);
export const fontSize = () => (appearance.value.projector ? 15 : 11);
export const fontFamily = () => "Inter, system-ui, sans-serif";
/** @param {number} index */
export const colorOf = (index) => cycle(style.colors[appearance.value.theme], index);
/** @param {number} index */
export const dashOf = (index) => cycle(style.dashes, index);
export const groundScale = () =>
  style.ground[appearance.value.theme].map((color, at) => [at / 2, color]);

/** Gives an element a run's colour in both themes. @template {HTMLElement} T @param {T} element @param {number} index */
export function tinted(element, index) {
  element.style.setProperty(
    "--run",
    `light-dark(${cycle(style.colors.light, index)}, ${cycle(style.colors.dark, index)})`,
  );
  return element;
}

/** @param {number} index */
export const markerOf = (index) =>
  tinted(el("span", { className: `marker ${cycle(style.markers, index)}` }), index);

/** @param {number} index @param {string} label */
export const badge = (index, label) =>
  el("span", { className: "badge" }, markerOf(index), el("span", {}, label));

/** Plotly reads some HTML in names and titles. @param {string} text */
export const plainText = (text) =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

/** @param {number} index */
export const lineOf = (index) => ({
  color: colorOf(index),
  width: 2 * boldness(),
  dash:
    dashOf(index)
      .map((length) => `${length}px`)
      .join(",") || "solid",
});

export const baseLayout = () => ({
  font: { family: fontFamily(), size: fontSize(), color: ink().soft },
  paper_bgcolor: "rgba(0,0,0,0)",
  plot_bgcolor: "rgba(0,0,0,0)",
  showlegend: false,
});

/** @param {string} title */
export const axisOf = (title, more = {}) => ({
  title: { text: plainText(title), standoff: 6 },
  gridcolor: ink().grid,
  zeroline: false,
  fixedrange: true,
  exponentformat: "power",
  ...more,
});

export const PLOT_CONFIG = { showSendToCloud: false, displayModeBar: false };

/**
 * An ordinary Plotly chart, with hover and a legend, that fills its element.
 * @param {HTMLElement} element @param {Loose[]} traces @param {Loose} layout
 */
export function plot(element, traces, layout) {
  const size = { width: element.clientWidth, height: element.clientHeight };
  const margin = { l: 5 * fontSize(), r: 10, t: 8, b: 3.6 * fontSize() };
  const legend = {
    orientation: "h",
    x: 0,
    y: 1,
    yanchor: "bottom",
    maxheight: 0.5,
    font: { color: ink().text },
  };
  return Plotly.react(
    element,
    traces,
    { ...baseLayout(), ...size, margin, legend, dragmode: false, ...layout },
    PLOT_CONFIG,
  );
}
