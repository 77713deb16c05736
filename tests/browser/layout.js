// Every piece of text on the page that is cut off, or lies on another.
// biome-ignore lint/correctness/noUnusedVariables: the test calls it
function layoutFaults() {
  const SLACK = 1.5;
  const faults = [];
  const page = document.documentElement;
  if (page.scrollWidth > page.clientWidth) faults.push("the page scrolls sideways");

  const isUnseen = (element) =>
    element &&
    (getComputedStyle(element).clipPath === "inset(50%)" || isUnseen(element.parentElement));
  // A caption leaves out, whole, the figures that it has no room for.
  const isLeftOut = (element) =>
    element.matches(".rate, .readout") &&
    element.offsetTop > element.parentElement.firstChild.offsetTop + 9;
  const isShown = (element) =>
    !isUnseen(element) &&
    !isLeftOut(element) &&
    element.checkVisibility({ visibilityProperty: true }) &&
    !element.closest("select, textarea, noscript");

  /** The part of `box` that can be seen now. What no scrolling would reveal is a fault. */
  function visiblePart(box, element, text) {
    let { left, right, top, bottom } = box;
    let scrolls = false;
    for (let outer = element; outer !== document.body; outer = outer.parentElement) {
      const style = getComputedStyle(outer);
      if (style.overflowX === "visible" && !style.contain.includes("strict")) continue;
      const edge = outer.getBoundingClientRect();
      scrolls ||= style.overflowY === "auto";
      const isCutAcross = left < edge.left - SLACK || right > edge.right + SLACK;
      const isCutDown = top < edge.top - SLACK || bottom > edge.bottom + SLACK;
      if ((isCutAcross && style.overflowX !== "auto") || (isCutDown && !scrolls))
        faults.push(`“${text}” is cut off by ${outer.tagName} ${outer.id} ${outer.classList}`);
      [left, right] = [Math.max(left, edge.left), Math.min(right, edge.right)];
      [top, bottom] = [Math.max(top, edge.top), Math.min(bottom, edge.bottom)];
    }
    return { left, right, top, bottom };
  }

  const pieces = [];
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const [element, text] = [texts.currentNode.parentElement, texts.currentNode.data.trim()];
    if (!text || !isShown(element)) continue;
    const range = new Range();
    range.selectNode(texts.currentNode);
    for (const { left, right, top, bottom } of range.getClientRects()) {
      // A line's box is taller than its letters.
      const spare = Math.min(bottom - top, right - left) * 0.2;
      const box = { left, right, top: top + spare, bottom: bottom - spare };
      pieces.push({ text, element, ...visiblePart(box, element, text) });
    }
  }
  for (const element of document.querySelectorAll("input[type=text], input[type=range], select")) {
    if (!element.checkVisibility({ visibilityProperty: true })) continue;
    const text = element.ariaLabel;
    if (element.type === "text" && element.scrollWidth > element.clientWidth + SLACK)
      faults.push(`“${text}” does not show its whole value`);
    pieces.push({
      text,
      element,
      ...visiblePart(element.getBoundingClientRect(), element.parentElement, text),
    });
  }

  const shared = (a, b, low, high) => Math.min(a[high], b[high]) - Math.max(a[low], b[low]);
  for (const [at, a] of pieces.entries())
    for (const b of pieces.slice(0, at)) {
      const isOneFormula = a.element.closest("math")?.contains(b.element);
      if (
        !isOneFormula &&
        shared(a, b, "left", "right") > SLACK &&
        shared(a, b, "top", "bottom") > SLACK
      )
        faults.push(`“${a.text}” lies on “${b.text}”`);
    }
  return faults;
}
