import { catalog, entryOf, freshChoice, optionsOf } from "../core/catalog.js";
import { button, el, labelled, menu, setText } from "../core/dom.js";
import { markerOf, tinted } from "../core/ink.js";
import { edit, offered, race, scenario } from "../core/state.js";
import { formulaEditor, parameterSliders, ruleMaths } from "./choice.js";
import { folded, group, numberField, slider } from "./fields.js";
import { scheduleControls } from "./schedule.js";

const TYPED = "typed";
const EXAMPLE = { rule: "m = beta*m + g\nw = w - lr*sign(m)", params: { beta: 0.5 } };

/** @param {string} name @returns {OptimizerSpec} */
function fresh(name) {
  const entry = entryOf(catalog.optimizers, { name, params: {} });
  return entry ? freshChoice(entry) : structuredClone(EXAMPLE);
}

class Card {
  /** @param {number} index */
  constructor(index) {
    this.index = index;
    this.owner = `Optimizer ${index + 1}`;
    this.locate = (/** @type {Scenario} */ within) => within.optimizers[index];
  }

  get spec() {
    return this.locate(scenario.value);
  }

  get entry() {
    return entryOf(catalog.optimizers, this.spec);
  }

  /** @param {Partial<OptimizerSpec>} changes */
  change(changes) {
    edit((draft) => Object.assign(this.locate(draft), changes));
  }

  /** @returns {Control} */
  heading() {
    if (!offered.has()) {
      const name = el("strong");
      return {
        element: el("div", { className: "heading" }, markerOf(this.index), name),
        sync: () => setText(name, race.value?.runs[this.index]?.label ?? ""),
      };
    }
    const options = /** @type {[string, string][]} */ ([
      ...optionsOf(catalog.optimizers),
      [TYPED, "My own rule"],
    ]);
    const picker = menu(this.owner, options, this.entry?.name ?? TYPED, (name) =>
      this.change({
        name: undefined,
        rule: undefined,
        lr: undefined,
        label: undefined,
        ...fresh(name),
      }),
    );
    const remove = button("×", () => edit((draft) => draft.optimizers.splice(this.index, 1)), {
      className: "quiet",
      "aria-label": `Remove ${this.owner.toLowerCase()}`,
    });
    remove.hidden = scenario.value.optimizers.length === 1;
    return {
      element: el("div", { className: "heading" }, markerOf(this.index), picker, remove),
      sync() {},
    };
  }

  batch() {
    const rows = race.value?.rows ?? 0;
    if (
      !rows ||
      !offered.has("batch_size") ||
      !entryOf(catalog.surfaces, scenario.value.surface)?.columns.length
    )
      return undefined;
    const parameter = /** @type {const} */ ({
      name: "batch",
      scale: "log",
      kind: "integer",
      meaning: "Rows in each step.",
    });
    const size = () => this.spec.batch_size ?? scenario.value.batch_size ?? rows;
    return slider(
      { ...parameter, range: [1, Math.max(rows, 2)] },
      size,
      (batch_size) => this.change({ batch_size }),
      this.owner,
    );
  }

  /** @returns {Control} */
  label() {
    const input = el("input", {
      type: "text",
      maxLength: catalog.limits.label_length,
      "aria-label": `${this.owner} label`,
    });
    input.onchange = () => this.change({ label: input.value || undefined });
    const sync = () =>
      document.activeElement !== input && Object.assign(input, { value: this.spec.label ?? "" });
    return { element: labelled("label", input), sync };
  }

  more() {
    const { entry, owner, locate } = this;
    const clipping = /** @type {const} */ (["clip_norm", "clip_value"]).map((name) =>
      numberField(
        name.replace("_", " "),
        () => this.spec[name],
        (value) => this.change({ [name]: value }),
        "off",
      ),
    );
    const extras = [scheduleControls(this.index, owner), ...clipping, this.label()];
    if (!entry) return extras;
    return [
      ...parameterSliders(entry.params, locate, owner),
      el("p", { className: "hint" }, entry.idea),
      ruleMaths(entry, locate),
      button("Edit this rule", () =>
        this.change({
          name: undefined,
          rule: entry.formula,
          label: this.spec.label ?? `My ${entry.title}`,
        }),
      ),
      ...extras,
      el("p", { className: "hint" }, entry.libraries),
      el("p", { className: "hint" }, el("cite", {}, entry.paper)),
    ];
  }

  parts() {
    const { entry, owner, locate } = this;
    const rate = slider(
      { ...catalog.lr, name: "rate" },
      () => this.spec.lr,
      (lr) => this.change({ lr }),
      owner,
    );
    const inLesson = () => [
      ...parameterSliders(entry?.params ?? [], locate, owner),
      offered.has("schedule") && scheduleControls(this.index, owner),
    ];
    const controls = [
      offered.has("lr") ? rate : undefined,
      this.batch(),
      !entry && offered.has("rule") && formulaEditor("rule", locate, owner),
      ...(offered.has()
        ? [
            folded("More", () =>
              group(
                () => 0,
                () => this.more(),
              ),
            ),
          ]
        : inLesson()),
    ].filter(Boolean);
    return controls.length ? [this.heading(), ...controls] : [];
  }
}

export function optimizerControls() {
  const count = () => scenario.value.optimizers.length;
  const card = (/** @type {number} */ index) => {
    const made = new Card(index);
    const shape = () => [made.spec.name, race.value?.rows, scenario.value.surface.name];
    return group(shape, () => made.parts(), tinted(el("div", { className: "card" }), index));
  };
  return group(
    count,
    () => Array.from({ length: count() }, (_, index) => card(index)),
    el("div", { className: "cards" }),
  );
}

export function addOptimizer() {
  const adder = menu(
    "Add an optimizer",
    [["", "+ Add an optimizer"], ...optionsOf(catalog.optimizers), [TYPED, "My own rule"]],
    "",
    (name) => {
      adder.value = "";
      edit((draft) => draft.optimizers.push(fresh(name)));
    },
  );
  return {
    element: adder,
    sync: () =>
      Object.assign(adder, {
        disabled: scenario.value.optimizers.length >= catalog.limits.optimizers,
      }),
  };
}
