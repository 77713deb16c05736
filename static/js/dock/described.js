// Draws the charts that the server describes (app/pictures/parts.py).
import {
  axisOf,
  baseLayout,
  boldness,
  colorOf,
  fontSize,
  ink,
  PLOT_CONFIG,
  plainText,
} from "../core/ink.js";
import { loadPlotly } from "../core/plotly.js";

/** @param {number | string} color @returns {string} */
function paint(color) {
  /** @type {Record<string, string>} */
  const inks = ink();
  return typeof color === "number" ? colorOf(color) : (inks[color] ?? color);
}

/** @param {Scale} scale */
const ticksOf = ({ ticks }, place = (/** @type {number} */ value) => value) =>
  ticks && {
    tickvals: ticks.map(([value]) => place(value)),
    ticktext: ticks.map(([, text]) => text),
  };

/** @param {Scale} key */
function colorbar(key) {
  const [low, high] = key.range;
  const ticks = ticksOf(key, (value) => (Math.log10(value) - low) / (high - low));
  return { ...ticks, thickness: 10, outlinewidth: 0, title: { text: key.title, side: "right" } };
}

/** What each kind of mark adds to its trace. @type {Record<string, (mark: Loose, color: string) => Loose>} */
const TRACES = {
  line: ({ dashes, weight, dotted, optional }, color) => ({
    mode: dotted ? "lines+markers" : "lines",
    visible: optional ? "legendonly" : true,
    marker: { size: 3 },
    line: {
      color,
      width: 2 * weight * boldness(),
      dash: dashes.length ? `${dashes.join("px,")}px` : "solid",
    },
  }),
  dots: ({ shape, size, label, hover }, color) => ({
    mode: "markers",
    hoverinfo: label || hover ? "all" : "skip",
    marker: {
      color,
      size,
      symbol: shape === "ring" ? "circle-open" : shape,
      line: { width: { ring: 2.5, star: 1 }[String(shape)] ?? 0, color: ink().paper },
    },
  }),
  band: ({ x, low, high }, color) => ({
    x: [...x, ...[...x].reverse()],
    y: [...low, ...[...high].reverse()],
    mode: "none",
    fill: "toself",
    fillcolor: `${color}2b`,
    hoverinfo: "skip",
  }),
  bars: ({ texts, opacity }, color) => ({
    opacity: 1,
    type: "bar",
    text: texts,
    textposition: "outside",
    constraintext: "none",
    hoverinfo: "skip",
    marker: { color, opacity },
  }),
  cells: ({ shares, ramp, key, hover }) => ({
    type: "heatmap",
    z: shares,
    zmin: 0,
    zmax: 1,
    colorscale: (ramp.length > 1 ? ramp : [...ramp, ...ramp]).map(
      (/** @type {string} */ color, /** @type {number} */ at, /** @type {string[]} */ all) => [
        at / (all.length - 1),
        paint(color),
      ],
    ),
    showlegend: false,
    showscale: Boolean(key),
    colorbar: key && colorbar(key),
    // Cells that can be read lie unseen over those that are drawn.
    ...(hover
      ? { opacity: 0, hovertemplate: "%{x:.3g}, %{y:.3g}<br>%{text}<extra></extra>" }
      : { hoverinfo: "skip" }),
  }),
};

/** @param {Loose} mark */
function traceOf(mark) {
  const { x, y, label = "", run, opacity, hover, kind, color } = mark;
  return {
    x,
    y,
    name: plainText(label),
    showlegend: Boolean(label),
    legendgroup: run,
    meta: run,
    opacity,
    ...(hover && { text: hover, hovertemplate: "%{text}" }),
    ...TRACES[kind](mark, paint(color)),
  };
}

/**
 * A Plotly chart that fills its element.
 * @param {Loose} element @param {Described} chart @param {(point: Loose) => unknown} [onClick]
 */
export async function plot(element, { x, y, marks }, onClick) {
  await loadPlotly();
  const has = (/** @type {string} */ kind) => marks.some((mark) => mark.kind === kind);
  /** @param {Scale} scale */
  const axis = (scale) =>
    axisOf(scale.title, {
      type: scale.log ? "log" : "linear",
      range: [...scale.range],
      showgrid: !has("cells"),
      ...ticksOf(scale),
    });
  const traces = marks.filter(({ kind }) => kind !== "level").map(traceOf);
  const shapes = marks
    .filter(({ kind }) => kind === "level")
    .map(({ y: at }) => ({
      type: "line",
      xref: "paper",
      x0: 0,
      x1: 1,
      y0: at,
      y1: at,
      line: { width: 1, color: ink().soft },
    }));
  const layout = {
    ...baseLayout(),
    width: element.clientWidth,
    height: element.clientHeight,
    margin: { l: 5 * fontSize(), r: 10, t: 8, b: 3.4 * fontSize() },
    showlegend: traces.some((trace) => trace.showlegend),
    legend: {
      orientation: "h",
      x: 0,
      y: 1,
      yanchor: "bottom",
      maxheight: 0.5,
      traceorder: "normal",
      font: { color: ink().text },
    },
    dragmode: false,
    barmode: "overlay",
    xaxis: axis(x),
    yaxis: axis(y),
    shapes,
  };
  await Plotly.react(element, traces, layout, PLOT_CONFIG);
  element.removeAllListeners("plotly_click");
  element.on("plotly_click", (/** @type {Loose} */ { points }) => onClick?.(points[0]));
}
