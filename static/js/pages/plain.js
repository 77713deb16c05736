import "../core/appearance.js";
import { all, byId } from "../core/dom.js";
import { recall } from "../core/storage.js";

for (const card of all("[data-lesson]")) {
  const progress = recall(`lesson.${card.dataset.lesson}`);
  const status = card.querySelector(".status");
  if (progress && status) status.textContent = progress.solved ? "✓ Solved" : "Begun";
}
byId("print")?.addEventListener("click", () => print());
