// Win rates at one table, beside those of an earlier version. Rows stay in place, so that their marks can glide.

class RateRow {
  constructor() {
    for (const part of ["band", "guide", "fair", "travel", "reach"]) this[part] = h("i", { class: part });
    this.ghost = h("span", { class: "spot" }, glyph("ghost"));
    this.spot = h("span", { class: "spot" });
    this.name = h("span", { class: "name", role: "rowheader" });
    [this.value, this.aside, this.verdict] = ["value number", "aside", "verdict"].map((kind) => h("span", { class: kind, role: "cell" }));
    this.track = h("div", { class: "track", "aria-hidden": "true" }, this.band, this.guide, this.fair, this.travel, this.ghost, this.reach, this.spot);
    this.node = h("div", { class: "rate", role: "row" }, this.name, this.track, this.value, this.aside, this.verdict);
  }

  show(row, earlier, hasMoved, scale) {
    const isKnown = row.value != null;
    const hasEarlier = isKnown && earlier?.value != null;
    const place = (node, style) => Object.assign(node.style, style);
    place(this.band, spanning(scale, ...row.band));
    place(this.fair, { left: percent(scale.at(row.fair)) });
    place(this.reach, spanning(scale, row.low, row.high));
    place(fill(this.spot, glyph(row.tone)), { left: percent(scale.at(row.value)) });
    place(this.ghost, { left: percent(scale.at(earlier?.value ?? row.value)) });
    place(this.travel, spanning(scale, earlier?.value ?? row.value, row.value));
    this.band.hidden = this.fair.hidden = row.fair == null;
    this.spot.hidden = this.reach.hidden = !isKnown;
    this.ghost.hidden = this.travel.hidden = !hasEarlier;
    this.reach.className = `reach ${row.tone}`;
    this.verdict.className = `verdict ${row.tone}`;
    this.aside.classList.toggle("moved", Boolean(hasEarlier && hasMoved));
    this.node.title = `${row.name}: ${figure(row.low)} to ${figure(row.high)}` + (hasEarlier && earlier.verdict ? `; was ${earlier.verdict}` : "");
    const arrow = hasEarlier && hasMoved ? (row.value > earlier.value ? "↑ " : "↓ ") : "";
    fill(this.name, row.name);
    fill(this.value, figure(row.value));
    fill(this.aside, hasEarlier ? `${arrow}was ${figure(earlier.value)}` : isKnown && `± ${figure((row.high - row.low) / 2)}`);
    fill(this.verdict, row.verdict);
  }
}

class RateGroup {
  constructor({ by, heading }) {
    this.rows = [];
    this.title = h("h3");
    this.body = h("div", { role: "table", "aria-label": heading });
    this.ticks = h("div", { class: "scale" });
    this.node = h("section", { class: "rate-group", "data-by": by },
      h("p", { class: "eyebrow" }, heading), this.title, this.body,
      h("div", { class: "rate", "aria-hidden": "true" }, this.ticks));
  }

  show(group, earlier, moved, span) {
    const rows = [...group.rows, ...(earlier?.rows ?? [])];
    const ends = (row) => {
      const air = group.is_score ? 0.05 * Math.abs(row.value) : 3;
      return [(row.band[0] ?? row.value) - air, (row.band[1] ?? row.value) + air];
    };
    const wanted = scaleOver([...span, ...rows.flatMap((row) => [row.value, ...ends(row)])], 6, 0.12);
    // The scale holds still for as long as it fits, so that a mark that moves means a figure that moved.
    const values = rows.flatMap((row) => [row.value ?? row.fair, ...row.band]).filter((each) => each != null);
    const old = this.scale;
    const room = old && 0.02 * (old.high - old.low);
    const fits = old && Math.min(...values) > old.low + room && Math.max(...values) < old.high - room;
    if (!fits || span.length || old.high - old.low > 2.5 * (wanted.high - wanted.low)) this.scale = wanted;
    if (this.rows.length !== group.rows.length) {
      this.rows = group.rows.map(() => new RateRow());
      fill(this.body, this.rows.map((row) => row.node));
    }
    group.rows.forEach((row, index) =>
      this.rows[index].show(row, earlier?.rows.find((each) => each.name === row.name), moved?.[index], this.scale));
    fill(this.title, group.finding);
    fill(this.ticks, tickLabels({ ...this.scale, ticks: this.scale.ticks.filter((tick) => group.is_score || (tick >= 0 && tick <= 100)) }));
  }
}

class Rates {
  constructor() {
    this.groups = new Map();
    this.body = h("div");
    this.legend = legend();
    this.node = h("div", { class: "rates" }, this.body, this.legend);
  }

  // `spans` gives, for each kind of row, values that its scale must always hold.
  show(groups, { earlier, earlierName, moved, spans } = {}) {
    if (groups.map((group) => group.heading).join() !== [...this.groups.keys()].join()) {
      this.groups = new Map(groups.map((group) => [group.heading, new RateGroup(group)]));
      fill(this.body, [...this.groups.values()].map((group) => group.node));
    }
    groups.forEach((group, index) =>
      this.groups.get(group.heading).show(group, earlier?.find((each) => each.by === group.by), moved?.[index], spans?.(group.heading) ?? []));
    const bands = distinct(groups.filter((group) => group.by !== "score").map((group) => (group.by === "table" ? "on target" : "counts as fair")));
    fill(this.legend,
      earlier && keyed(glyph("ghost"), earlierName),
      bands.length > 0 && keyed("key-band", bands.join(", or ")),
      keyed("key-reach", "where the true figure lies"),
      moved?.flat().some(Boolean) && h("span", {}, "↑↓ moved by more than luck"));
  }
}
