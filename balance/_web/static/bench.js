// One game's page: its settings, its figures, and the tools under them.

const DOWNLOADS = [
  ["pdf", "Report, as a PDF", "To print, or send to a publisher. It tells what you changed."],
  ["html", "Report, as a web page", "One file that opens anywhere."],
  ["csv", "Figures, as CSV files", "For a spreadsheet."],
  ["study", "Study file", "Repeats what is on screen, with any changed sheets."],
];

function tabbed(state, tabs) {
  const node = h("section", { class: "tools card" });
  const buttons = tabs.map((tab, index) => button(tab.title, () => open(tab.title), { role: "tab", id: `tab-${index}` }));
  const panels = tabs.map((tab, index) => h("div", { role: "tabpanel", "aria-labelledby": `tab-${index}` }, tab.node));
  function open(title) {
    const chosen = Math.max(0, tabs.findIndex((tab) => tab.title === title));
    buttons.forEach((each, index) => Object.assign(each, { ariaSelected: String(index === chosen), tabIndex: index === chosen ? 0 : -1 }));
    panels.forEach((panel, index) => (panel.hidden = index !== chosen));
    state.tab = tabs[chosen].title;
    state.save();
    tabs[chosen].shown?.();
  }
  function onkeydown({ key, target }) {
    const next = buttons[(buttons.indexOf(target) + { ArrowLeft: buttons.length - 1, ArrowRight: 1 }[key]) % buttons.length];
    next?.focus();
    next?.click();
  }
  return { node: fill(node, h("div", { class: "tabs", role: "tablist", onkeydown }, buttons), panels), open };
}

function saveFile({ name, content }) {
  const url = URL.createObjectURL(new Blob([Uint8Array.from(atob(content), (letter) => letter.charCodeAt(0))]));
  h("a", { href: url, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
  toast(`Downloaded ${name}.`);
}

function downloadMenu(state, figures, download) {
  const items = h("div", { class: "card" });
  const summary = h("summary", { class: "button" }, "Download");
  const node = h("details", { class: "menu" }, summary, items);
  function close() {
    node.open = false;
    summary.focus();
  }
  function refresh() {
    const sheets = Object.keys(state.draft.sheets).map((name) => [`sheet:${name}`, `The changed sheet: ${state.controls.get(name).label}`, "A copy of your file, with the changes."]);
    const isReady = Boolean(figures.latest) && !figures.latest.now.early;
    const wanted = [[...DOWNLOADS, ...sheets], isReady];
    if (same(wanted, refresh.shown)) return;
    refresh.shown = wanted;
    fill(items, wanted[0].map(([what, title, note]) =>
      button([title, h("small", {}, note)], () => (close(), download(what)), { disabled: !isReady && !what.startsWith("sheet:") })),
      !isReady && h("p", { class: "quiet" }, "A report waits for figures that have a verdict."));
  }
  node.addEventListener("keydown", ({ key }) => key === "Escape" && close());
  node.addEventListener("focusout", ({ relatedTarget }) => relatedTarget && !node.contains(relatedTarget) && (node.open = false));
  figures.listeners.push(refresh);
  refresh();
  return node;
}

// `settle` first takes in whatever is still being typed.
function undoButtons(state, settle) {
  const stepper = (label, sign, keys, from, to) => {
    const node = button(sign, () => (settle(), state.travel(from, to)), { "aria-label": label, title: `${label} (${keys})`, class: "step" });
    const refresh = () => (node.disabled = state.history[from].length === 0);
    state.listeners.push(refresh);
    refresh();
    return node;
  };
  return [stepper("Undo", "↶", "Ctrl+Z", "past", "future"), stepper("Redo", "↷", "Ctrl+Shift+Z", "future", "past")];
}

// A box that is being typed in keeps its own undo.
addEventListener("keydown", (event) => {
  if (!(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "z" || event.target.matches("[type=text], [type=number]")) return;
  event.preventDefault();
  document.querySelector(`.step[aria-label=${event.shiftKey ? "Redo" : "Undo"}]`)?.click();
});

function storedReport(job) {
  const node = h("div", { class: "report" });
  let isAsked = false;
  function shown() {
    if (isAsked) return;
    isAsked = true;
    fill(node, busy("Reading the run"));
    job.start({}, { report: (markup) => showMarkup(node, markup), error: (error) => fill(node, problem(error)) });
  }
  return { title: "Stored report", node, shown };
}

function workbench(source, part, state, jobs) {
  const { game } = state;
  const extra = { part };
  const figures = new FiguresPanel(state, jobs.play, extra);
  function download(what) {
    toast("Preparing the download…", 0);
    const { now, before } = figures.latest ?? {};
    const beside = before && { against: state.baseline, against_games: before.games };
    // A job of its own, so that it drops no earlier download.
    new Job(source.id, "export").start({ ...extra, draft: state.draft, what, games: now?.games, ...beside }, {
      download: saveFile,
      error: ({ message }) => toast(sentence(message), 8),
    });
  }
  const sheets = game.controls.some((control) => control.kind === "sheet") && new SheetsPanel(state, figures, jobs, extra, download);
  const tabs = tabbed(state, [
    source.kind === "run" && storedReport(jobs.report),
    { title: "Findings", node: findingsPanel(figures) },
    sheets && { title: "Cards", node: sheets.node, shown: () => sheets.worths.update() },
    { title: "Find a fix", node: fixPanel(state, jobs.tune, extra) },
    { title: "Replay", ...replayPanel(state, jobs.replay, extra) },
    { title: "Versions", node: versionsPanel(state, figures), shown: () => state.readVersions() },
  ].filter(Boolean));
  function openSheet(name) {
    tabs.open("Cards");
    sheets.open(name);
    sheets.input(0, 0)?.focus({ preventScroll: true });
    tabs.node.scrollIntoView({ behavior: "smooth", block: "nearest" });
  }
  return {
    node: h("main", { class: "bench" }, figures.node, settingsPanel(state, openSheet), tabs.node, figures.glance),
    menu: [undoButtons(state, () => sheets && sheets.flush()), downloadMenu(state, figures, download)],
    shown: () => tabs.open(state.tab),
    stop() {
      if (sheets) sheets.flush();
      figures.stop();
    },
  };
}
