import { el, fill, maths } from "../core/dom.js";
import { ask, latest, Refusal } from "../core/server.js";
import { changeDetector } from "../core/signal.js";
import { dropDefaults, edit, offered, scenario } from "../core/state.js";
import { group, slider } from "./fields.js";

/** @typedef {(within: Scenario) => Loose} Locate finds a surface, an optimizer or a schedule */

/** @param {Parameter[]} parameters @param {Locate} locate @param {string} owner */
export function parameterSliders(parameters, locate, owner, all = false) {
  return parameters
    .filter(({ name }) => all || offered.has(name))
    .map((parameter) =>
      slider(
        parameter,
        () => locate(scenario.value).params[parameter.name],
        (value) =>
          edit((draft) => Object.assign(locate(draft).params, { [parameter.name]: value })),
        owner,
      ),
    );
}

/** A built-in rule as maths, which follows its switches. @param {Entry} entry @param {Locate} locate @returns {Control} */
export function ruleMaths(entry, locate) {
  const element = el("div", {}, maths(entry.mathml));
  const show = latest(async (/** @type {Settings} */ params, signal) => {
    fill(
      element,
      maths(
        (await ask("api/v1/formula", { formula: entry.formula, kind: "rule", params }, { signal }))
          .mathml,
      ),
    );
  });
  const changed = changeDetector();
  const switches = entry.params.filter(({ kind }) => kind === "switch");
  changed(switches.map((each) => each.default));
  const sync = () => {
    const { params } = locate(scenario.value);
    if (changed(switches.map(({ name }) => params[name]))) show(params);
  };
  return { element, sync };
}

/** @param {string} text @param {Fault} fault */
function pointAt(text, { msg, span }) {
  if (!span) return [msg];
  const letters = [...text];
  const [from, to] = span;
  const before = letters
    .slice(Math.max(0, from - 24), from)
    .join("")
    .split("\n")
    .at(-1);
  const after = letters
    .slice(to, to + 24)
    .join("")
    .split("\n")[0];
  return [
    el(
      "code",
      {},
      before,
      el("mark", {}, letters.slice(from, Math.min(to, from + 60)).join("") || " "),
      after,
    ),
    msg,
  ];
}

/**
 * Of a formula's parameters, the switches and those that its text alone would read otherwise.
 * @param {string} formula @param {string} kind @param {Settings} params
 */
async function declaredIn(formula, kind, params) {
  if (!Object.keys(params).length) return {};
  /** @type {Parameter[]} */
  const evident = await ask("api/v1/formula", { formula, kind }).then(
    (reply) => reply.params,
    () => [],
  );
  return Object.fromEntries(
    Object.entries(params).filter(
      ([name, value]) => typeof value === "boolean" || !evident.some((each) => each.name === name),
    ),
  );
}

/**
 * A typed formula, how it was read, and a slider for each free name. Until the text is right,
 * the scenario keeps the last text that was.
 * @param {"surface" | "rule" | "schedule"} kind @param {Locate} locate @param {string} owner
 * @returns {Control}
 */
export function formulaEditor(kind, locate, owner) {
  const field = kind === "rule" ? "rule" : "formula";
  const label = `${owner} ${kind === "schedule" ? "schedule formula" : field}`.trim();
  const text = el("textarea", { spellcheck: false, autocapitalize: "off", "aria-label": label });
  const problem = el("p", { className: "problem", role: "alert" });
  const reading = el("div");
  /** @type {Parameter[]} */
  let parameters = [];
  /** Values outlive a name that vanishes while it is being retyped. */
  const remembered = new Map();
  let accepted = "";
  /**
   * The names that are parameters only because the scenario says so. No others are sent, so that a
   * name that was a parameter while half typed, such as `w`, does not stay one.
   * @type {Promise<Settings>}
   */
  let declared = Promise.resolve({});
  const sliders = group(
    () => parameters.map(({ name, kind }) => [name, kind]),
    () => parameterSliders(parameters, locate, owner, true),
  );

  const read = latest(async (/** @type {string} */ formula, signal) => {
    try {
      const known = Object.entries(await declared).map(([name, value]) => [
        name,
        locate(scenario.value).params[name] ?? remembered.get(name) ?? value,
      ]);
      const reply = await ask(
        "api/v1/formula",
        { formula, kind, params: Object.fromEntries(known) },
        { signal },
      );
      if (!text.isConnected || formula !== text.value) return;
      parameters = reply.params;
      fill(problem);
      const [across, up] = reply.weights ?? ["x", "y"];
      const renamed = across !== "x" || up !== "y";
      fill(
        reading,
        maths(reply.mathml),
        renamed && el("p", { className: "hint" }, `The weights: ${across} across, ${up} up.`),
      );
      if (formula !== accepted) {
        accepted = formula;
        edit((draft) => {
          for (const [name, value] of Object.entries(locate(draft).params))
            remembered.set(name, value);
          const params = Object.fromEntries(
            parameters.map((each) => [each.name, remembered.get(each.name) ?? each.default]),
          );
          Object.assign(locate(draft), { [field]: formula, params });
          if (kind === "surface") dropDefaults(draft);
        });
      }
      sliders.sync();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      fill(problem, ...pointAt(formula, error.fault));
    }
    text.setAttribute("aria-invalid", String(problem.hasChildNodes()));
  });
  const changed = () => {
    text.rows = Math.min(Math.max(2, text.value.split("\n").length + 1), 10);
    read(text.value);
  };
  text.oninput = changed;
  const sync = () => {
    if (locate(scenario.value)[field] !== accepted) {
      accepted = locate(scenario.value)[field];
      text.value = accepted;
      parameters = [];
      declared = declaredIn(accepted, kind, locate(scenario.value).params);
      changed();
    }
    sliders.sync();
  };
  return {
    element: el("div", { className: "group editor" }, text, problem, reading, sliders.element),
    sync,
  };
}
