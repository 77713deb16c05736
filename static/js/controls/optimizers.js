import { adoptChange } from "../core/adopt.js";
import { catalog, entryOf } from "../core/catalog.js";
import { button, el, labelled, setText } from "../core/dom.js";
import { enter, entered } from "../core/entered.js";
import { markerOf, tinted } from "../core/ink.js";
import { kindKey, runAt, SURFACE, TYPED } from "../core/keys.js";
import { offered, race } from "../core/state.js";
import { bound } from "./binding.js";
import { kindAt, kindMenu, parameterSliders, ruleMaths } from "./choice.js";
import { formulaEditor } from "./editor.js";
import { focusLabelled, folded, group, numberField, together } from "./fields.js";
import { add, duplicate, isFull, move, order, remove } from "./lineup.js";
import { scheduleControls } from "./schedule.js";
import { slider } from "./slider.js";

const OWN_RULE = "My own rule";
const ownerOf = (/** @type {number} */ id) => `Optimizer ${order().indexOf(id) + 1}`;

class Card {
  /** @param {number} id */
  constructor(id) {
    this.id = id;
    this.at = runAt(id);
    this.owner = ownerOf(id);
  }

  get entry() {
    return entryOf(catalog.optimizers, kindAt(this.at));
  }

  get run() {
    return race.value?.runs.find(({ id }) => id === this.id);
  }

  /** @param {string} kind */
  choose(kind) {
    const label = `${this.at}/label`;
    const isCopyName = catalog.optimizers.some(
      ({ title }) => entered.value[label] === `My ${title}`,
    );
    enter({ [kindKey(this.at)]: kind, ...(isCopyName && { [label]: undefined }) });
  }

  /** @returns {Control} */
  heading() {
    const name = el("span", { className: "name" });
    const element = el("div", { className: "heading" }, markerOf(this.id));
    if (!offered.has()) {
      element.append(name);
      return { element, sync: () => setText(name, this.run?.label ?? "") };
    }
    const picker = kindMenu(
      this.owner,
      catalog.optimizers,
      OWN_RULE,
      kindAt(this.at) ?? "",
      (kind) => this.choose(kind),
    );
    const remover = button("×", () => remove(this.id), {
      className: "quiet remove",
      title: "Remove",
      disabled: order().length === 1,
      "aria-label": `Remove ${this.owner.toLowerCase()}`,
    });
    element.append(picker, remover);
    return { element, sync() {} };
  }

  /** Its name on the plots, where the menu does not already say it. @returns {Control} */
  alias() {
    const element = el("p", { className: "hint alias" });
    const sync = () => {
      const label = entered.value[`${this.at}/label`];
      element.hidden = !label;
      setText(element, label ?? "");
    };
    return { element, sync };
  }

  /** @returns {Control} */
  rate() {
    const control = slider({ ...catalog.lr, name: "rate" }, bound(`${this.at}/lr`), this.owner);
    const sync = () => {
      control.element.hidden =
        this.run?.uses_rate === false && !race.value?.held.has(`${this.at}/lr`);
      control.sync();
    };
    return { ...control, sync };
  }

  /** No size means all rows, however many there come to be. @param {number} rows */
  batch(rows) {
    const own = bound(`${this.at}/batch_size`);
    /** @type {Binding} */
    const binding = {
      ...own,
      get: () => own.get() ?? entered.value.batch_size,
      set(size, gesture) {
        const shared = entered.value.batch_size;
        if (size !== undefined || !shared) return own.set(size, gesture);
        // The size that all shared is handed to each of the others.
        const keys = order().map((id) => `${runAt(id)}/batch_size`);
        const sizes = Object.fromEntries(keys.map((key) => [key, entered.value[key] ?? shared]));
        enter({ ...sizes, batch_size: undefined, [own.key ?? ""]: undefined }, gesture);
      },
    };
    const setting = /** @type {const} */ ({ name: "batch", scale: "log", kind: "integer" });
    const words = { meaning: "Rows in each step.", blank: "all rows" };
    return slider({ ...setting, ...words, range: [1, Math.max(rows, 2)] }, binding, this.owner);
  }

  /** @returns {Control} */
  label() {
    const binding = bound(`${this.at}/label`);
    let visit = {};
    const input = el("input", {
      type: "text",
      maxLength: catalog.limits.label_length,
      "aria-label": `${this.owner} label`,
      oninput: () => binding.set(input.value || undefined, visit),
      onblur: () => {
        visit = {};
      },
    });
    const sync = () => {
      const label = entered.value[binding.key ?? ""] ?? "";
      if (input.value !== label) input.value = label;
      input.placeholder = this.run?.label ?? "";
    };
    return { element: labelled("label", input), sync };
  }

  /** @returns {Control} */
  buttons() {
    const { id, owner } = this;
    const index = order().indexOf(id);
    /** @param {string} text @param {string} verb @param {() => void} act @param {boolean} disabled */
    const action = (text, verb, act, disabled) =>
      button(text, act, { disabled, title: verb, "aria-label": `${verb}: ${owner.toLowerCase()}` });
    const mover = (
      /** @type {string} */ text,
      /** @type {string} */ verb,
      /** @type {number} */ by,
    ) => {
      const act = () => {
        move(id, by);
        for (const label of [ownerOf(id), `${verb}: ${ownerOf(id).toLowerCase()}`])
          focusLabelled(label, document);
      };
      return action(text, verb, act, order()[index + by] === undefined);
    };
    const rate = bound(`${this.at}/lr`);
    const usual = action("Default rate", "Default rate", () => rate.set(undefined), false);
    const buttons = [
      action("Duplicate", "Duplicate", () => duplicate(id), isFull()),
      mover("↑", "Move up", -1),
      mover("↓", "Move down", 1),
      usual,
    ];
    const sync = () => {
      usual.disabled = !rate.isTyped?.() && rate.get() === this.run?.default_lr;
    };
    return { element: el("div", { className: "row actions" }, ...buttons), sync };
  }

  /** @param {Entry} entry */
  editRule({ formula, title }) {
    adoptChange((draft) => {
      const spec = draft.optimizers[order().indexOf(this.id)];
      Object.assign(spec, { name: undefined, rule: formula, label: spec.label ?? `My ${title}` });
    });
  }

  more() {
    const { entry, owner, at } = this;
    const clipping = ["clip_norm", "clip_value"].map((name) =>
      numberField(name.replace("_", " "), bound(`${at}/${name}`), "off"),
    );
    const settings = [scheduleControls(this.id, owner), ...clipping, this.label(), this.buttons()];
    if (!entry) return settings;
    return [
      ...parameterSliders(entry.params, at, owner),
      ...settings,
      el("p", { className: "hint" }, entry.idea),
      ruleMaths(entry, at),
      button("Edit this rule", () => this.editRule(entry)),
      el("p", { className: "hint" }, entry.libraries),
      el("p", { className: "hint" }, el("cite", {}, entry.paper)),
    ];
  }

  parts() {
    const { entry, owner, at } = this;
    const onData = () => entryOf(catalog.surfaces, kindAt(SURFACE))?.columns.length;
    const rows = () => (onData() && race.value?.rows) || 0;
    const inLesson = () => [
      ...parameterSliders(entry?.params.filter(({ name }) => offered.has(name)) ?? [], at, owner),
      offered.has("schedule") && scheduleControls(this.id, owner),
    ];
    const controls = [
      offered.has() && this.alias(),
      offered.has("lr") && this.rate(),
      offered.has("batch_size") && group(rows, () => [rows() > 0 && this.batch(rows())]),
      kindAt(at) === TYPED && offered.has("rule") && formulaEditor("rule", at, owner),
      ...(offered.has() ? [folded("More", () => together(() => this.more()), at)] : inLesson()),
    ].filter(Boolean);
    return controls.length ? [this.heading(), ...controls] : [];
  }
}

export function optimizerControls() {
  const card = (/** @type {number} */ id) =>
    group(
      () => kindAt(runAt(id)),
      () => new Card(id).parts(),
      tinted(el("div", { className: "card" }), id),
    );
  return group(order, () => order().map(card), el("div", { className: "cards" }));
}

/** @returns {Control} */
export function addOptimizer() {
  const adder = kindMenu("Add an optimizer", catalog.optimizers, OWN_RULE, "", (kind) => {
    adder.value = "";
    if (kind) add(kind);
  });
  adder.prepend(el("option", { value: "" }, "+ Add an optimizer"));
  Object.assign(adder, { value: "", className: "adder" });
  return { element: adder, sync: () => Object.assign(adder, { disabled: isFull() }) };
}
