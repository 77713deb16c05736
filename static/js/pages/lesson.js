// On a slow network the question is on screen long before the lesson's scripts have come. This file
// needs none of them, so it can keep an early answer until they have.

/** @type {HTMLElement[]} */
const early = [];
for (const option of document.querySelectorAll(".option"))
  option.addEventListener("click", () => early.push(/** @type {HTMLElement} */ (option)));

import("./lesson-flow.js").then(() => early.at(-1)?.click());
