// One game's page: its settings, its figures, and the tools under them.

const DOWNLOADS = [
  ["pdf", "Report, as a PDF", "To print, or send to a publisher."],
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
    const sheets = Object.keys(state.draft.sheets).map((name) => [`sheet:${name}`, `The changed sheet ${name}`, "A copy of your file, with the changes."]);
    const wanted = [[...DOWNLOADS, ...sheets], Boolean(figures.latest)];
    if (same(wanted, refresh.shown)) return;
    refresh.shown = wanted;
    fill(items, wanted[0].map(([what, title, note]) =>
      button([title, h("small", {}, note)], () => (close(), download(what)), { disabled: !figures.latest && !what.startsWith("sheet:") })));
  }
  node.addEventListener("keydown", ({ key }) => key === "Escape" && close());
  node.addEventListener("focusout", ({ relatedTarget }) => relatedTarget && !node.contains(relatedTarget) && (node.open = false));
  figures.listeners.push(refresh);
  refresh();
  return node;
}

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
    jobs.export.start({ ...extra, draft: state.draft, what, games: figures.latest?.now.games }, {
      download: saveFile,
      error: ({ message }) => toast(sentence(message), 8),
    });
  }
  const sheets = game.controls.some((control) => control.kind === "sheet") && new SheetsPanel(state, figures, jobs.upload, extra, download);
  const tabs = tabbed(state, [
    source.kind === "run" && storedReport(jobs.report),
    { title: "Findings", node: findingsPanel(figures) },
    sheets && { title: "Cards", node: sheets.node },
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
    menu: downloadMenu(state, figures, download),
    shown: () => tabs.open(state.tab),
    stop() {
      if (sheets) sheets.flush();
      figures.stop();
    },
  };
}
