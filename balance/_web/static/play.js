// A game that people play. The server holds it, and sends only what the seat at the screen may see.

const PERSON = "";
const ZOOMS = [1, 0.93, 0.86, 0.8];

function seatingForm(game, offer, changes, start, cancel) {
  const roles = Object.keys(offer.opponents);
  const firstStyle = () => Object.fromEntries(roles.map((role) => [role, offer.opponents[role][0].style.key]));
  const opponent = (role, key) => offer.opponents[role].find((each) => each.style.key === key);
  const isPerson = (seat) => !Object.keys(seat.style).length;
  const isStillOffered = (seat) => isPerson(seat) || roles.every((role) => opponent(role, seat.style[role]));
  const seats = (offer.seats ?? [{ name: "You", style: {} }]).map((seat) => (isStillOffered(seat) ? seat : { ...seat, style: firstStyle() }));
  let players = [offer.seats?.length, game.table_sizes.find((size) => size > 1), game.table_sizes[0]].find((size) => game.table_sizes.includes(size));
  const curtain = h("input", { type: "checkbox", checked: offer.has_curtain });
  const changed = h("input", { type: "checkbox", checked: true });
  const [rows, news] = [h("div", { class: "stack" }), h("div")];

  function row(seat, place) {
    const select = (label, value, options, change) =>
      h("select", { "aria-label": `Seat ${place + 1}: ${label}`, onchange: ({ target }) => (change(target.value), draw(target.ariaLabel)) },
        options.map(([key, text]) => h("option", { value: key, selected: key === value }, text)));
    const styles = (role) => offer.opponents[role].map(({ style }) => [style.key, sentence(roles.length > 1 ? `as ${role}: ${style.label}` : style.label).replaceAll("_", " ")]);
    const sit = (key) => Object.assign(seat, key === PERSON ? { style: {}, name: seat.name || `Player ${place + 1}` } : { style: { ...firstStyle(), ...seat.style, [roles[0]]: key } });
    const chosen = isPerson(seat) ? [] : roles.map((role) => opponent(role, seat.style[role]));
    const isLearned = chosen.some((each) => each.is_learned);
    return h("div", { class: "chair" }, h("i", { class: `token seat-${place}` }, String(place + 1)),
      h("div", { class: "row" }, select("who plays", seat.style[roles[0]] ?? PERSON, [[PERSON, "A person"], ...styles(roles[0])], sit),
        isPerson(seat) ? h("input", { type: "text", value: seat.name, maxlength: 40, required: true, "aria-label": `Seat ${place + 1}: name`, oninput: ({ target }) => (seat.name = target.value) })
          : roles.slice(1).map((role) => select(role, seat.style[role], styles(role), (key) => (seat.style[role] = key))),
        isLearned && select("strength", seat.strength, offer.strengths.map((each) => [each, each]), (key) => (seat.strength = key))),
      chosen.length > 0 && h("p", { class: "quiet" }, distinct(chosen.map((each) => each.style.summary)).join(" "), isLearned && " It may have to train first, which takes a few minutes."));
  }

  function draw(focused) {
    while (seats.length < players) seats.push({ name: "", style: firstStyle() });
    const seated = seats.slice(0, players);
    // On a shared screen, "You" would not say whose turn it is.
    if (seated.filter(isPerson).length > 1) seated.forEach((seat, place) => seat.name === "You" && (seat.name = `Player ${place + 1}`));
    fill(rows, seated.map(row), seated.filter(isPerson).length > 1 && h("label", { class: "tick" }, curtain, "Hide the table while the screen is passed on"));
    [...rows.querySelectorAll("select")].find((each) => each.ariaLabel === focused)?.focus();
  }

  function onsubmit(event) {
    event.preventDefault();
    const draft = { ...(changes && changed.checked ? changes : game.start), players };
    start({ draft, seats: seats.slice(0, players), has_curtain: curtain.checked }, news);
  }

  draw();
  const size = (each) => h("label", {}, h("input", { type: "radio", name: "players", class: "unseen", checked: each === players, onchange: () => ((players = each), draw()) }), String(each));
  return h("form", { class: "card stack seating", onsubmit }, h("h2", {}, "Take your seats"),
    game.table_sizes.length > 1 && h("div", { class: "segments", role: "radiogroup", "aria-label": "Players" }, game.table_sizes.map(size)), rows,
    changes && h("label", { class: "tick" }, changed, "With the changes that you made to settings and cards"), news,
    h("div", { class: "row" }, h("button", { class: "primary" }, "Start the game"), cancel && button("Back to the game", cancel)));
}

const rewardText = (value, isShare) => (value == null ? "–" : isShare ? `${figure(100 * value, 0)}%` : figure(value));
const rewardName = (isShare) => (isShare ? "Your chance of winning" : "The score to expect");

function hintCard({ options, estimate, is_share: isShare }, choose) {
  const line = ({ number, label, how_often: howOften }) =>
    button([h("span", {}, sentence(label)), h("b", {}, rewardText(howOften, true)), h("i", { style: { width: percent(howOften) } })], () => choose(number), { class: "advised" });
  const [low, high] = estimate ? [estimate.low, estimate.high].map((each) => rewardText(each, isShare)) : [];
  return h("section", { class: "card stack hint", "aria-label": "Hint" },
    estimate && h("div", { class: "outlook" }, h("h2", {}, rewardName(isShare)), h("b", {}, rewardText(estimate.value, isShare))),
    h("div", {}, h("h2", { class: "eyebrow" }, "How often it would pick"), options.map(line)),
    h("p", { class: "quiet" }, "This is from a player who taught itself the game, and sees only what you do.",
      estimate && ` It supposes that all play as well.${low === high ? "" : ` Its guesses run from ${low} to ${high}.`}`));
}

function reviewCard({ estimates, swings, is_share: isShare }) {
  const scale = scaleOver(isShare ? [0, 1] : estimates.flatMap((each) => [each.low, each.high]), 2);
  const point = (value, at) => [30 + (at * 260) / Math.max(1, estimates.length - 1), 110 - 105 * scale.at(value)];
  const points = (which) => estimates.map((each, at) => point(each[which], at));
  const chart = svg("svg", { class: "fortunes", viewBox: "0 0 300 126", role: "img", "aria-label": estimates.map((each) => rewardText(each.value, isShare)).join(", ") },
    scale.ticks.map((tick) => [svg("line", { x1: 30, x2: 290, y1: point(tick)[1], y2: point(tick)[1] }), svg("text", { x: 26, y: point(tick)[1] + 3, "text-anchor": "end" }, isShare ? rewardText(tick, true) : whole(tick))]),
    svg("polygon", { points: [...points("high"), ...points("low").reverse()].join(" ") }), svg("polyline", { points: points("value").join(" ") }),
    swings.map(({ at }) => svg("polyline", { class: "swing", points: points("value").slice(at, at + 2).join(" ") })),
    svg("text", { x: 30, y: 123 }, "First turn"), svg("text", { x: 290, y: 123, "text-anchor": "end" }, "End"));
  const swing = ({ at, turn, lines }) => h("details", {}, h("summary", {}, `From your turn ${turn}: `, h("b", {}, `${rewardText(estimates[at].value, isShare)} → ${rewardText(estimates[at + 1].value, isShare)}`)), h("div", { class: "told" }, storyLines(lines, "")));
  return h("section", { class: "card stack review", "aria-label": "Where the game swung" }, h("h2", {}, rewardName(isShare)),
    estimates.length > 1 ? [chart, swings.length ? h("div", {}, swings.map(swing)) : h("p", {}, "No one turn swung it."),
      h("p", { class: "quiet" }, "As a player who taught itself the game judges it, from what you could see at each turn.")] : h("p", {}, "You had no choice to make."));
}

function playPage(source, part, { game, draft }, jobs) {
  const changes = !same([draft.values, draft.sheets], [game.start.values, game.start.sheets]) && draft;
  const node = h("main", { class: "play" });
  const [story, aside, dialog] = [h("div", { class: "told", role: "log", tabindex: 0, "aria-label": "The game so far" }), h("div", { class: "stack" }), h("dialog", { class: "card" })];
  const tools = h("div", { class: "row" });
  new ResizeObserver(() => (story.scrollTop = story.scrollHeight)).observe(story);
  let seen = null;
  let [isBusy, isAdvising, wanted] = [false, false, null];
  // A reload draws the curtain again, but an edit to the rules does not.
  const memory = ((playPage.memories ??= {})[`${source.id}/${part}`] ??= { viewer: null });

  const alone = (...content) => fill(node, h("div", { class: "alone stack" }, content));
  const progress = ({ text, share }) => busy(trainingInWords(text, share) ?? text);

  function send(action, asked, { answer = show, error = failed, news = null } = {}) {
    isBusy = node.ariaBusy = true;
    const done = (handler) => (content) => ((isBusy = node.ariaBusy = false), handler(content));
    jobs.table.start({ part, action, viewer: memory.viewer, ...asked }, {
      answer: done(answer), error: done(error), activity: (activity) => fill(news ?? aside, progress(activity)),
    });
  }

  // The first advice may wait for a training. A move must not end that, so it only makes the answer unwanted.
  function advise(action, answer) {
    wanted = { action, answer, mark: seen.mark, viewer: seen.seat };
    if (isAdvising) return;
    const asked = wanted;
    const end = (act) => (content) => {
      isAdvising = false;
      fill(aside);
      if (wanted === asked) act(content);
      else if (wanted) advise(wanted.action, wanted.answer);
      aside.scrollIntoView({ block: "nearest" });
    };
    const stop = button("Stop training", () => (jobs.advice.cancel(), (isAdvising = false), fill(aside)), { class: "plain" });
    const news = h("div", {}, busy("Thinking"));
    const patience = h("p", { class: "quiet", hidden: true }, "It learns each version of your game once. You can play on meanwhile. ", stop);
    isAdvising = true;
    fill(aside, h("div", { class: "card stack" }, news, patience)).scrollIntoView({ block: "nearest" });
    jobs.advice.start({ part, action, mark: asked.mark, viewer: asked.viewer }, {
      answer: end(answer), error: end((error) => fill(aside, problem({ title: "There is no advice for this game", ...error }))),
      activity: (activity) => (fill(news, progress(activity)), (patience.hidden &&= !trainingInWords(activity.text))),
    });
  }

  function failed(error) {
    seen = null;
    fill(tools);
    alone(problem(error, look), h("div", { class: "row" }, button("Take back the last move", () => send("undo", {})), button("New game", newGame)));
  }

  function look() {
    const news = h("div", { class: "card" }, waiting("Laying the table", "This takes a few seconds."));
    if (!seen) alone(news);
    send("look", {}, { news });
  }

  function newGame() {
    const start = (asked, news) => {
      memory.viewer = null;
      fill(news, busy("Dealing"));
      send("start", asked, { news, error: (error) => fill(news, problem(error)) });
    };
    wanted = null;
    send("offer", {}, {
      answer(offer) {
        seen = null;
        fill(tools);
        alone(seatingForm(game, offer, changes, start, offer.seats && look));
      },
    });
  }

  const move = (option) => isBusy || send("move", { mark: seen.mark, option });
  const undo = () => isBusy || !seen?.can_undo || send("undo", { mark: seen.mark });
  const hint = () => seen?.scene?.question && advise("hint", (advice) => {
    if (!advice) return look(); // Another tab has played on.
    fill(aside, hintCard(advice, move));
    node.querySelectorAll(`[data-option="${advice.options[0]?.number}"]`).forEach((each) => each.classList.add("best"));
  });

  function notMyRule() {
    const [note, news] = [h("textarea", { rows: 3, maxlength: 2000 }), h("div")];
    const saved = ({ file, folder }) => fill(dialog, h("div", { class: "stack" }, h("h2", {}, "The position is saved as a test"),
      h("p", {}, "It is ", h("code", {}, file), ", in ", h("code", {}, folder), "."),
      h("p", {}, prose("It plays this game up to here, and lists what the rules now give. Correct the line that is wrong, and run `pytest` as you mend the rule.")),
      h("div", {}, button("Close", () => dialog.close(), { class: "primary" })))).querySelector("button").focus();
    const save = () => (fill(news, busy("Writing the test")), send("test", { note: note.value }, { news, answer: saved, error: (error) => fill(news, problem(error)) }));
    fill(dialog, h("div", { class: "stack" }, h("h2", {}, "That is not my rule"), h("label", {}, "What should have happened?", note), news,
      h("div", { class: "row" }, button("Save it as a test", once(save), { class: "primary" }), button("Cancel", () => dialog.close())))).showModal();
  }

  function curtain() {
    const name = seatName(seen.seats, seen.seat);
    const lift = button("Show my table", once(() => ((memory.viewer = seen.seat), send("look", {}))), { class: "primary" });
    fill(node, h("div", { class: "curtain" }, h("i", { class: `token seat-${seen.seat}` }, String(seen.seat + 1)), h("h2", { tabindex: -1 }, `Pass the screen to ${name}`), h("p", {}, "The table is hidden until they are ready."), lift));
    node.querySelector("h2").focus();
  }

  function turnBar(drawing) {
    const { question, ending } = seen.scene;
    const heading = (text) => h("h2", { tabindex: -1 }, text);
    if (ending) {
      const review = () => advise("review", (found) => {
        node.querySelector(".felt").replaceWith(new TableDrawing({ ...seen, scene: { ...found.scene, ending }, viewer: seen.seat, scores: found.scores }).node);
        fill(aside, reviewCard(found));
        fit();
      });
      return h("section", { class: "turn over" }, heading(endingText(seen.scene, seen.seats)),
        h("div", { class: "row" }, button("See where it swung", review, { class: "primary" }), button("Play again", newGame), seen.can_undo && button("Undo", once(undo)),
          seen.log && button("Download the log", () => send("log", {}, { answer: saveFile }), { title: seen.log })),
        seen.log && h("p", { class: "quiet" }, `It is in your log of plays${seen.hints || seen.undos ? ", marked as played with hints or undo" : ""}.`));
    }
    const others = drawing.otherOptions();
    const where = others.length < question.options.length && `Pick one that is ringed${question.is_several ? ", one at a time" : ""}.`;
    const notes = [question.chosen.length > 0 && `So far: ${question.chosen.map((each) => each.label).join(", ")}.`, where, question.is_secret && "All choose in secret."];
    const who = seen.seats.filter((seat) => seat.is_person).length > 1 ? seatName(seen.seats, seen.seat) : "Your turn";
    return h("section", { class: "turn", "aria-label": "Your move" },
      h("div", { class: "asks" }, h("span", { class: "eyebrow" }, who), heading(sentence(question.prompt)), h("p", { class: "quiet" }, notes.filter(Boolean).join(" "))),
      h("div", { class: "options" }, others),
      h("div", { class: "row helps" }, button(question.chosen.length ? "Back" : "Undo", once(undo), { disabled: !seen.can_undo, "aria-keyshortcuts": "u", title: "Key: U" }), button("Hint", hint, { "aria-keyshortcuts": "h", title: "Key: H" })));
  }

  // On a wide screen a crowded table shrinks, so that all of it is in sight while it can still be read.
  function fit() {
    const felt = node.querySelector(".felt");
    for (const zoom of felt ? ZOOMS : []) {
      felt.style.zoom = zoom;
      if (innerWidth <= 900 || felt.parentNode.offsetHeight + felt.parentNode.offsetTop <= innerHeight + 2) return;
    }
  }

  function show(answer) {
    if (!answer) return newGame();
    const before = seen?.seat === answer.seat && seen.scene;
    seen = answer;
    wanted = null;
    if (!isAdvising) fill(aside);
    if (seen.has_replaced) offerUndo("The unfinished game was put away.", () => send("go back", {}));
    fill(tools, button("New game", newGame));
    memory.viewer = seen.is_curtained ? null : seen.seat;
    if (seen.is_curtained) return curtain();
    const drawing = new TableDrawing({ ...seen, viewer: seen.seat, choose: move, before: before || null });
    const scrolled = [...node.querySelectorAll(".board-room")].map((each) => each.scrollLeft);
    fill(node, seen.notice && h("p", { class: "notice", role: "status" }, seen.notice),
      h("div", { class: "playing" }, drawing.node, turnBar(drawing)), h("aside", {}, aside, h("section", { class: "card" }, h("div", { class: "row story-head" }, h("h2", { class: "eyebrow" }, "What happened"), button("That is not my rule", notMyRule, { class: "plain" })), story)), dialog);
    fit();
    node.querySelectorAll(".board-room").forEach((each, at) => (each.scrollLeft = scrolled[at] ?? 0));
    showStory(story, seen.scene.earlier, seen.scene.news);
    node.querySelector(".turn h2").focus({ preventScroll: true });
    // On a small screen, what is to be chosen from may be out of sight.
    node.querySelector(".felt .option")?.scrollIntoView({ block: "nearest", inline: "center" });
  }

  // The arrows go round the options.
  function onkeydown(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || dialog.open || !seen?.scene || event.target.matches("input, select, textarea, .told")) return;
    const options = [...node.querySelectorAll(".option")];
    const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
    const at = options.indexOf(document.activeElement);
    const act = step && options.length ? () => options.at(at < 0 ? Math.min(0, step) : (at + step) % options.length).focus() : { u: undo, h: hint }[event.key.toLowerCase()];
    if (!act) return;
    event.preventDefault();
    act();
  }

  // Another tab may have played on.
  const onfocus = () => seen && !isBusy && !dialog.open && send("look", {}, { answer: (now) => now?.mark === seen.mark || show(now) });
  const listening = new AbortController();
  addEventListener("keydown", onkeydown, listening);
  addEventListener("resize", fit, listening);
  document.addEventListener("visibilitychange", () => document.hidden || onfocus(), listening);
  return { node, menu: [tools, h("a", { class: "button figures-link", href: `#${source.id}/${part}` }, "Figures")], shown: look, stop: () => listening.abort() };
}
