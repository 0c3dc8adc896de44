// The server keeps each game's draft and versions on disk. This asks for them, and sends what has changed.

const notKept = ({ message }) => toast(`Your changes are not being kept. ${sentence(message)}`, 12);
let lastRequest = Promise.resolve();

// One request at a time, so that a reading always follows the changes made before it.
function inTurn(step) {
  const done = lastRequest.then(step);
  lastRequest = done.catch(() => {});
  return done;
}

// What a tab is looking at outlives a reload, unless the browser's storage is switched off.
function tabMemory(key, view) {
  try {
    return view ? sessionStorage.setItem(key, JSON.stringify(view)) : JSON.parse(sessionStorage.getItem(key));
  } catch {
    return null;
  }
}

const askShelf = (source, game, action, asked) => ask(`/sources/${source.id}/shelf/${action}`, { game, ...asked });

class Shelf {
  constructor(source, game) {
    Object.assign(this, { source, game, key: `${source.id}:${game.name}` });
  }

  send(action, asked) {
    const copy = structuredClone(asked);
    return inTurn(() => askShelf(this.source, this.game.name, action, copy));
  }

  read() {
    const sheets = this.game.controls.filter((control) => control.sheet);
    return this.send("read", { printed: Object.fromEntries(sheets.map(({ name, sheet }) => [name, sheet])) });
  }

  // `seen` marks the draft that was read, and `saved` is what need not be sent again.
  resume(seen, saved) {
    Object.assign(this, { seen, saved: structuredClone(saved) });
  }

  // Only what this tab has changed, so that merely looking at an old tab undoes nothing.
  save(work) {
    inTurn(async () => {
      const changes = structuredClone(Object.fromEntries(Object.entries(work()).filter(([key, value]) => !same(value, this.saved[key]))));
      if (Object.keys(changes).length === 0) return;
      const seen = await askShelf(this.source, this.game.name, "save", { ...changes, start: this.game.start, tab: TAB, seen: this.seen });
      if (changes.draft) this.seen = seen;
      Object.assign(this.saved, changes);
    }).catch(notKept);
  }
}

// In format 1 the browser kept each game's record itself, under `balance:SOURCE:GAME`.
function heldByBrowser() {
  try {
    return Object.entries(localStorage).flatMap(([key, text]) => {
      const [, id, game] = key.match(/^balance:(\w+):(.*)$/s) ?? [];
      return id ? [{ key, id, game, text }] : [];
    });
  } catch {
    return []; // Its storage is switched off.
  }
}

// The browser forgets a record only once the server has it.
function takeIn(sources) {
  for (const { key, id, game, text } of heldByBrowser()) {
    const source = sources.find((each) => each.id === id);
    if (!source) continue;
    inTurn(async () => {
      const held = JSON.parse(text);
      await askShelf(source, game, "take-in", { held });
      tabMemory(`${id}:${game}`, { tab: held.tab, replay: held.replay });
      localStorage.removeItem(key);
    }).catch(notKept);
  }
}

// A source's id goes by its path, so the record of a folder that was renamed is known only by its game's name.
// It may as well belong to another folder. So it stays in the browser, and lends its versions once.
function takeInStrays(source, { name }, sources) {
  return inTurn(async () => {
    for (const { key, id, game, text } of heldByBrowser()) {
      if (game !== name || sources.some((each) => each.id === id) || localStorage.getItem(`lent:${key}`)) continue;
      await askShelf(source, game, "take-in", { held: { versions: JSON.parse(text).versions } });
      localStorage.setItem(`lent:${key}`, "yes");
    }
  }).catch(notKept);
}
