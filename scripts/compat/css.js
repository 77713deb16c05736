// The CSS that a supported browser lacks, as entries for no-restricted-syntax.
import data from "@mdn/browser-compat-data" with { type: "json" };
import { because, lacking, missing, parts } from "./support.js";

const { properties, selectors, types, "at-rules": atRules } = data.css;
// A phone needs no pointer and no handle to resize by, and an unknown font is passed over.
const HARMLESS = ["cursor", "resize", "font-family"];

const ban = (selector, name, feature) => ({
  selector: `${selector}:not(Atrule[name="supports"] *)`,
  message: because(name, feature),
});

const descendants = (feature) =>
  parts(feature).flatMap(([name, part]) => [[name, part], ...descendants(part)]);

const known = descendants(types).flatMap(([name, type]) => (lacking(type) ? [] : name));
const functions = [...new Map(descendants(types))].filter(([name]) => !known.includes(name));

function property([name, feature]) {
  const declaration = `Declaration[property="${name}"]`;
  if (!lacking(feature))
    return missing(feature).map(([value, part]) =>
      ban(`${declaration} Identifier[name="${value}"]`, `${name}: ${value}`, part),
    );
  if (lacking(feature, "-webkit-")) return ban(declaration, name, feature);
  const alone = `Block:not(:has(Declaration[property="-webkit-${name}"])) > ${declaration}`;
  return ban(alone, `${name} without -webkit-${name}`, feature);
}

export const inStylesheets = [
  ...parts(properties)
    .filter(([name]) => !HARMLESS.includes(name))
    .flatMap(property),
  ...functions.flatMap(([name, type]) => [
    ban(`Function[name="${name}"]`, `${name}()`, type),
    // A custom property's value is not parsed.
    ban(`Raw[value=/(?<![\\w-])${name}\\(/]`, `${name}()`, type),
  ]),
  ...missing(selectors).map(([name, part]) =>
    ban(`:matches(PseudoClassSelector, PseudoElementSelector)[name="${name}"]`, `:${name}`, part),
  ),
  ...missing(atRules).map(([name, part]) => ban(`Atrule[name="${name}"]`, `@${name}`, part)),
  ...missing(atRules.media).map(([name, part]) => ban(`Feature[name="${name}"]`, name, part)),
  ...missing(types.length).map(([name, part]) => ban(`Dimension[unit="${name}"]`, name, part)),
  ...[
    ["Rule :matches(Rule, Atrule)", "Nesting", selectors.nesting],
    [
      'Declaration[property=/^grid(-template)?$/] Identifier[name="subgrid"]',
      "subgrid",
      properties["grid-template-columns"].subgrid,
    ],
  ]
    .filter(([, , feature]) => lacking(feature))
    .map((entry) => ban(...entry)),
];

const inString = (pattern, name, feature) => ({
  selector: `:matches(Literal[value=/${pattern}/], TemplateElement[value.raw=/${pattern}/])`,
  message: because(name, feature),
});

/** Scripts write colours and selectors too. Other functions, such as exp(), may be formulas. */
export const inScripts = [
  ...missing(types.color).map(([name, part]) => inString(`\\b${name}\\(`, `${name}()`, part)),
  ...missing(selectors).map(([name, part]) => inString(`:${name}(?![\\w-])`, `:${name}`, part)),
];
