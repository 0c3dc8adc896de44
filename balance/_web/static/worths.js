// Each card's worth and verdict, in the sheet that is on screen. They are worked out only while it is.

class Worths {
  constructor(state, figures, job, extra, sheets) {
    Object.assign(this, { state, figures, job, extra, sheets, found: null, asked: null });
    this.status = h("div");
    this.note = h("p", { class: "quiet" });
    this.node = h("div", { class: "worths", "aria-live": "polite" }, this.status, this.note);
    figures.listeners.push(() => this.update());
  }

  // It first asks for what needs no training. The rest waits for the figures, whose player it then finds trained.
  update() {
    const { state, figures, sheets } = this;
    const drafts = structuredClone({ draft: state.draft, against: state.baseline });
    if (!same(drafts, this.asked)) {
      this.job.cancel();
      this.stage = "stale";
      this.draw();
    }
    this.node.hidden = !state.game.valued.includes(sheets.control.name);
    if (this.node.hidden || !sheets.node.offsetParent) return;
    if (figures.error) return fill(this.status);
    if (this.stage === "stale") this.ask((this.asked = drafts), false);
    else if (this.stage === "early" && figures.isFinished) this.ask(drafts, true);
  }

  ask(drafts, wait) {
    let isFinal = false;
    this.stage = wait ? "valuing" : "glancing";
    fill(this.status, busy("Valuing the cards"));
    this.draw();
    this.job.start({ ...this.extra, ...drafts, wait }, {
      activity: ({ text, share }) => fill(this.status, busy(trainingInWords(text, share) ?? text + (share ? `: ${Math.floor(100 * share)}%` : ""))),
      worths: (found) => {
        Object.assign(this, { found, foundFor: drafts });
        isFinal = !found.is_early;
        fill(this.note, found.note);
        this.draw();
      },
      error: (error) => {
        this.stage = "failed";
        fill(this.status, problem({ ...error, title: "The cards were not valued" }, () => this.ask(drafts, true)));
      },
      done: () => {
        if (this.stage === "failed") return;
        this.stage = isFinal || wait ? "valued" : "early";
        fill(this.status, this.stage === "early" && busy("Waiting for the player to learn the game"));
        this.draw();
        this.update();
      },
    });
  }

  draw() {
    const { found, sheets } = this;
    const isFresh = same(this.foundFor, { draft: this.state.draft, against: this.state.baseline });
    this.node.dataset.stage = this.stage;
    sheets.grid.querySelectorAll(".worth").forEach((cell, index) => {
      const name = sheets.cardName(index);
      const [now, before] = [found?.now, found?.before].map((cards) => cards?.find((card) => card.sheet === sheets.control.name && card.name === name));
      const was = before && (before.verdict !== now?.verdict ? before.verdict : before.figure !== now?.figure && before.figure.split(" ±")[0]);
      const fixes = Object.entries(now?.fix ?? {}).map(([column, value]) => `${column} ${value}`);
      cell.classList.toggle("stale", !isFresh);
      fill(cell, now && [
        glyph(now.tone), h("span", { class: "number" }, now.figure), h("span", { class: `verdict ${now.tone}` }, now.verdict || "early"),
        was && h("span", { class: "quiet" }, `was ${was}`),
        isFresh && fixes.length > 0 && button(`Try ${fixes.join(", ")}`, () => sheets.setCells(name, now.fix), { class: "plain" }),
      ]);
    });
  }
}
