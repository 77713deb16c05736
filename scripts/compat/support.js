// What MDN's data says of the browsers in .browserslistrc.
import browserslist from "browserslist";

const BROWSERS = browserslist().map((entry) => {
  const [name, version] = entry.replace("ios_saf", "safari_ios").split(" ");
  return { name, version };
});

const reached = (since, version) =>
  Boolean(since) &&
  since !== "preview" &&
  since.replace("≤", "").localeCompare(version, "en", { numeric: true }) <= 0;

const works = (support, version, prefix) =>
  reached(support.version_added, version) &&
  !reached(support.version_removed, version) &&
  !support.flags &&
  !support.alternative_name &&
  (!support.prefix || support.prefix === prefix);

/** The browsers that lack a feature, in words, or "" if all have it. */
export const lacking = (feature, prefix = "") =>
  BROWSERS.filter(
    ({ name, version }) =>
      feature.__compat &&
      ![feature.__compat.support[name] ?? []].flat().some((each) => works(each, version, prefix)),
  )
    .map(({ name, version }) => `${name} ${version}`)
    .join(", ");

/** The named features under one, without MDN's notes on them. */
export const parts = (feature) =>
  Object.entries(feature).filter(([name]) => /^[a-z][a-z\d-]*(_static)?$/i.test(name));

export const missing = (feature) => parts(feature).filter(([, part]) => lacking(part));

export const because = (name, feature) => `${name} is not in ${lacking(feature)}.`;
