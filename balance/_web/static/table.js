// Draws a table from its components. It knows no game: the server says what lies where.

const MOST_SPREAD = 12; // Different cards of a face-up pile. More of them are stacked, unless they are to be chosen from.
const PIPS = { 1: [4], 2: [0, 8], 3: [0, 4, 8], 4: [0, 2, 6, 8], 5: [0, 2, 4, 6, 8], 6: [0, 2, 3, 5, 6, 8] };
// A kind whose name suggests a colour gets it. Any other gets the next that is free.
const HUES = {
  red: "red ruby fire blood hearts diamonds brick lava", blue: "blue sapphire water pond lake sea river fish ice",
  green: "green jade emerald forest wood woods tree weed", yellow: "yellow gold amber coin coins field wheat grain sand desert",
  purple: "purple violet amethyst wine magic", orange: "orange clay copper", lime: "meadow grass pasture reed",
  grey: "grey gray black stone iron ore onyx spades clubs", white: "white wool pearl salt snow silver", teal: "teal cyan", pink: "pink rose",
};
const STACKED = /discard|spent|used|played|trash/;
const PATTERNS = 6; // As many as table.css has.
const hueOf = (word) => Object.keys(HUES).find((hue) => HUES[hue].split(" ").includes(word.toLowerCase()));
// A card has no picture, so a pattern lets it be known at a glance.
const art = (number) => h("i", { class: `art art-${number % PATTERNS}` });
const seatName = (seats, seat) => seats[seat].name || `seat ${seat + 1}`;
const amountText = (amount) => (Number.isInteger(amount) ? whole(amount) : brief(amount));

class TableDrawing {
  // `seats` have a `name`. `viewer` sits nearest, unless it is null. Without `choose`, nothing can be clicked.
  // What has changed since the scene `before` is marked.
  constructor({ box, scene, seats, viewer, choose, scores, before }) {
    Object.assign(this, { box, scene, seats, viewer, choose, scores, before, question: scene.question });
    this.unplaced = new Map((choose && this.question?.options || []).map((option) => [option.number, option]));
    this.hues = this.kindHues();
    const order = seats.map((_, step) => ((viewer ?? -1) + 1 + step) % seats.length).filter((seat) => seat !== viewer);
    const own = viewer !== null && this.seat(viewer, true);
    const [boards, shared] = [Object.entries(box.boards).map(([name, board]) => this.board(name, board)), this.things(null, true)];
    this.node = h("div", { class: "felt" },
      h("div", { class: "rivals" }, order.map((seat) => this.seat(seat, false))),
      scene.ending && h("p", { class: "banner" }, endingText(scene, seats)),
      (boards.length > 0 || shared.length > 0) && h("div", { class: "centre" }, boards, shared.length > 0 && h("div", { class: "spread" }, shared)), own);
  }

  // The kinds come from the box and the components, and not from the position, so their colours stay.
  kindHues() {
    const faces = [...this.box.cards, ...Object.values(this.box.boards).map((board) => board.spaces)].flat().filter(Boolean);
    const kinds = distinct([...this.scene.things.flatMap((thing) => thing.kinds ?? []),
      ...faces.flatMap((face) => [...face.kinds.map(([, kind]) => kind), ...face.figures.flatMap(([, value]) => (Array.isArray(value) ? value.map(([kind]) => kind) : []))])]);
    const hues = new Map(kinds.map((kind) => [kind, hueOf(kind)]));
    const free = Object.keys(HUES).sort((a, b) => [...hues.values()].includes(a) - [...hues.values()].includes(b));
    kinds.filter((kind) => !hues.get(kind)).forEach((kind, index) => hues.set(kind, free[index % free.length]));
    return hues;
  }

  hue(kind) {
    return this.hues.has(kind) ? `hue-${this.hues.get(kind)}` : "";
  }

  earlier(thing) {
    return this.before?.things.find((each) => ["type", "name", "seat"].every((key) => each[key] === thing[key]));
  }

  // The first option on offer that passes the test. It then needs no button of its own.
  offered(test) {
    const option = this.choose && this.question?.options.find((each) => !each.passes && test(each));
    if (option) this.unplaced.delete(option.number);
    return option || null;
  }

  // A button if it stands for an option.
  piece(option, attributes, ...content) {
    if (!option) return h("div", attributes, content);
    return h("button", { ...attributes, type: "button", class: `${attributes.class} option`, "data-option": option.number, onclick: once(() => this.choose(option.number)) }, content);
  }

  timesChosen(test) {
    return this.question?.chosen.filter(test).length ?? 0;
  }

  seat(seat, isOwn) {
    const { characters, ending } = this.scene;
    const option = this.question?.at.among === "players" && this.offered((each) => each.seat === seat);
    // The story calls a seat by its character, where that is known.
    const names = [characters[seat], seatName(this.seats, seat)].filter(Boolean);
    const [name, other] = this.seats[seat].is_person ? names.reverse() : names;
    const score = this.scores?.[seat] != null && `Score ${this.scores[seat]}`;
    const about = [score, other ? sentence(other) : this.seats[seat].name && `Seat ${seat + 1}`].filter(Boolean).join(" · ");
    const plate = this.piece(option, { class: "plate" }, h("i", { class: `token seat-${seat}` }, String(seat + 1)),
      h("span", {}, h("strong", {}, sentence(name)), h("small", { title: about }, about)), ending?.winners.includes(seat) && ending.kind !== "score" && h("b", { class: "won" }, "Won"));
    return h("section", { class: `place ${isOwn ? "own" : ""} ${this.question?.seat === seat ? "to-move" : ""}`, "aria-label": `Seat ${seat + 1}` },
      plate, h("div", { class: "spread" }, this.things(seat, isOwn)));
  }

  things(seat, isNear) {
    const order = ["counter", "fact", "dice", "pile"];
    const own = this.scene.things.filter((thing) => thing.seat === seat && order.includes(thing.type));
    const [small, large] = [true, false].map((isSmall) => own.filter((thing) => (order.indexOf(thing.type) < 2 && !thing.is_hand) === isSmall));
    const draw = (thing) => this[thing.type](thing, isNear);
    return [small.length > 0 && h("div", { class: "tallies" }, small.map(draw)), ...large.map(draw)].filter(Boolean);
  }

  labelled(name, kind, ...content) {
    return h("div", { class: `thing ${kind}`, role: "group", "aria-label": name }, h("span", { class: "label" }, name), content);
  }

  isAskedOf(thing) {
    return thing.seat === null || thing.seat === this.question?.seat;
  }

  stockOption(thing, name) {
    return this.isAskedOf(thing) && this.question?.at.stock === thing.name && this.offered((each) => each.label === name);
  }

  counter(thing, isNear) {
    const timesPicked = (kind) => this.isAskedOf(thing) && this.question?.at.stock === thing.name && this.timesChosen((each) => each.label === kind);
    if (thing.is_hand && isNear) {
      const card = (name, at) => thing.amounts[at] > 0 && this.piece(this.stockOption(thing, name), { class: `face plain ${this.hue(name)} ${timesPicked(name) ? "picked" : ""}` }, art(at), h("strong", {}, sentence(name)));
      return this.labelled(thing.name, "pile", h("div", { class: "cards" }, thing.kinds.map(card)));
    }
    const gain = thing.amounts[0] - (this.earlier(thing) ?? thing).amounts[0];
    const gained = gain !== 0 && thing.seat !== null && h("small", { class: "gained" }, (gain > 0 ? "+" : "−") + amountText(Math.abs(gain)));
    if (!thing.kinds.length) return this.labelled(thing.name, "tally", h("b", {}, amountText(thing.amounts[0]), gained));
    const chip = (kind, at) => this.piece(this.stockOption(thing, kind), { class: `gem ${this.hue(kind)} ${thing.amounts[at] ? "" : "none"} ${timesPicked(kind) ? "picked" : ""}` },
      !thing.is_hand && [h("b", {}, amountText(thing.amounts[at])), " "], kind);
    return this.labelled(thing.name, "kinds", h("div", { class: "gems" }, thing.kinds.map(chip)));
  }

  fact(thing) {
    const { rows } = thing;
    if (rows.length === 1 && rows[0].length === 1) return this.labelled(thing.name, "tally", h("b", { class: /^[-\d.,]+$/.test(rows[0][0]) ? "" : "words" }, rows[0][0]));
    return this.labelled(thing.name, "kinds", h("div", { class: "cells" }, rows.map((row) => h("div", {}, row.map((cell) => h("span", { class: ["0", "no"].includes(cell) && "none" }, cell))))));
  }

  dice(thing) {
    const isStock = this.isAskedOf(thing) && this.question?.at.stock === thing.name;
    const die = (face, at) => {
      const isPicked = isStock && at - thing.faces.indexOf(face) < this.timesChosen((each) => each.label === face);
      const shows = Object.hasOwn(PIPS, face) ? Array.from({ length: 9 }, (_, place) => h("i", { class: PIPS[face].includes(place) && "pip" })) : face ?? "?";
      return this.piece(!isPicked && this.stockOption(thing, face),
        { class: `die ${Array.isArray(shows) ? "pips" : face?.length > 2 ? `worded ${this.hue(face)}` : ""} ${isPicked ? "picked" : ""}`, role: !isStock && "img", "aria-label": face ?? "hidden" }, shows);
    };
    const isRolled = this.before && !same(this.earlier(thing)?.faces, thing.faces);
    return thing.faces.length > 0 && this.labelled(thing.name, "", h("div", { class: `dice ${isRolled ? "rolled" : ""}` }, thing.faces.map(die)));
  }

  figures(face) {
    const value = (each) => (Array.isArray(each) ? each.map(([kind, amount]) => h("span", { class: `gem ${this.hue(kind)}` }, h("b", {}, String(amount)), " ", kind)) : h("b", {}, each));
    return [face.kinds.map(([column, kind]) => h("span", { class: "line" }, h("span", {}, column), h("span", { class: `gem ${this.hue(kind)}` }, kind))),
      face.figures.map(([column, each]) => h("span", { class: "line" }, h("span", { class: this.hue(column) && `gem ${this.hue(column)}` }, column), value(each))), face.text && h("span", { class: "text" }, face.text)];
  }

  face(face, count, option, picked = 0) {
    const tint = face.kinds.map(([, kind]) => kind).sort((a, b) => Object.hasOwn(HUES, b) - Object.hasOwn(HUES, a))[0];
    const number = tint ? [...this.hues.keys()].indexOf(tint) : this.box.cards.flat().indexOf(face);
    const hue = this.hues.get(tint) ?? hueOf(face.name) ?? Object.keys(HUES).at(number % Object.keys(HUES).length);
    return this.piece(option, { class: `face hue-${hue} ${count > 1 ? "copies" : ""} ${picked ? "picked" : ""}` },
      h("span", { class: "title" }, art(number), h("strong", {}, face.name), face.price != null && h("b", { class: "price", title: "Price" }, h("span", { class: "unseen" }, "costs "), face.price)),
      this.figures(face), count > 1 && h("span", { class: "count" }, `×${whole(count)}`));
  }

  pile(thing, isNear) {
    const { at } = this.question ?? {};
    const isSource = this.isAskedOf(thing) && at?.among === "cards" && at.piles.includes(thing.name);
    const faces = this.box.cards[thing.sheet];
    const card = ([number, count]) => this.face(faces[number], count, isSource && this.offered((each) => each.number === number), isSource && this.timesChosen((each) => each.number === number && each.label === faces[number].name));
    const title = `${thing.name} · ${whole(thing.size)}`;
    const unknown = thing.size - thing.cards.reduce((sum, [, count]) => sum + count, 0);
    if (!thing.size) return this.labelled(title, "pile", isNear && h("div", { class: "face gap" }));
    const isSpread = isSource || (thing.is_open && thing.cards.length <= MOST_SPREAD && !STACKED.test(thing.name));
    if (isSpread && isNear) return this.labelled(title, "pile", h("div", { class: "cards" }, thing.cards.map(card), unknown > 0 && h("div", { class: "face back" }, whole(unknown))));
    const backs = Array.from({ length: Math.min(unknown, 7) }, () => h("i", { class: "back" }));
    const slips = thing.cards.map(([number, count]) => h("span", { class: `slip ${this.hue(faces[number].kinds[0]?.[1])}` }, faces[number].name, count > 1 && ` ×${count}`));
    const cover = isNear ? (thing.top ? this.face(faces[thing.top], 1, null) : h("div", { class: `face copies ${thing.is_open ? "heap" : "back"}` }, whole(thing.size)))
      : h("div", { class: "slips" }, slips.length <= MOST_SPREAD ? slips : h("span", { class: "slip" }, `${whole(thing.size - unknown)} cards`), backs.length > 0 && h("span", { class: "backs" }, backs));
    if (!thing.cards.length) return this.labelled(title, "pile", cover);
    // It opens over the table, to show the cards in full.
    return this.labelled(title, "pile", h("details", { class: "browse" }, h("summary", { title: "Look through it" }, cover),
      h("div", { class: "cards" }, unknown > 0 && h("p", {}, "These are known to be among its cards."), thing.cards.map(card))));
  }

  // By space: its tint, what lies on it, and that in words.
  piecesOn(name, board) {
    const spaces = board.spaces.map(() => ({ tint: "", nodes: [], words: [] }));
    for (const thing of this.scene.things.filter((each) => each.type === "pieces" && each.board === name)) {
      const earlier = this.before && new Set(this.earlier(thing)?.pieces.map(String));
      for (const [space, ...rest] of thing.pieces) {
        const [amount, kind, at] = [rest.at(-1), rest.length > 1 && thing.kinds[rest[0]], spaces[space]];
        at.isNew ||= earlier && !earlier.has(String([space, ...rest]));
        const isOne = amount === 1 && board.shape !== "map";
        at.words.push(`${amountText(amount)} ${kind || thing.name}${thing.seat === null ? "" : ` of seat ${thing.seat + 1}`}`);
        if (thing.seat !== null) at.nodes.push(h("i", { class: `token seat-${thing.seat}` }, !isOne && amountText(amount), kind && h("small", {}, kind.slice(0, 2))));
        else if (kind && isOne && !at.tint) Object.assign(at, { tint: this.hue(kind), nodes: [h("small", { class: "terrain" }, kind), ...at.nodes] });
        else at.nodes.push(h("span", { class: `gem ${this.hue(kind)}` }, h("b", {}, amountText(amount)), ["map", "list"].includes(board.shape) && ` ${kind || thing.name}`));
      }
    }
    return spaces;
  }

  board(name, board) {
    const [held, { shape, places }] = [this.piecesOn(name, board), board];
    const isGrid = shape === "square" || shape === "hex";
    const [width, height] = [0, 1].map((axis) => Math.max(...(places ?? [0, [0, 0]]).slice(1).map((place) => place[axis])) + (shape === "hex" && axis ? 1.155 : 1));
    const space = (face, number) => {
      const option = this.question?.at.board === name && this.offered((each) => each.number === number);
      const picked = this.timesChosen((each) => each.of === name && each.number === number);
      const isDark = shape === "square" && (places[number][0] + places[number][1]) % 2 === 1;
      const told = [face.name, ...held[number].words].join(", ");
      const size = { square: [1, 1], hex: [1, 1.155], map: [0.72, 0.56] }[shape];
      const style = places && { left: percent((places[number][0] + (1 - size[0]) / 2) / width), top: percent((places[number][1] + Math.max(0, 1 - size[1]) / 2) / height), width: percent(size[0] / width), [isGrid ? "height" : "minHeight"]: percent(size[1] / height) };
      return this.piece(option, { class: `space ${held[number].tint} ${isDark ? "dark" : ""} ${held[number].isNew ? "new" : ""} ${picked ? "picked" : ""}`, style: style || {}, title: told, "aria-label": isGrid && told, role: !option && isGrid && "img" },
        isGrid ? !held[number].nodes.length && h("small", { class: "where" }, face.name) : [h("strong", {}, face.name), this.figures(face)], h("span", { class: "held" }, held[number].nodes));
    };
    const road = ([from, to]) => svg("line", { x1: places[from][0] + 0.5, y1: places[from][1] + 0.5, x2: places[to][0] + 0.5, y2: places[to][1] + 0.5 });
    // It fits the height of a laptop's screen, and scrolls where its spaces would be too small to read or to tap.
    const style = !places ? {} : isGrid
      ? { aspectRatio: `${width} / ${height}`, minWidth: `${34 * width}px`, width: `min(100%, ${104 * width}px, ${(56 * width) / height}vh)` }
      : { height: `clamp(${66 * height}px, 58vh, ${110 * height}px)`, minWidth: `${104 * width}px`, width: `min(100%, ${160 * width}px)` };
    return h("div", { class: `board-room ${shape}`, role: "group", "aria-label": name }, h("div", { class: `board ${shape}`, style },
      board.borders && svg("svg", { viewBox: `0 0 ${width} ${height}`, preserveAspectRatio: "none", "aria-hidden": "true" }, board.borders.map(road)),
      board.spaces.map((face, number) => face && space(face, number))));
  }

  // Buttons for the options that lie nowhere on the table.
  otherOptions() {
    const { at } = this.question;
    return [...this.unplaced.values()].map((option) => (at.among === "cards" && option.number
      ? this.face(this.box.cards[at.sheet][option.number], 1, option)
      : this.piece(option, { class: option.passes ? "choice passing" : "choice" }, sentence(option.label))));
  }
}

const storyLines = (lines, kind) => lines.map((line) => h("p", { class: `${kind} ${/:$/.test(line) ? "heading" : ""}` }, line.trim()));

// The newest lines are marked, and it scrolls to them.
function showStory(node, earlier, news) {
  fill(node, storyLines(earlier, ""), storyLines(news, "new"), !earlier.length && !news.length && h("p", {}, "Nothing has happened yet."));
  node.scrollTop = node.scrollHeight;
}

function endingText({ ending: { is_finished: isFinished, kind, winners, score }, characters }, seats) {
  if (!isFinished) return "The game stopped unfinished";
  if (score !== null) return `The game ends with a score of ${amountText(score)}`;
  if (!winners.length) return "The game wins this time";
  if (winners.length === seats.length && kind === "cooperative") return seats.length > 1 ? "You all win" : "You win";
  const names = winners.map((seat) => (seats[seat].is_person ? seats[seat].name : characters[seat] || `seat ${seat + 1}`));
  return sentence(`${new Intl.ListFormat("en-GB").format(names)} ${names.length > 1 || names[0] === "You" ? "win" : "wins"}`);
}

addEventListener("click", ({ target }) => document.querySelectorAll(".browse[open]").forEach((each) => (each.open = each.firstChild.contains(target))));
addEventListener("keydown", ({ key }) => key === "Escape" && document.querySelectorAll(".browse[open]").forEach((each) => (each.open = false)));
