// Asks for the smallest change that makes the draft fair.

const AIMS = { difficulty: "Wins on target", teams: "Fair teams", characters: "Equal characters", seats: "Equal seats", cards: "Well-priced cards" };

function fixPanel(state, job, extra) {
  const { targets, levers } = state.game;
  const outcome = h("div", { class: "stack" });

  function ticks(title, key, usual, labelOf) {
    const boxes = Object.entries(usual).map(([value, isUsual]) =>
      h("input", { type: "checkbox", value, checked: state.fix[key]?.includes(value) ?? isUsual }));
    const chosen = () => boxes.filter((box) => box.checked).map((box) => box.value);
    function onchange() {
      state.fix[key] = chosen();
      state.save();
    }
    const node = h("fieldset", { onchange }, h("legend", { class: "eyebrow" }, title),
      h("div", { class: "row" }, boxes.map((box) => h("label", { class: "tick" }, box, labelOf(box.value)))));
    return { node, chosen };
  }

  const aims = ticks("Aim for", "targets", Object.fromEntries(targets.map((name) => [name, name !== "cards"])), (name) => AIMS[name] ?? `Equal ${name.replaceAll("_", " ")}`);
  const means = ticks("It may change", "levers", levers, (name) => titled(name.replace(".*", ", one by one")));
  const start = button("Find a fix", search, { class: "primary" });
  const stop = button("Stop", () => finish(h("p", { class: "quiet" }, "The search was stopped.")), { hidden: true });

  function finish(...content) {
    job.cancel();
    [start.disabled, stop.hidden] = [false, true];
    fill(outcome, content);
  }

  // Only the fix's own changes are made, so that whatever was changed since the search stays.
  function withFix(draft, changed = [...Object.keys(draft.values), ...Object.keys(draft.sheets)]) {
    const own = (kind) => ({ ...state.draft[kind], ...Object.fromEntries(Object.entries(draft[kind]).filter(([name]) => changed.includes(name))) });
    return { ...state.draft, values: own("values"), sheets: own("sheets") };
  }

  function proposed({ draft, findings, met, changed }, table) {
    const use = draft && button(met ? "Try this fix" : "Try the nearest", () => {
      state.discarding("The change is made.", () => state.adopt(withFix(draft, changed)));
      scrollTo({ top: 0, behavior: "smooth" });
    }, { class: "primary" });
    return [h("p", { class: "notice quiet" }, `Searched for ${table}.`), showMarkup(h("div"), findings), use && h("div", {}, use)];
  }

  function search() {
    const table = tableInWords(state.draft);
    [start.disabled, stop.hidden] = [true, false];
    fill(outcome, busy("Getting ready"));
    job.start({ ...extra, draft: state.draft, levers: means.chosen(), targets: aims.chosen() }, {
      activity: ({ text, share }) => fill(outcome, busy(trainingInWords(text, share) ?? text)),
      error: (error) => finish(problem(error)),
      proposal(proposal) {
        state.fix.last = { proposal, table };
        state.save();
        finish(proposed(proposal, table));
      },
    });
  }

  if (state.fix.last) fill(outcome, proposed(state.fix.last.proposal, state.fix.last.table));
  return h("div", { class: "stack" },
    h("p", {}, "Searches for the smallest change to the game on screen, then plays it again on fresh luck."),
    aims.node, Object.keys(levers).length > 0 && means.node, h("div", { class: "row" }, start, stop), outcome);
}

const tableInWords = ({ players, style }) => [`${players} player${players === 1 ? "" : "s"}`, ...distinct(Object.values(style))].join(", ");
