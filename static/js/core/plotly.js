// Plotly is most of the page's weight, so it is fetched only once the race is on screen.
import { recorded } from "./server.js";

const RETRY_MS = 3000;
let arrived = () => {};
let asked = false;

/** Resolves once `Plotly` can be used, without asking for it. @type {Promise<void>} */
export const plotlyArrived = new Promise((resolve) => {
  arrived = resolve;
});

function fetchScript() {
  const script = document.createElement("script");
  script.src = new URL("../../vendor/plotly.min.js", import.meta.url).href;
  script.onload = () => arrived();
  script.onerror = () => {
    script.remove();
    setTimeout(fetchScript, RETRY_MS);
  };
  document.head.append(script);
}

export function loadPlotly() {
  // A replay has it from the start, or does without.
  if ("Plotly" in window) arrived();
  else if (!asked && !recorded.answer) fetchScript();
  asked = true;
  return plotlyArrived;
}
