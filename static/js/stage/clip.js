/**
 * The part of a segment within `half` of the origin along each axis, or null. The coordinates are all
 * numbers or all BigInts.
 * @param {Loose[]} from @param {Loose[]} to @param {Loose[]} half
 */
export function clip(from, to, half) {
  const ends = [from, to];
  for (const axis of [0, 1]) {
    for (const edge of [-half[axis], half[axis]]) {
      const [a, b] = ends;
      const [aOut, bOut] = ends.map((end) => (edge < 0 ? end[axis] < edge : end[axis] > edge));
      if (aOut && bOut) return null;
      if (aOut === bOut) continue;
      const other = 1 - axis;
      const along = a[other] + ((b[other] - a[other]) * (edge - a[axis])) / (b[axis] - a[axis]);
      ends[aOut ? 0 : 1] = axis ? [along, edge] : [edge, along];
    }
  }
  return ends;
}

/** A number times 2 to the `bits`, as a whole number, however large it is. @param {number} value @param {number} bits */
export const wholeOf = (value, bits) =>
  Math.abs(value) < 2 ** 53 ? BigInt(Math.round(value * 2 ** bits)) : BigInt(value) << BigInt(bits);
