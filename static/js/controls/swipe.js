const SIDEWAYS_PIXELS = 6;

/**
 * Calls `take` for each move of a slider. A finger that lands on the track may be on its way to scroll
 * the page, so it counts only once it goes sideways or lifts.
 * @param {HTMLInputElement} track @param {() => void} take
 */
export function onSlide(track, take) {
  /** @type {{x: number, value: string} | null} */
  let landed = null;
  const accept = () => {
    const hasMoved = landed && landed.value !== track.value;
    landed = null;
    if (hasMoved) take();
  };
  const forget = () => {
    if (landed) track.value = landed.value;
    landed = null;
  };
  track.oninput = () => {
    if (!landed) take();
  };
  track.onpointerdown = ({ pointerType, clientX: x }) => {
    landed = pointerType === "touch" ? { x, value: track.value } : null;
  };
  track.onpointermove = ({ clientX }) => {
    if (landed && Math.abs(clientX - landed.x) > SIDEWAYS_PIXELS) accept();
  };
  track.onpointerup = accept;
  track.onpointercancel = () => landed && Object.assign(track, { value: landed.value });
  for (const end of ["touchend", "touchcancel"]) track.addEventListener(end, forget);
}
