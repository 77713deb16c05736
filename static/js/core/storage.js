// Storage throws where it is blocked, as in some embedded frames. The page then just forgets.

/** @typedef {"localStorage" | "sessionStorage"} Store */

/** @param {string} key @param {Store} store @returns {Loose} */
export function recall(key, store = "localStorage") {
  try {
    return JSON.parse(window[store].getItem(`descent-lab.${key}`) ?? "null");
  } catch {
    return null;
  }
}

/** @param {string} key @param {unknown} value @param {Store} store */
export function keep(key, value, store = "localStorage") {
  try {
    window[store].setItem(`descent-lab.${key}`, JSON.stringify(value));
  } catch {}
}
