// Steps through one of the games behind the figures.

// A step is a paragraph where the story has them, and else a line.
function stepsOf(lines) {
  const text = lines.join("\n").trim();
  return text.split(text.includes("\n\n") ? /\n{2,}/ : "\n");
}

function replayPanel(state, job, extra) {
  let steps = [];
  let told = null;
  const story = h("div", { class: "story", tabindex: 0, role: "log", "aria-label": "The game so far" });
  const place = h("span", { class: "quiet" });
  const news = h("div");
  const number = h("input", { type: "number", min: 1, step: 1, value: state.replay.number, onchange: () => choose(Number(number.value)) });
  const side = h("select", { onchange: () => choose(state.replay.number, Number(side.value) || null) });
  const slider = h("input", { type: "range", min: 1, "aria-label": "Step", oninput: () => go(Number(slider.value)) });
  const player = h("div", { class: "stack", hidden: true }, story, h("div", { class: "row" },
    button("← Back", () => go(state.replay.step - 1)), button("Next →", () => go(state.replay.step + 1), { class: "primary" }),
    h("div", { class: "grows" }, slider), place));
  const node = h("div", { class: "stack" },
    h("div", { class: "row" }, h("label", {}, "Game ", number), button("Another game", () => choose(state.replay.number + 1)),
      h("label", {}, "Show ", side),
      h("span", { class: "quiet" }, "Check that it plays by your rules.")),
    news, player);

  function go(wanted) {
    const step = (state.replay.step = Math.min(steps.length, Math.max(1, wanted)));
    state.save();
    Object.assign(slider, { max: steps.length, value: step });
    fill(place, `Step ${whole(step)} of ${whole(steps.length)}`);
    while (story.childElementCount > step) story.lastChild.remove();
    while (story.childElementCount < step) story.append(h("div", {}, steps[story.childElementCount]));
    story.scrollTop = story.lastChild.offsetTop + Math.min(0, story.lastChild.offsetHeight - story.clientHeight + 12);
  }

  function choose(wanted, seat = state.replay.seat) {
    state.replay = { number: (number.value = Math.max(1, Math.round(wanted) || 1)), seat, step: 1 };
    load();
  }

  function load() {
    const seats = Array.from({ length: state.draft.players }, (_, place) => place + 1);
    const seat = seats.includes(state.replay.seat) ? state.replay.seat : null;
    fill(side, h("option", { value: "" }, "everything"), ...seats.map((each) => h("option", { value: each }, `what seat ${each} saw`)));
    side.value = seat ?? "";
    const asked = { ...extra, draft: structuredClone(state.draft), number: state.replay.number, seat };
    if (!node.offsetParent || same(asked, told)) return;
    told = asked;
    player.classList.add("stale");
    fill(news, player.hidden && busy("Dealing the game"));
    job.start(asked, {
      story(lines) {
        steps = stepsOf(lines);
        player.classList.remove("stale");
        player.hidden = false;
        fill(news);
        fill(story);
        go(state.replay.step);
      },
      error(error) {
        told = null;
        player.hidden = true;
        fill(news, problem(error, load));
      },
    });
  }

  state.listeners.push(load);
  return { node, shown: load };
}
