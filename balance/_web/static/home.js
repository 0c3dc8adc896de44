// Chooses between the list of games and one game's page, and notices when a file is saved.

const WATCH_EVERY = 600;
const KINDS = { game: "Game", study: "Study", run: "Stored run", playtests: "Real playtests" };
const app = document.getElementById("app");
const offline = h("p", { class: "offline", role: "alert", hidden: true }, prose(GONE));
let leave = () => {};

function frame(title, content, ...tools) {
  document.title = title ? `${title} · balance` : "balance";
  const logo = svg("svg", { viewBox: "0 0 16 16", "aria-hidden": "true" }, svg("path", { d: "M8 7l4 7H4zM1 7l14-3v2L1 9z" }));
  const brand = h("a", { class: "brand", href: "#games", title: "All games", "aria-label": "All games" }, logo, h("span", {}, "balance"));
  fill(app, offline, h("header", { class: "top" }, brand, title && h("h1", {}, title), tools), content, toastNode);
}

function home({ sources, folder }, isToPlay) {
  const choice = (source) => h("a", { class: "card", href: `#${source.id}${isToPlay ? "/0/play" : ""}` },
    KINDS[source.kind] && h("span", { class: "eyebrow" }, KINDS[source.kind]),
    h("strong", {}, source.title), h("span", { class: "quiet" }, source.summary));
  function shelf(title, isOn, otherwise) {
    const found = sources.filter(isOn);
    if (!found.length && !otherwise) return null;
    return [h("h2", { class: "eyebrow" }, title),
      found.length ? h("div", { class: "choices" }, found.map(choice)) : h("p", { class: "empty" }, prose(otherwise))];
  }
  frame("", h("main", { class: "home" },
    h("h1", {}, isToPlay ? "Play a game" : "Move a slider, see the balance"), h("p", {}, "Choose a game. Nothing that you try here changes your files."),
    shelf(`In ${folder || "this folder"}`, (source) => KINDS[source.kind], "No games or runs here yet. `balance init --game NAME` writes a small game to start from."),
    shelf("Built in", (source) => source.kind === "built-in"), shelf("Examples", (source) => source.kind === "example")));
}

function openSource(source, part, listed, isPlaying) {
  const kinds = ["describe", "play", "report", "upload", "replay", "tune", "cards", "table", "advice"];
  const jobs = Object.fromEntries(kinds.map((kind) => [kind, new Job(source.id, kind)]));
  const alone = (...content) => h("main", { class: "alone stack" }, content);
  let bench;
  let loads = 0;

  function stop() {
    loads++;
    bench?.stop();
    Object.values(jobs).forEach((job) => job.cancel());
  }

  async function description(game) {
    const [turn, shelf] = [loads, new Shelf(source, game)];
    if (source.kind === "game") await takeInStrays(source, game, listed);
    const kept = await shelf.read().catch(error);
    if (!kept || turn !== loads) return;
    const [top, side] = [scrollY, app.querySelector(".settings")?.scrollTop ?? 0];
    const state = new State(shelf, game, kept);
    bench = (isPlaying ? playPage : workbench)(source, part, state, jobs);
    const play = !isPlaying && h("a", { class: "button play-link", href: `#${source.id}/${part}/play` }, "Play");
    const games = game.games.length > 1 && h("select", { "aria-label": "Game", onchange: ({ target }) => (location.hash = `${source.id}/${target.value}${isPlaying ? "/play" : ""}`) },
      game.games.map((title, index) => h("option", { value: index, selected: index === part }, title)));
    frame(game.title, bench.node, games, play, bench.menu);
    bench.shown();
    app.querySelector(".settings")?.scrollTo({ top: side });
    scrollTo({ top });
  }

  // A run whose game cannot be played here still has its report.
  function error(cause) {
    const report = source.kind === "run" && storedReport(jobs.report);
    frame(source.title, alone(problem(cause, load), report?.node));
    if (report) report.shown();
  }

  function load() {
    stop();
    if (source.kind !== "playtests") return jobs.describe.start({ part }, { description, error });
    const report = storedReport(jobs.report);
    frame(source.title, alone(report.node));
    report.shown();
  }

  let edition;
  let isOpen = true;
  async function watch() {
    const now = await ask(`/sources/${source.id}/edition`).catch(() => null);
    if (!isOpen) return;
    offline.hidden = now !== null;
    if (now !== null && now !== edition) {
      if (edition !== undefined) toast("A file was saved, so the game was read again.");
      edition = now;
      load();
    }
    setTimeout(watch, WATCH_EVERY);
  }

  leave = () => {
    isOpen = false;
    stop();
  };
  frame(source.title, alone(h("div", { class: "card" }, waiting(`Opening ${source.title}`, "This takes a few seconds."))));
  watch();
}

async function route() {
  const listing = await ask("/sources").catch(() => null);
  leave();
  offline.hidden = listing !== null;
  if (!listing) return frame("", null);
  takeIn(listing.sources);
  const [id, part, view] = location.hash.slice(1).split("/");
  const source = listing.sources.find((each) => each.id === (id || listing.first));
  return source ? openSource(source, Number(part) || 0, listing.sources, view === "play") : home(listing, view === "play");
}

addEventListener("hashchange", route);
addEventListener("click", ({ target }) => app.querySelectorAll(".menu[open]").forEach((menu) => (menu.open = menu.contains(target))));
route();
