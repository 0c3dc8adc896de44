// The win rates of the draft, which narrow as more games are played.

const PAUSE_BETWEEN_MOVES = 40;
const SLOW_START = "The first time, the game is compiled, which can take a minute. After that it answers at once.";

function trainingInWords(text, share) {
  const verb = { Training: "Training", Challenging: "Testing", Seating: "Testing" }[text.split(" ")[0]];
  return verb && `${verb} the player: ${Math.floor(100 * (share ?? 0))}%`;
}

class FiguresPanel {
  constructor(state, job, extra) {
    Object.assign(this, { state, job, extra, latest: null, error: null, listeners: [] });
    this.rates = new Rates();
    this.bar = h("div", { class: "progress", "aria-hidden": "true" }, h("i"));
    this.changes = h("div", { class: "changes row" });
    this.status = h("p", { class: "status" });
    this.halt = button("Stop training", () => this.stopTraining(), { class: "plain", hidden: true });
    this.announcer = h("p", { class: "unseen", role: "status" });
    this.notices = h("div");
    this.trouble = h("div", { class: "trouble" });
    this.body = h("div", {}, waiting("Getting the game ready", SLOW_START));
    this.node = h("section", { class: "figures card", "aria-label": "Win rates" },
      this.bar, h("div", { class: "lead" }, this.changes, h("div", { class: "row" }, this.status, this.halt)),
      h("div", { class: "layers" }, this.body, this.trouble), this.notices, this.announcer);
    // Where the chart is scrolled out of sight, its headlines stay in view.
    this.glance = h("div", { class: "glance", hidden: true, "aria-hidden": "true" });
    new IntersectionObserver((entries) => (this.glance.hidden = entries.at(-1).isIntersecting), { rootMargin: "-160px 0px 0px" }).observe(this.node);
    state.listeners.push(() => this.playSoon());
    this.playSoon();
  }

  // With `more`, it plays on beyond the usual games.
  playSoon(more = false) {
    this.stop();
    this.latest = this.error = null;
    this.warnings = new Set();
    this.body.classList.toggle("stale", this.rates.node.isConnected);
    this.working({ text: "Playing", share: null });
    this.tell("waiting");
    this.timer = setTimeout(() => this.play(more), PAUSE_BETWEEN_MOVES);
  }

  get isFinished() {
    return Boolean(this.latest) && this.latest.state !== "narrowing";
  }

  stop() {
    clearTimeout(this.timer);
    this.job.cancel();
  }

  stopTraining() {
    this.stop();
    this.bar.hidden = true;
    const again = button("Train", () => this.playSoon(), { class: "plain" });
    fill(this.status, this.latest ? "Training stopped, so these figures have no verdict. " : "Training stopped. ", again);
    if (!this.rates.node.isConnected) fill(this.body);
    if (!this.latest) fill(this.glance, "Training stopped.");
    this.tell("stopped");
    again.focus();
  }

  play(more) {
    this.job.start({ ...this.extra, draft: this.state.draft, against: this.state.baseline, more }, {
      activity: (activity) => this.working(activity),
      warning: (text) => this.warnings.add(text),
      figures: (figures) => this.show(figures),
      error: (error) => this.fail(error),
    });
  }

  tell(stage) {
    this.node.dataset.state = stage;
    this.halt.hidden = true;
    for (const listener of this.listeners) listener();
  }

  working({ text, share }) {
    this.bar.hidden = false;
    this.bar.classList.toggle("endless", share == null);
    this.bar.firstChild.style.width = percent(share ?? 0);
    const isNarrowing = this.latest && text === "Playing";
    const training = trainingInWords(text, share);
    this.halt.hidden = !training;
    text = training ?? text;
    fill(this.status, h("i", { class: "spinner" }), isNarrowing ? `Narrowing: ${whole(this.latest.now.games)} games` : text);
    if (!this.latest) fill(this.glance, busy(text));
  }

  show(figures) {
    const { now, before, moved, state } = (this.latest = figures);
    const rival = this.state.rival?.name;
    if (!this.rates.node.isConnected) fill(this.body, this.rates.node);
    this.body.classList.remove("stale");
    this.body.classList.toggle("early", Boolean(now.early));
    fill(this.trouble);
    this.rates.show(now.groups, { earlier: before?.groups, earlierName: rival ?? "as printed", moved });
    this.showChanges(figures.changes, rival);
    const close = state === "exhausted" && now.needs_games &&
      h("p", { class: "notice" }, "Some figures are too close to call from this many games. ", button("Play more", () => this.playSoon(true), { class: "plain" }));
    const notices = [now.early, now.caveat, ...this.state.notices, ...this.warnings].filter(Boolean);
    fill(this.notices, !now.early && now.players && h("p", { class: "quiet who" }, `These figures come from ${now.players}.`), close, notices.map((text) => h("p", { class: "notice" }, prose(text))));
    const toneOf = (group) => ["high", "low", "open", "even"].find((tone) => group.rows.some((row) => row.tone === tone)) ?? "open";
    fill(this.glance, now.groups.map((group) => h("p", {}, glyph(toneOf(group)), now.early && "Early figures: ", group.finding)));
    if (state === "narrowing") {
      this.working({ text: "Playing", share: null });
    } else {
      this.bar.hidden = true;
      const outcome = state === "settled" ? "✓ Settled" : "Stopped";
      fill(this.status, `${outcome} after ${whole(now.games)} games`);
      fill(this.announcer, now.groups.map((group) => `${group.finding}. `));
    }
    this.tell(state);
  }

  showChanges(changes, rival) {
    const { state } = this;
    const opening = rival ? `${changes.length ? "Beside" : "The same as"} “${rival}”` : changes.length ? "Changed" : "The game as printed";
    const content = [opening, changes, state.hasChanges];
    if (same(content, this.shownChanges)) return;
    this.shownChanges = structuredClone(content);
    fill(this.changes, h("strong", {}, opening), changes.map((change) => h("span", { class: "chip" }, change)),
      !rival && !changes.length && h("span", { class: "quiet" }, state.hasChanges ? "Your changes have no effect at this table." : "Move a setting to see what it does."),
      this.resetButton());
  }

  resetButton() {
    const reset = () => this.state.discarding("Everything is as printed again.", () => this.state.adopt({ ...this.state.draft, values: {}, sheets: {} }));
    return this.state.hasChanges && button("Reset all", reset, { class: "plain" });
  }

  fail(error) {
    Object.assign(this, { error, latest: null });
    this.bar.hidden = true;
    fill(this.status, "Not played");
    fill(this.notices);
    fill(this.trouble, problem(error, () => this.playSoon()));
    fill(this.glance, h("p", {}, glyph("never"), shortened(error.message, 140)));
    if (this.rates.node.isConnected) this.body.classList.add("stale");
    else fill(this.body);
    this.shownChanges = null;
    fill(this.changes, h("strong", {}, "This version cannot be played"), this.resetButton());
    this.tell("error");
  }
}

// The answers that the PDF would give for this table, and the game's measures.
function findingsPanel(figures) {
  const node = h("div", { class: "stack" }, h("p", { class: "empty" }, "The findings appear once the figures have settled."));
  const summary = h("summary", {}, "The game's measures");
  const measures = h("details", { class: "measures" });
  figures.listeners.push(() => {
    const { latest } = figures;
    node.classList.toggle("stale", !latest?.findings && node.childElementCount > 1);
    if (!latest?.findings) return;
    const { now, before } = latest;
    const cell = (tag, text) => h(tag, { class: "number" }, text ?? "–");
    fill(node, showMarkup(h("div"), latest.findings),
      fill(measures, summary, h("table", {},
        h("tr", {}, h("th", {}, "Measure"), before && cell("th", figures.state.rival?.name ?? "As printed"), cell("th", before ? "Now" : "Average")),
        Object.entries(now.measures).map(([meaning, value]) =>
          h("tr", {}, h("td", {}, prose(meaning)), before && cell("td", before.measures[meaning]), cell("td", value))))));
  });
  return node;
}
