// All that the designer has done with one game. The browser keeps it, so that a reload loses nothing.

const FORMAT = 1;
const same = (first, second) => JSON.stringify(first) === JSON.stringify(second);

class State {
  constructor(key, game) {
    this.key = `balance:${key}`;
    this.game = game;
    this.controls = new Map(game.controls.map((control) => [control.name, control]));
    this.listeners = [];
    const kept = this.stored();
    // A study whose own values were edited since opens with its new ones.
    this.draft = this.fitted(kept.draft && same(kept.start.values, game.start.values) ? kept.draft : game.start);
    this.versions = kept.versions ?? [];
    this.against = kept.against ?? null;
    this.tab = kept.tab;
    this.replay = kept.replay ?? { number: 1, step: 1 };
    this.fix = kept.fix ?? {};
  }

  stored() {
    try {
      const kept = JSON.parse(localStorage.getItem(this.key));
      return kept?.format === FORMAT ? kept : {};
    } catch {
      return {};
    }
  }

  save() {
    const { draft, versions, against, tab, replay, fix } = this;
    try {
      localStorage.setItem(this.key, JSON.stringify({ format: FORMAT, start: this.game.start, draft, versions, against, tab, replay, fix }));
    } catch {
      toast("The browser has no room to keep your changes. Download the study file, or delete some versions.", 8);
    }
  }

  // Without whatever is no change, or is gone from the game, whose file may have been edited.
  fitted({ players, style, values, sheets, margin }) {
    const { start, table_sizes: sizes, styles } = this.game;
    const isNewValue = (control, value) => !control.sheet && (control.follows || Object.values(control.printed).some((each) => each !== value));
    const isNewSheet = (control, sheet) => control.sheet && !same(sheet, control.sheet);
    const known = (entries, isNew) => Object.fromEntries(Object.entries(structuredClone(entries))
      .filter(([name, value]) => this.controls.has(name) && isNew(this.controls.get(name), value)));
    const styleOf = (role) => (styles[role].some((each) => each.key === style[role]) ? style[role] : start.style[role]);
    return {
      players: sizes.includes(players) ? players : start.players,
      style: Object.fromEntries(Object.keys(styles).map((role) => [role, styleOf(role)])),
      values: known(values, isNewValue),
      sheets: known(sheets, isNewSheet),
      margin: margin ?? start.margin,
    };
  }

  change(edit) {
    edit(this.draft);
    this.save();
    for (const listener of this.listeners) listener();
  }

  adopt(draft) {
    this.change((now) => Object.assign(now, this.fitted(draft)));
  }

  printed(control) {
    return control.printed[this.draft.players];
  }

  // What it is unless it is set: the printed value, or that of the setting which it follows.
  unset(control) {
    return control.follows ? this.value(this.controls.get(control.follows)) : this.printed(control);
  }

  value(control) {
    return this.isChanged(control) ? this.draft.values[control.name] : this.unset(control);
  }

  isChanged(control) {
    return Object.hasOwn(control.kind === "sheet" ? this.draft.sheets : this.draft.values, control.name);
  }

  set(control, value) {
    this.change(({ values }) => {
      if (value === this.unset(control)) delete values[control.name];
      else values[control.name] = value;
    });
  }

  setSheet(control, sheet) {
    this.change(({ sheets }) => {
      if (same(sheet, control.sheet)) delete sheets[control.name];
      else sheets[control.name] = structuredClone(sheet);
    });
  }

  get hasChanges() {
    return this.game.controls.some((control) => this.isChanged(control));
  }

  get rival() {
    return this.versions.find((version) => version.name === this.against);
  }

  // The rules to compare with, at the same table and with the same players.
  get baseline() {
    const { values, sheets } = this.rival ? this.fitted(this.rival.draft) : { values: {}, sheets: {} };
    return { ...this.draft, values, sheets };
  }
}
