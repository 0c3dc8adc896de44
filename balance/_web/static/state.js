// All that the designer has done with one game. The server keeps the work, and the tab only what it is looking at.

const STRONGEST = "the strongest play";
const MOST_UNDONE = 50;
const ONE_GESTURE = 1000; // Changes to one thing that follow each other within this time are undone together.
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
    this.history = tabMemory(`history:${shelf.key}`) ?? { past: [], future: [] };
    Object.assign(this, { replay: { number: 1, step: 1 } }, tabMemory(shelf.key));
    // A draft that had edits is saved again as it now lies, so that one which the file has taken up ends there.
    shelf.resume(kept.seen, { ...this.work, ...(Object.keys(kept.draft?.sheets ?? {}).length > 0 && { draft: null }) });
    this.save();
  }

  // A study that was edited since brings its new values, and its players unless others were chosen.
  // A sheet follows it unless the page has edited that too.
  followingStudy({ start, draft }) {
    const [now, values, sheets] = [this.game.start, { ...draft.values }, { ...draft.sheets }];
    for (const { name } of this.game.controls) {
      if (start.values[name] !== now.values[name]) values[name] = now.values[name];
      if (sameCells(start.sheets[name], sheets[name])) sheets[name] = now.sheets[name];
    }
    return { ...draft, values, sheets, style: same(start.style, draft.style) ? now.style : draft.style };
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
    if (!same(rival?.draft, this.rival?.draft)) this.announce();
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

  // `thing` names what is being changed bit by bit, as by a slider.
  change(edit, thing) {
    const before = structuredClone(this.draft);
    edit(this.draft);
    if (!same(before, this.draft)) {
      const goesOn = thing && thing === this.gesture?.thing && Date.now() < this.gesture.time + ONE_GESTURE;
      this.gesture = { thing, time: Date.now() };
      if (!goesOn) this.remember({ past: [...this.history.past, before].slice(-MOST_UNDONE), future: [] });
    }
    this.announce();
  }

  announce() {
    this.save();
    for (const listener of this.listeners) listener();
  }

  remember(history) {
    tabMemory(`history:${this.shelf.key}`, (this.history = history));
  }

  // From "past" to "future" undoes a change, and the other way does it again.
  travel(from, to) {
    const [draft, rest] = [this.history[from].at(-1), this.history[from].slice(0, -1)];
    if (!draft) return;
    this.remember({ [from]: rest, [to]: [...this.history[to], this.draft] });
    Object.assign(this, { draft: this.fitted(draft), gesture: null });
    this.announce();
  }

  // Says what has just taken work away, and offers to bring that back.
  discarding(text, act) {
    const before = structuredClone(this.draft);
    act();
    if (!same(before, this.draft)) offerUndo(text, () => this.adopt(before));
  }

  adopt(draft) {
    this.change((now) => Object.assign(now, this.fitted(draft)));
  }

  // The strongest play is one style for the whole table.
  setStyle(role, key) {
    this.change(({ style }) => {
      for (const [other, offered] of Object.entries(this.game.styles)) {
        if (key === STRONGEST) style[other] = key;
        else if (style[other] === STRONGEST) style[other] = (offered.find((each) => each.key === key) ?? offered[1]).key;
      }
      style[role] = key;
    });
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
    }, control.name);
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
