import { all, el, fill, maths, table } from "../core/dom.js";

/** @typedef {string[][]} Terms MathML for each factor of each term */
/** @typedef {{terms: Terms, result: string, note: string | null}} Sum */
/** @typedef {Sum[][]} Step by line and axis */

const NARROWEST_COLUMNS_PX = 540;
/** A sum that is longer than its room tries smaller print before it asks for more. */
const PRINT_SIZES = ["", "92%", "84%", "76%"];

/** @param {Terms} terms */
const written = (terms) =>
  terms.map((factors) => el("span", { className: "term" }, ...maths(factors).children));

/** @param {HTMLElement} box @param {Sum} sum */
function write(box, { terms, result, note }) {
  box.style.fontSize = "";
  fill(
    box,
    ...written(terms),
    el("b", {}, `${note ? "→" : "="} ${result}`),
    note && el("small", {}, note),
  );
}

/** @param {HTMLElement} box */
const tooWide = (box) => box.scrollWidth > box.clientWidth + 1;

/** One run's rule beside its sums. Each line keeps its height from step to step. */
export class WorkingsTable {
  /** @param {string[]} weights @param {Terms[]} rule @param {Step[]} samples */
  constructor(weights, rule, samples) {
    this.samples = samples;
    this.step = samples[0];
    this.heading = el("span");
    this.boxes = rule.map(() => weights.map(() => el("div", { className: "sum" })));
    /** The height that each line's sums are given. */
    this.room = rule.map(() => 0);
    this.width = 0;
    const rows = rule.map((line, at) => [
      el("div", { className: "sum" }, ...written(line)),
      ...weights.map((name, axis) => el("td", { "data-weight": name }, this.boxes[at][axis])),
    ]);
    const headings = [this.heading, ...weights.map((name) => `Along ${name}`)];
    this.element = el(
      "div",
      { className: "sums" },
      table("The rule with this step's numbers", headings, rows),
    );
    // A frame later, since an observer may not resize what it observes.
    this.observer = new ResizeObserver(() =>
      requestAnimationFrame(() => this.element.clientWidth !== this.width && this.draw()),
    );
    this.observer.observe(this.element);
  }

  /** @param {number} t @param {Step} step @param {boolean} isLast */
  show(t, step, isLast) {
    this.heading.textContent = `${isLast ? "Last step," : "Step"} t = ${t}`;
    this.step = step;
    this.draw();
  }

  /** Hides the numbers but holds their place, until another run's are ready. */
  retire() {
    this.observer.disconnect();
    this.element.style.visibility = "hidden";
  }

  /** @param {Step} step */
  write(step) {
    for (const [at, boxes] of this.boxes.entries())
      for (const [axis, box] of boxes.entries()) write(box, step[at][axis]);
  }

  /** @param {number} at @param {number} height */
  reserve(at, height) {
    this.room[at] = height;
    for (const box of this.boxes[at]) box.style.minHeight = `${height}px`;
  }

  /** Gives each line the room of its tallest sample. @param {boolean} stacked */
  measure(stacked) {
    this.element.classList.toggle("stacked", stacked);
    const heights = this.boxes.map(() => 0);
    for (const at of heights.keys()) this.reserve(at, 0);
    let fits = true;
    for (const sample of this.samples) {
      this.write(sample);
      fits &&= !all(".sum", this.element).some(tooWide);
      // One more, as a height is read to the nearest pixel.
      for (const [at, boxes] of this.boxes.entries())
        heights[at] = Math.max(heights[at], ...boxes.map((box) => box.offsetHeight + 1));
    }
    for (const [at, height] of heights.entries()) this.reserve(at, height);
    return fits;
  }

  draw() {
    if (this.element.clientWidth !== this.width) {
      if (this.element.clientWidth < NARROWEST_COLUMNS_PX || !this.measure(false))
        this.measure(true);
      this.width = this.element.clientWidth;
    }
    this.write(this.step);
    for (const [at, boxes] of this.boxes.entries()) {
      for (const box of boxes) {
        for (const size of PRINT_SIZES) {
          box.style.fontSize = size;
          if (box.offsetHeight <= this.room[at] && !tooWide(box)) break;
        }
        if (box.offsetHeight > this.room[at]) this.reserve(at, box.offsetHeight + 1);
        // The last resort is to scroll, which the keyboard must be able to do.
        if (tooWide(box)) box.tabIndex = 0;
        else box.removeAttribute("tabindex");
      }
    }
    if (!this.element.classList.contains("stacked") && this.boxes.flat().some(tooWide)) {
      this.measure(true);
      this.draw();
    }
  }
}
