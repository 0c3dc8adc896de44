// Talks to the server, and shows what it says while it works or when it cannot.

const TOKEN = new URLSearchParams(location.search).get("token");
const address = (path) => `${path}?token=${encodeURIComponent(TOKEN)}`;
const TAB = Math.random().toString(36).slice(2);
const GONE = "The page has lost its server. Run `balance open` again, and use the address that it prints.";

// With `asked`, it is a POST.
async function ask(path, asked) {
  const response = await fetch(address(path), asked && { method: "POST", body: JSON.stringify(asked) }).catch(() => {
    throw new Error(GONE);
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

async function* linesOf(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop();
    yield* lines;
  }
}

// One kind of job. Starting it again drops the last one, whose handlers then hear nothing more.
class Job {
  constructor(source, kind) {
    this.path = `/sources/${source}/${kind}`;
  }

  cancel() {
    this.current?.abort();
  }

  async start(asked, handlers) {
    this.cancel();
    const { signal } = (this.current = new AbortController());
    try {
      const response = await fetch(address(this.path), { method: "POST", body: JSON.stringify({ ...asked, tab: TAB }), signal });
      if (!response.ok) return handlers.error({ message: await response.text() });
      for await (const line of linesOf(response)) {
        const event = JSON.parse(line);
        if (!signal.aborted) handlers[event.type]?.(event[event.type]);
      }
    } catch (error) {
      if (signal.aborted) return;
      console.error(error);
      handlers.error({ message: GONE });
    }
  }
}

// Text in which `this` is code.
const prose = (text) => text.split("`").map((part, index) => (index % 2 ? h("code", {}, part) : part));
const button = (label, onclick, attributes) => h("button", { type: "button", onclick, ...attributes }, label);
// For a button whose second click would act on something else, such as the row that has moved up.
const once = (act) => (event) => (event.detail > 1 ? event.preventDefault() : act?.(event));
const busy = (text) => h("p", { class: "busy", role: "status" }, h("i", { class: "spinner" }), text);
const waiting = (title, text) =>
  h("div", { class: "waiting", role: "status" }, h("i", { class: "spinner" }), h("strong", {}, title), h("p", { class: "quiet" }, text));

// If the game plays without the designer's changes, then they are at fault, even where its own code noticed it.
function problem({ message, excerpt, title, is_change: isChange }, retry) {
  const line = (text, index) =>
    h("span", { class: excerpt.first + index === excerpt.line && "wrong" }, `${String(excerpt.first + index).padStart(4)}  ${text}`);
  const cause = excerpt ? message.replace(`${excerpt.file}, line ${excerpt.line}: `, "") : message;
  const code = excerpt && h("pre", { tabindex: 0 }, excerpt.lines.map(line));
  const usual = isChange ? "The game cannot be played with this change" : excerpt ? `A mistake in ${excerpt.file}, line ${excerpt.line}` : "That did not work";
  const next = isChange
    ? [h("p", { class: "quiet" }, "It plays as it is printed. Undo the change, or try another."), code && h("details", {}, h("summary", {}, "Where the rules stopped"), code)]
    : code ? [code, h("p", { class: "quiet" }, "Save the file, and the page carries on.")] : retry && button("Try again", retry);
  return h("div", { class: "problem", role: "alert" }, h("strong", {}, title ?? usual),
    h("p", {}, prose(/^(the|this|there|a|cannot|something|unknown) /.test(cause) ? sentence(cause) : cause)), next);
}

// For markup that the server made from a document, in which all text is already escaped.
function showMarkup(node, markup) {
  node.innerHTML = markup;
  enliven(node);
  return node;
}

const toastNode = h("div", { class: "toast", role: "status" });
let toastTimer;

function toast(text, seconds = 4, undo = null) {
  clearTimeout(toastTimer);
  fill(toastNode, prose(text), undo && button("Undo", () => (fill(toastNode), undo()), { class: "plain" }));
  if (seconds) toastTimer = setTimeout(() => fill(toastNode), 1000 * seconds);
}

const offerUndo = (text, undo) => toast(text, 12, undo);
