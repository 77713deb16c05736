const MOST_DECADES = 8;

/** The exponents of whole decades that hold the values. @param {number[]} values @returns {Pair} */
function decadesAround(values) {
  if (!values.length) return [0, 1];
  const [low, high] = [Math.min, Math.max].map((pick) =>
    Math.log10(values.reduce((a, b) => pick(a, b))),
  );
  return [Math.ceil(low) - 1, Math.floor(high) + 1];
}

/**
 * As in app/pictures/numbers.py: all the values, or if they span too much, not the spikes.
 * @param {Series[]} lists @returns {Pair}
 */
export function typicalDecades(lists) {
  const kept = lists
    .map((list) => Array.from(list, Number).filter((value) => value > 0 && value < Infinity))
    .filter((values) => values.length);
  const [bottom, top] = decadesAround(kept.flat());
  if (top - bottom <= MOST_DECADES) return [bottom, top];
  const typical = kept.flatMap((values) => {
    const [sorted, tenth] = [Float64Array.from(values).sort(), Math.floor(values.length / 10)];
    // A quick descent is over within a tenth of the steps, and its start is no spike.
    return [values[0], sorted[tenth], sorted[values.length - 1 - tenth]];
  });
  const [low, high] = decadesAround(typical);
  return [Math.max(low - 1, bottom), Math.min(high + 1, top)];
}
