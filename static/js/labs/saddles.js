import { together } from "../controls/fields.js";
import { slider } from "../controls/slider.js";
import { byId, el } from "../core/dom.js";
import { axisOf, colorOf, ink, plot } from "../core/ink.js";
import { brief } from "../core/numbers.js";
import { mountLab } from "./lab.js";
import { labs, setLab } from "./state.js";

/** @param {{dimensions: number[], share_of_minima: number[], samples: number, eigenvalues: number[][]}} lab */
function draw({ dimensions, share_of_minima: shares, samples, eigenvalues }) {
  const chosen = eigenvalues[0].length;
  const bars = {
    type: "bar",
    x: dimensions,
    y: shares,
    text: shares.map((share, at) =>
      share || at + 1 === chosen || dimensions.length < 12
        ? share
          ? `${brief(100 * share, 2)}%`
          : "none"
        : "",
    ),
    textposition: "outside",
    constraintext: "none",
    hoverinfo: "skip",
    marker: { color: dimensions.map((size) => (size === chosen ? colorOf(0) : `${ink().soft}77`)) },
  };
  plot(byId("saddles-share"), [bars], {
    xaxis: axisOf(`dimensions (toy model: ${samples.toLocaleString("en")} random Hessians each)`, {
      dtick: Math.ceil(dimensions.length / 12),
    }),
    yaxis: axisOf("share that are minima", { range: [0, 0.58], tickformat: ".0%" }),
  });
  const points = eigenvalues.flatMap((values, at) => values.map((value) => [at + 1, value]));
  const side = (/** @type {boolean} */ up) => {
    const own = points.filter(([, value]) => value > 0 === up);
    const marker = {
      size: chosen > 20 ? 4 : 7,
      color: colorOf(up ? 0 : 1),
      symbol: up ? "triangle-up" : "triangle-down",
    };
    return {
      mode: "markers",
      name: up ? "curves up" : "curves down",
      x: own.map(([at]) => at),
      y: own.map(([, value]) => value),
      marker,
    };
  };
  plot(byId("saddles-eigenvalues"), [side(true), side(false)], {
    showlegend: true,
    xaxis: axisOf("one flat point in each column: a minimum only if all curve up", {
      showticklabels: false,
      showgrid: false,
    }),
    yaxis: axisOf("eigenvalues", { zeroline: true, zerolinecolor: ink().soft }),
  });
}

export function mountSaddles() {
  const parameter = /** @type {const} */ ({ name: "dimension", scale: "log", kind: "integer" });
  const dimension = slider(
    { ...parameter, range: [1, 100] },
    {
      get: () => labs.value.saddles.dimension,
      set: (value) => setLab("saddles", { dimension: value }),
    },
  );
  mountLab(
    "saddles",
    together(() => [dimension], el("div", { className: "controls" })),
    draw,
  );
}
