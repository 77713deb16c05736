/** @typedef {Node | string | null | undefined | false} Child */

/**
 * Builds an element. Strings become text, never markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, Loose>} properties names with a hyphen, and `role`, are attributes
 * @param {Child[]} children
 */
export function el(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name.includes("-") || name === "role") element.setAttribute(name, value);
    else Object.assign(element, { [name]: value });
  }
  if (children.length) fill(element, ...children);
  return element;
}

/** @param {Element} parent @param {Child[]} children */
export function fill(parent, ...children) {
  parent.replaceChildren(
    ...children.filter((child) => child instanceof Node || typeof child === "string"),
  );
}

/** As `fill`, but keeps each child that would look the same, which saves laying it out and painting it. @param {Element} parent @param {Element[]} children */
export function patch(parent, children) {
  const before = [...parent.children];
  for (const [at, child] of children.entries()) {
    if (!before[at]) parent.append(child);
    else if (!before[at].isEqualNode(child)) before[at].replaceWith(child);
  }
  for (const child of before.slice(children.length)) child.remove();
}

/** @param {string} id @returns {Loose} */
export const byId = (id) => document.getElementById(id);

/** @param {string} selector @param {ParentNode} within @returns {HTMLElement[]} */
export const all = (selector, within = document) => [
  .../** @type {Loose} */ (within.querySelectorAll(selector)),
];

/** @param {string} text @param {() => void} onclick */
export const button = (text, onclick, properties = {}) =>
  el("button", { type: "button", onclick, ...properties }, text);

/**
 * @param {string} label
 * @param {[string, string][]} options values and their titles
 * @param {string} value
 * @param {(value: string) => void} choose
 */
export function menu(label, options, value, choose) {
  const choices = options.map(([key, title]) => el("option", { value: key }, title));
  const select = el(
    "select",
    // Or Back would restore an old choice without a word to the page.
    { "aria-label": label, autocomplete: "off", onchange: () => choose(select.value) },
    ...choices,
  );
  select.value = value;
  return select;
}

/** @param {string} text @param {HTMLElement} control */
export const labelled = (text, control) =>
  el("label", { className: "field" }, el("span", {}, text), control);

/**
 * The one place where markup is parsed: MathML that the server printed from a checked formula.
 * @param {string[]} lines
 */
export const maths = (lines) =>
  el("div", { className: "maths", tabIndex: 0, innerHTML: lines.join("") });

/**
 * @param {string} caption
 * @param {Child[]} headings
 * @param {Child[][]} rows the first cell heads its row; a `td` is taken as it is
 */
export function table(caption, headings, rows) {
  const line = (/** @type {Child[]} */ [first, ...cells]) =>
    el(
      "tr",
      {},
      el("th", { scope: "row" }, first),
      ...cells.map((cell) => (cell instanceof HTMLTableCellElement ? cell : el("td", {}, cell))),
    );
  return el(
    "table",
    {},
    el("caption", { className: "unseen" }, caption),
    el(
      "thead",
      {},
      el("tr", {}, ...headings.map((heading) => el("th", { scope: "col" }, heading))),
    ),
    el("tbody", {}, ...rows.map(line)),
  );
}

/** @param {string} className @param {Pair} place in pixels, within its parent @param {string} text */
export function placed(className, [left, top], text = "") {
  const element = el("span", { className }, text);
  Object.assign(element.style, { left: `${left}px`, top: `${top}px` });
  return element;
}

/** @param {Element} element @param {string} text */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * Clears a canvas at the screen's resolution, to be drawn on in CSS pixels.
 * @param {HTMLCanvasElement} canvas @param {number} width @param {number} height
 */
export function cleared(canvas, width, height) {
  const ratio = Math.min(devicePixelRatio, 2);
  const [across, down] = [Math.round(width * ratio), Math.round(height * ratio)];
  if (canvas.width !== across || canvas.height !== down)
    Object.assign(canvas, { width: across, height: down });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.setTransform(ratio, 0, 0, ratio, 0, 0);
  pen.clearRect(0, 0, width, height);
  return pen;
}
