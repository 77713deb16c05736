// Measurements that run inside the page.
window.bench = {
  async signal(name) {
    const root = document.querySelector("script[type=module]").src;
    return (await import(new URL("../core/state.js", root)))[name];
  },

  painted: () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve))),

  /** Milliseconds from asking for the page to a frame in which the race has moved on its surface. */
  async firstMotion() {
    const isMoving = () =>
      document.getElementById("scrubber")?.valueAsNumber > 0 &&
      document.querySelector(".backdrop:not([hidden]) .sketch");
    while (!isMoving()) await new Promise(requestAnimationFrame);
    return performance.now();
  },

  /** Frames a second over one whole playback. */
  async framesPerSecond() {
    document.getElementById("replay").click();
    const began = performance.now();
    let frames = 0;
    while (document.getElementById("play").ariaLabel !== "Play") {
      await new Promise(requestAnimationFrame);
      frames++;
    }
    return (1000 * frames) / (performance.now() - began);
  },

  /** Milliseconds from each move of a slider to the paint that shows its race. */
  async sliderDelays(label, moves) {
    const slider = document.querySelector(`[aria-label="${label}"]`);
    const [race, home, delays] = [await this.signal("race"), Number(slider.value), []];
    let arrived = () => {};
    race.watch(() => arrived());
    for (let move = 1; move <= moves; move++) {
      const reply = new Promise((resolve) => {
        arrived = resolve;
      });
      const began = performance.now();
      slider.value = home - move;
      slider.dispatchEvent(new Event("input", { bubbles: true }));
      await reply;
      await this.painted();
      delays.push(performance.now() - began);
      await new Promise((resolve) => setTimeout(resolve, 10 + (move % 17)));
    }
    return delays;
  },
};
