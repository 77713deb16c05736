import { all, byId } from "./dom.js";
import { follow, Signal } from "./signal.js";
import { keep, recall } from "./storage.js";

const systemDark = matchMedia("(prefers-color-scheme: dark)");
function wanted() {
  // A replay may come with its own.
  const chosen = document.documentElement.dataset.ownTheme || recall("theme");
  return ["light", "dark"].includes(chosen) ? chosen : systemDark.matches ? "dark" : "light";
}

export const appearance = new Signal({ theme: wanted(), projector: recall("projector") === true });

/** @param {"theme" | "projector"} name @param {unknown} value */
function choose(name, value) {
  keep(name, value);
  appearance.set({ ...appearance.value, [name]: value });
}

follow([appearance], () => {
  const { theme, projector } = appearance.value;
  document.documentElement.dataset.theme = theme;
  document.documentElement.classList.toggle("projector", projector);
  byId("theme")?.setAttribute("aria-pressed", theme === "dark");
  byId("projector")?.setAttribute("aria-pressed", projector);
});
systemDark.addEventListener("change", () =>
  appearance.set({ ...appearance.value, theme: wanted() }),
);
byId("theme")?.addEventListener("click", () =>
  choose("theme", appearance.value.theme === "dark" ? "light" : "dark"),
);
// On a projector, the settings and the charts are out of the way until they are asked for.
for (const control of all("[data-with]"))
  control.onclick = () => {
    const isShown = document.documentElement.classList.toggle(`with-${control.dataset.with}`);
    control.setAttribute("aria-pressed", String(isShown));
  };
byId("projector")?.addEventListener("click", () =>
  choose("projector", !appearance.value.projector),
);
