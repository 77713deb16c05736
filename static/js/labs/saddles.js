import { together } from "../controls/fields.js";
import { slider } from "../controls/slider.js";
import { el } from "../core/dom.js";
import { mountLab } from "./lab.js";
import { labs, setLab } from "./state.js";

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
    ["share", "eigenvalues"],
  );
}
