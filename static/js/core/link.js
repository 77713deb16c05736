import { statedValue } from "./keys.js";
import { Refusal } from "./server.js";
import { DEFAULT_VIEW, VIEW_FIELDS, view } from "./state.js";

const VERSION = 1;
const MOST_BYTES = 8 * 2 ** 20;

/**
 * A link's fragment: `v1.`, then base64url of zlib-compressed JSON, whose checksum reveals damage.
 * @param {Race} shown
 */
export async function linkTo({ scenario, entered, values }) {
  const suggested = Object.keys(values).filter(
    (key) => entered[key] === undefined && statedValue(entered, key) !== undefined,
  );
  const chosen = Object.entries(view.value).filter(
    ([name, value]) => value !== DEFAULT_VIEW[/** @type {keyof View} */ (name)],
  );
  const json = new Blob([
    JSON.stringify({ scenario, view: Object.fromEntries(chosen), suggested }),
  ]);
  const packed = await new Response(
    json.stream().pipeThrough(new CompressionStream("deflate")),
  ).arrayBuffer();
  const text = btoa(
    Array.from(new Uint8Array(packed), (byte) => String.fromCharCode(byte)).join(""),
  );
  return `#v${VERSION}.${text.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

/** @param {string} text */
async function inflate(text) {
  let size = 0;
  const bounded = new TransformStream({
    transform(chunk, controller) {
      size += chunk.length;
      if (size > MOST_BYTES) throw new RangeError("too large");
      controller.enqueue(chunk);
    },
  });
  try {
    const binary = atob(text.replaceAll("-", "+").replaceAll("_", "/"));
    const packed = new Blob([Uint8Array.from(binary, (letter) => letter.charCodeAt(0))]);
    return await new Response(
      packed.stream().pipeThrough(new DecompressionStream("deflate")).pipeThrough(bounded),
    ).json();
  } catch {
    throw new Refusal(
      size > MOST_BYTES
        ? "It holds more than a scenario may."
        : "It was cut short or changed on the way. Ask for it again.",
    );
  }
}

/**
 * @param {string} fragment
 * @returns {Promise<{scenario: unknown, view: View, suggested: unknown[]}>}
 */
export async function decode(fragment) {
  // Punctuation from the sentence around a link often gets copied with it.
  const [, version, text] = /^#v(\d+)\.(.*?)[.,;:!?)\]>"']*$/.exec(fragment) ?? [];
  if (!version)
    throw new Refusal("The part after # does not begin with a format version, such as v1.");
  if (Number(version) !== VERSION)
    throw new Refusal(
      `It has format version ${version}, and this server reads version ${VERSION}.`,
    );
  const stored = await inflate(text);
  if (!stored?.scenario) throw new Refusal("It holds no scenario.");
  for (const [name, value] of Object.entries(stored.view ?? {})) {
    const known =
      Object.hasOwn(VIEW_FIELDS, name) && VIEW_FIELDS[/** @type {keyof View} */ (name)][1](value);
    if (!known) throw new Refusal(`Its view setting “${name.slice(0, 40)}” is not valid.`);
  }
  return {
    scenario: stored.scenario,
    view: { ...DEFAULT_VIEW, ...stored.view },
    suggested: [stored.suggested].flat(),
  };
}
