/** A level in sixteen bits where the surface is undefined. */
export const HOLE = 65535;

/**
 * Opens a packed reply (app/export/packing.py): the length of a JSON head, the head, then arrays.
 * @param {ArrayBuffer} buffer
 */
export function unpack(buffer) {
  const length = new DataView(buffer).getUint32(0, true);
  const head = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 4, length)));
  let offset = 4 + length;
  /**
   * @template {Float64Array | Uint16Array | Uint8Array} T
   * @param {new (buffer: ArrayBuffer, offset: number, count: number) => T} Type @param {number} count
   */
  const next = (Type, count) => {
    const array = new Type(buffer, offset, count);
    offset += array.byteLength;
    return array;
  };
  return { head, next };
}
