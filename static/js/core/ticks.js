// The numbers along an axis, written as the scoreboard writes its own.
import { brief } from "./numbers.js";

/** Round values about `gap` apart, with the digits that tell them apart. @param {Pair} range @param {number} gap */
export function ticksOf([low, high], gap) {
  const decade = 10 ** Math.floor(Math.log10(gap));
  const step = decade * ([1, 2, 5].find((each) => each * decade >= gap) ?? 10);
  const digits = Math.min(
    Math.max(Math.ceil(Math.log10(Math.max(-low, high) / decade)) + 1, 1),
    17,
  );
  const first = Math.ceil(low / step);
  const count = Math.min(Math.floor(high / step + 1e-9) - first + 1, 40);
  return Array.from({ length: count }, (_, at) => {
    const value = (first + at) * step;
    return { value, text: brief(value, digits) };
  });
}

/** Powers of ten. @param {Pair} exponents @param {number} gap in decades */
export function decadeTicksOf([low, high], gap) {
  const stride = Math.ceil(gap);
  const first = Math.ceil(low / stride);
  return Array.from({ length: Math.floor(high / stride) - first + 1 }, (_, at) => {
    const value = Number(`1e${(first + at) * stride}`);
    return { value, text: brief(value) };
  });
}
