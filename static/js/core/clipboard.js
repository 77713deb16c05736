/**
 * Copies a field's text, and leaves it selected. Plain HTTP has no navigator.clipboard.
 * Safari allows this only while a click is being handled, so not after an awaited request.
 * @param {HTMLInputElement | HTMLTextAreaElement} box
 * @returns {boolean} whether the text is on the clipboard
 */
export function copy(box) {
  // On iOS, select() may neither focus the field nor select its text.
  box.focus();
  box.setSelectionRange(0, box.value.length);
  // The text is handed over in the event, so that the copy does not rest on the selection.
  let written = false;
  const write = (/** @type {ClipboardEvent} */ event) => {
    if (!event.clipboardData) return;
    event.clipboardData.setData("text/plain", box.value);
    event.preventDefault();
    written = true;
  };
  // With nothing selected, WebKit copies only if this event is cancelled.
  const enable = (/** @type {Event} */ event) => event.preventDefault();
  document.addEventListener("beforecopy", enable);
  document.addEventListener("copy", write);
  const allowed = document.execCommand("copy");
  document.removeEventListener("beforecopy", enable);
  document.removeEventListener("copy", write);
  return allowed && written;
}
