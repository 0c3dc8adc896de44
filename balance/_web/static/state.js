// All that the designer has done with one game. The server keeps the work, and the tab only what it is looking at.

const same = (first, second) => JSON.stringify(first) === JSON.stringify(second);
const sameCells = (first, second) => same([first?.columns, first?.rows], [second?.columns, second?.rows]);
const lostNote = (lost) => lost.length > 0 && `The sheet no longer has a place for ${lost.length > 1 ? "these edits" : "this edit"}: ${lost.join("; ")}.`;

class State {
  constructor(shelf, game, kept) {
    Object.assign(this, { shelf, game, versions: kept.versions, against: kept.against ?? null, fix: kept.fix ?? {} });
    this.controls = new Map(game.controls.map((control) => [control.name, control]));
    this.listeners = [];
    this.versionListeners = [];
    this.notices = [...game.notices, ...kept.problems, lostNote(kept.draft?.lost ?? [])];
    this.draft = this.fitted(kept.draft ? this.followingStudy(kept) : game.start);
    Object.assign(this, { replay: { number: 1, step: 1 } }, tabMemory(shelf.key));
    // A draft that had edits is saved again as it now lies, so that one which the file has taken up ends there.
    shelf.resume(kept.seen, { ...this.work, ...(Object.keys(kept.draft?.sheets ?? {}).length > 0 && { draft: null }) });
    this.save();
  }

  // A study that was edited since brings its new values. A sheet follows it unless the page has edited that too.
  followingStudy({ start, draft }) {
    const [now, values, sheets] = [this.game.start, { ...draft.values }, { ...draft.sheets }];
    for (const { name } of this.game.controls) {
      if (start.values[name] !== now.values[name]) values[name] = now.values[name];
      if (sameCells(start.sheets[name], sheets[name])) sheets[name] = now.sheets[name];
    }
    return { ...draft, values, sheets };
  }

  get work() {
    return { draft: this.draft, against: this.against, fix: this.fix };
  }

  save() {
    tabMemory(this.shelf.key, { tab: this.tab, replay: this.replay });
    this.shelf.save(() => this.work);
  }

  // The list is always the server's, which has what other tabs did too.
  async readVersions() {
    const [kept, rival] = [await this.shelf.read().catch(notKept), this.rival];
    if (!kept || same(kept.versions, this.versions)) return;
    this.versions = kept.versions;
    for (const listener of this.versionListeners) listener();
    if (!same(rival?.draft, this.rival?.draft)) this.change(() => {});
  }

  async changeVersions(action, asked) {
    await this.shelf.send(action, asked).catch(notKept);
    await this.readVersions();
  }

  // Without whatever is no change, or is gone from the game, whose file may have been edited.
  fitted({ players, style, values, sheets, margin }) {
    const { start, table_sizes: sizes, styles } = this.game;
    const isNewValue = (control, value) => !control.sheet && (control.follows || Object.values(control.printed).some((each) => each !== value));
    const isNewSheet = (control, sheet) => control.sheet && !sameCells(sheet, control.sheet);
    const known = (entries, isNew) => Object.fromEntries(Object.entries(structuredClone(entries))
      .filter(([name, value]) => value !== undefined && this.controls.has(name) && isNew(this.controls.get(name), value)));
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
      if (sameCells(sheet, control.sheet)) delete sheets[control.name];
      else sheets[control.name] = structuredClone(sheet);
    });
  }

  get hasChanges() {
    return this.game.controls.some((control) => this.isChanged(control));
  }

  get rival() {
    return this.versions.find((version) => version.id === this.against);
  }

  // The rules to compare with, at the same table and with the same players.
  get baseline() {
    const { values, sheets } = this.rival ? this.fitted(this.rival.draft) : { values: {}, sheets: {} };
    return { ...this.draft, values, sheets };
  }
}
