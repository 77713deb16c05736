// Storage throws where it is blocked, as in some embedded frames. The page then just forgets.

/** @param {string} key @returns {Loose} */
export function recall(key) {
  try {
    return JSON.parse(localStorage.getItem(`descent-lab.${key}`) ?? "null");
  } catch {
    return null;
  }
}

/** @param {string} key @param {unknown} value */
export function keep(key, value) {
  try {
    localStorage.setItem(`descent-lab.${key}`, JSON.stringify(value));
  } catch {}
}
