// The built-ins and web APIs that a supported browser lacks, for ESLint's no-restricted rules.
import data from "@mdn/browser-compat-data" with { type: "json" };
import { because, lacking, missing, parts } from "./support.js";

const { api, javascript } = data;
const owners = [...parts(api), ...parts(javascript.builtins)];
const present = owners.filter(([, owner]) => !lacking(owner));
// MDN's data does not say what plain HTTP lacks.
const SECURE_ONLY = {
  navigator: ["clipboard", "locks", "serviceWorker", "share", "storage", "wakeLock"],
  crypto: ["randomUUID", "subtle"],
};
// Names in the page's own code that some newer API has too.
const OURS = ["sync"];

// ESLint knows no types, so a member is known by its name: one that nothing supported has.
const taken = new Set([
  ...OURS,
  ...present.flatMap(([, owner]) =>
    parts(owner).flatMap(([name, part]) => (lacking(part) ? [] : name.replace("_static", ""))),
  ),
]);
const members = new Map(
  present
    .flatMap(([, owner]) => missing(owner))
    .filter(([name]) => !taken.has(name) && !name.endsWith("_static")),
);

export const globals = [
  ...missing(api),
  ...missing(javascript.builtins),
  ...missing(api.Window),
].map(([name, feature]) => ({ name, message: because(name, feature) }));

export const properties = [
  ...present.flatMap(([object, owner]) =>
    missing(owner).map(([name, part]) => {
      const property = name.replace("_static", "");
      return { object, property, message: because(`${object}.${property}`, part) };
    }),
  ),
  ...Object.entries(SECURE_ONLY).flatMap(([object, names]) =>
    names.map((property) => ({ object, property, message: "Plain HTTP does not have it." })),
  ),
];

export const syntax = [...members].map(([name, part]) => ({
  // One plain word, such as `layout`, is likely a field of our own unless it is called.
  selector: /[A-Z]|^popover/.test(name)
    ? `:matches(MemberExpression > .property, Property > .key)[name="${name}"]`
    : `CallExpression[callee.property.name="${name}"]`,
  message: because(`.${name}`, part),
}));
