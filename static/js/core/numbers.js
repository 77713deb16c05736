const DECIMAL = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;

/** @param {string} text */
function decimal(text) {
  if (/^[-+]?[1-9]\d{0,2},\d{3}$/.test(text)) {
    throw new Error(
      `${text} could be ${text.replace(",", "")} or ${text.replace(",", ".")}. Type one of those.`,
    );
  }
  const plain = text.replace(/ (?=\d{3}\b)/g, "").replace(",", ".");
  if (!DECIMAL.test(plain)) throw new Error("Type a number, such as 0.01, 1e-2 or 2/11.");
  return Number(plain);
}

/**
 * A number as people type it: 0.01, 0,01, 1e-2 or 2/11. Throws an Error that names the cause.
 * @param {string} text
 */
export function readNumber(text) {
  const [top, ...bottom] = text.normalize("NFKC").replace(/[−–]/g, "-").split(/[/⁄]/);
  const value = decimal(top.trim()) / (bottom.length ? decimal(bottom.join("/").trim()) : 1);
  if (!Number.isFinite(value)) throw new Error("That is too large, or divides by zero.");
  return value;
}

/** @param {number} value @param {number} digits */
export const rounded = (value, digits) => Number(value.toPrecision(digits));

/** @param {number | null | undefined} value */
export function brief(value, digits = 3) {
  if (value == null || !Number.isFinite(value)) return "–";
  const size = Math.abs(value);
  const plain = size === 0 || (size >= 1e-3 && size < 1e5);
  const text = plain ? String(rounded(value, digits)) : rounded(value, digits).toExponential();
  return text.replace("e+", "e").replaceAll("-", "−");
}

/** With the digits that tell the target from the minimum. @param {Race} shown @param {number | undefined} loss */
export function lossText({ floor, target }, loss = Number.NaN) {
  const [least, margin] = [Math.abs(floor ?? 0), (target ?? 0) - (floor ?? 0)];
  const isNear = margin > 0 && Math.abs(loss) < 2 * least;
  return brief(loss, isNear ? clamp(Math.ceil(Math.log10(least / margin)) + 1, 3, 7) : 3);
}

/** @param {number} value @param {number} low @param {number} high */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** @param {Pair} range @param {number} count */
export const evenly = ([low, high], count) =>
  Array.from({ length: count }, (_, at) => low + ((high - low) * at) / (count - 1));

/**
 * The least and greatest finite values.
 * @param {Iterable<number | null>[]} lists
 * @returns {Pair}
 */
export function extent(lists, above = -Infinity) {
  let [low, high] = [Infinity, -Infinity];
  for (const list of lists) {
    for (const value of list) {
      if (value === null || !(value > above) || value === Infinity) continue;
      low = Math.min(low, value);
      high = Math.max(high, value);
    }
  }
  return [low, high];
}

/** @param {Pair} range @returns {Pair} */
export function padded([low, high], share = 0.06) {
  if (!(low <= high)) return [0, 1];
  // Differences in the last digits are rounding, and would be drawn as wild swings.
  const isLevel = high / 2 - low / 2 <= 1e-13 * Math.abs(high);
  const margin = isLevel ? Math.abs(high) / 10 || 1 : (high - low) * share;
  return [low - margin, high + margin];
}
