// Steps through one of the games behind the figures, on the table at which people play.

function replayPanel(state, job, extra) {
  let [game, told] = [null, null];
  const story = h("div", { class: "told story", tabindex: 0, role: "log", "aria-label": "The game so far" });
  const [place, news, felt] = [h("span", { class: "quiet" }), h("div"), h("div")];
  const number = h("input", { type: "number", min: 1, step: 1, value: state.replay.number, onchange: () => choose(Number(number.value)) });
  const side = h("select", { onchange: () => choose(state.replay.number, Number(side.value) || null, state.replay.step) });
  const slider = h("input", { type: "range", min: 1, "aria-label": "Step", oninput: () => go(Number(slider.value)) });
  const player = h("div", { class: "stack replay", hidden: true }, h("div", { class: "row" },
    button("← Back", () => go(state.replay.step - 1)), button("Next →", () => go(state.replay.step + 1), { class: "primary" }),
    h("div", { class: "grows" }, slider), place), story, felt);
  const node = h("div", { class: "stack" },
    h("div", { class: "row" }, h("label", {}, "Game ", number), button("Another game", () => choose(state.replay.number + 1)),
      h("label", {}, "Show ", side),
      h("span", { class: "quiet" }, "Check that it plays by your rules.")),
    news, player);

  function go(wanted) {
    const { frames, box, players } = game;
    const step = (state.replay.step = Math.min(frames.length, Math.max(1, wanted)));
    state.save();
    Object.assign(slider, { max: frames.length, value: step });
    fill(place, `Step ${whole(step)} of ${whole(frames.length)}`);
    const [scene, seats] = [frames[step - 1], Array.from({ length: players }, () => ({ name: "" }))];
    fill(felt, new TableDrawing({ box, scene, seats, viewer: game.seat, before: frames[step - 2] }).node);
    showStory(story, frames.slice(0, step - 1).flatMap((frame) => frame.news), scene.news);
  }

  function choose(wanted, seat = state.replay.seat, step = 1) {
    state.replay = { number: (number.value = Math.max(1, Math.round(wanted) || 1)), seat, step };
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
      story(sent) {
        game = { ...sent, seat: seat && seat - 1 };
        player.classList.remove("stale");
        player.hidden = false;
        fill(news);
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
