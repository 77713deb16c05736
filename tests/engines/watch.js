// Runs before the page's own scripts. Faults are kept in storage, so that they outlast a reload.
{
  const note = (fault) => {
    sessionStorage.faults = `${sessionStorage.faults ?? ""}${fault}\n`;
  };
  // Captured, since a script or a stylesheet that fails to load does not bubble.
  addEventListener(
    "error",
    ({ message, filename, lineno, target }) =>
      note(message ? `${message} at ${filename}:${lineno}` : `lost ${target.src ?? target.href}`),
    true,
  );
  addEventListener("unhandledrejection", ({ reason }) => note(`${reason} ${reason?.stack}`));
  addEventListener("securitypolicyviolation", (event) => note(`blocked ${event.blockedURI}`));
  console.error = (...words) => note(words.join(" "));
}
