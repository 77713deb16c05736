import { button, byId, el } from "../core/dom.js";
import { canRedo, canUndo, entered, redo, undo } from "../core/entered.js";
import { follow } from "../core/signal.js";
import { offered, race } from "../core/state.js";
import { tuneAll } from "../dock/tune.js";
import { conditionControls } from "./conditions.js";
import { folded, together } from "./fields.js";
import { order } from "./lineup.js";
import { addOptimizer, optimizerControls } from "./optimizers.js";
import { surfaceControls } from "./surface.js";

/** @param {KeyboardEvent} event */
function onKey(event) {
  const key = event.key.toLowerCase();
  if (!(event.ctrlKey || event.metaKey) || event.altKey || !["z", "y"].includes(key)) return;
  const target = /** @type {HTMLElement} */ (event.target);
  // Text that has not been entered yet is the browser's to undo.
  if (target.closest("dialog, .lab, [data-edited]")) return;
  event.preventDefault();
  (key === "y" || event.shiftKey ? redo : undo)();
}

function mountUndo() {
  addEventListener("keydown", onKey);
  if (!byId("undo")) return;
  [byId("undo").onclick, byId("redo").onclick] = [undo, redo];
  follow([entered], () => {
    [byId("undo").disabled, byId("redo").disabled] = [!canUndo(), !canRedo()];
  });
}

export function mountSidebar() {
  mountUndo();
  const tune = button("Tune all", tuneAll, {
    className: "accent",
    title: "Give every optimizer its best rate, on an equal budget",
  });
  const title = (/** @type {string} */ text, /** @type {HTMLElement} */ action) =>
    el("div", { className: "title" }, el("h2", {}, text), action);
  const steps = byId("steps-back");
  const full = () => [
    title("Surface", steps),
    surfaceControls(),
    title("Optimizers", tune),
    optimizerControls(),
    addOptimizer(),
    folded("Steps, noise and start", conditionControls),
  ];
  const brief = () => [
    optimizerControls(),
    surfaceControls(),
    conditionControls(),
    offered.has("tune") && tune,
  ];
  const sidebar = together(offered.has() ? full : brief, byId("controls"));
  follow([entered, race], () => order().length && sidebar.sync());
}
