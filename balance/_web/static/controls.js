// The settings. Each editor is made once and told its value, so that the keyboard's focus is never lost.

const FEW_SETTINGS = 12;
const spoken = (value) => (value === true ? "on" : value === false ? "off" : String(value));
const titled = (name) => sentence(name.replaceAll("_", " "));
const options = (names) => names.map((name) => h("option", { value: name }, name.replaceAll("_", " ")));
let lastId = 0;

function numberBox(control, attributes, onvalue) {
  const [min, max] = control.allowed;
  const step = control.slider[2] === 1 && Object.values(control.printed).every((each) => !String(each).includes(".")) ? 1 : "any";
  const oninput = ({ target }) => target.value !== "" && onvalue(Number(target.value));
  return h("input", { type: "number", min, max, step, oninput, ...attributes });
}

// Leaves alone what is still being typed, such as "0.0" on the way to 0.05.
const showNumber = (input, value) => {
  if (input.value === "" || Number(input.value) !== Number(value)) input.value = value;
  input.style.setProperty("--letters", input.value.length);
};

// By kind of control. Each returns its `node`, and `show`, which takes the value.
const EDITORS = {
  number(control, id, set) {
    const [min, max, step] = control.slider;
    const slider = h("input", { id, type: "range", min, max, step, oninput: () => set(Number(slider.value)) });
    const box = numberBox(control, { "aria-label": `${control.label}, typed` }, set);
    function show(value) {
      if (value >= control.allowed[0] && value <= control.allowed[1]) {
        Object.assign(slider, { min: Math.min(slider.min, value), max: Math.max(slider.max, value) });
      }
      slider.value = value;
      showNumber(box, value);
    }
    return { node: h("div", { class: "slide" }, slider, box), show };
  },

  switch(_control, id, set) {
    const node = h("input", { id, type: "checkbox", role: "switch", onchange: () => set(node.checked) });
    return { node, isInline: true, show: (value) => (node.checked = value) };
  },

  choice(control, id, set) {
    const node = h("select", { id, onchange: () => set(node.value) }, options(control.choices));
    return { node, show: (value) => (node.value = value) };
  },

  numbers(control, id, set) {
    const send = () => boxes.every((box) => box.value !== "") && set(boxes.map((box) => box.value).join("/"));
    const boxes = String(Object.values(control.printed)[0]).split("/")
      .map((_, index) => numberBox(control, { id: index ? null : id, "aria-label": `${control.label}, ${index + 1}` }, send));
    const show = (value) => String(value).split("/").forEach((part, index) => boxes[index] && showNumber(boxes[index], part));
    return { node: h("div", { class: "parts" }, boxes), show };
  },

  names(control, id, set, state) {
    const [anyone] = control.choices;
    function send() {
      const names = lists.filter((list) => !list.hidden).map((list) => list.value);
      set(names.slice(0, names.findLastIndex((name) => name !== anyone) + 1).join("/") || anyone);
    }
    const lists = Array.from({ length: Math.max(control.choices.length - 1, ...state.game.table_sizes) }, (_, index) =>
      h("select", { id: index ? null : id, "aria-label": `${control.label}, place ${index + 1}`, onchange: send }, options(control.choices)));
    function show(value) {
      const names = value.split("/");
      lists.forEach((list, index) => Object.assign(list, { value: names[index] ?? anyone, hidden: index >= Math.max(state.draft.players, names.length) }));
    }
    return { node: h("div", { class: "parts" }, lists), show };
  },

  text(_control, id, set) {
    const node = h("input", { id, type: "text", onchange: () => set(node.value.trim()) });
    return { node, show: (value) => node !== document.activeElement && (node.value = value) };
  },

  sheet(control, id, _set, state, openSheet) {
    const node = button("", () => openSheet(control.name), { id, "aria-label": `Edit the sheet ${control.label}` });
    return { node, show: () => fill(node, `Edit ${(state.draft.sheets[control.name] ?? control.sheet).rows.length} rows`) };
  },
};

function settingRow(state, control, label, meaning, openSheet) {
  const id = `setting-${++lastId}`;
  const editor = EDITORS[control.kind](control, id, (value) => state.set(control, value), state, openSheet);
  function putBack() {
    if (control.kind === "sheet") state.discarding(`${control.label}: as printed again.`, () => state.setSheet(control, control.sheet));
    else state.set(control, state.unset(control));
    document.getElementById(id).focus();
  }
  const printed = button("", putBack, { class: "plain printed" });
  const why = h("p", { class: "quiet why" });
  const node = h("div", { class: "control", "data-setting": control.name },
    h("div", { class: "head" }, h("label", { for: id }, label), printed, editor.isInline && editor.node),
    !editor.isInline && editor.node, meaning && h("p", { class: "quiet" }, prose(meaning)), why);
  function refresh() {
    node.hidden = state.printed(control) === undefined;
    if (node.hidden) return;
    const [other, needed] = control.needs ?? [];
    const isIdle = Boolean(other) && state.value(state.controls.get(other)) !== needed;
    const isChanged = state.isChanged(control);
    editor.show(state.value(control));
    node.classList.toggle("changed", isChanged && !isIdle);
    node.classList.toggle("idle", isIdle);
    for (const input of node.querySelectorAll("input, select")) input.disabled = isIdle;
    const origin = control.origin === "assumed" ? "assumed" : "printed";
    Object.assign(printed, { disabled: !isChanged, title: isChanged ? "Put it back" : "" });
    const labelOf = (name) => state.controls.get(name).label.toLowerCase();
    const usual = control.follows ? `as ${labelOf(control.follows)}` : control.sheet ? "as printed" : `${origin}: ${spoken(state.printed(control))}`;
    fill(printed, isChanged && "↺ ", usual);
    fill(why, isIdle && `It matters only where ${labelOf(other)} is ${spoken(needed)}.`).hidden = !isIdle;
  }
  state.listeners.push(refresh);
  refresh();
  return node;
}

// Settings such as `bonus.Zeca` and `bonus.Tati` fold away under one name.
function family(state, name, controls, openSheet) {
  const meanings = distinct(controls.map((control) => control.meaning));
  const areSeats = controls.every(({ member }) => /^Seat \d+$/.test(member));
  const count = h("span", { class: "quiet" });
  const changed = () => controls.filter((control) => state.isChanged(control)).length;
  const refresh = () => fill(count, changed() ? `${changed()} changed` : areSeats ? "by seat" : "one by one");
  state.listeners.push(refresh);
  refresh();
  return h("details", { open: state.game.controls.length <= FEW_SETTINGS || changed() > 0, "data-family": name },
    h("summary", {}, titled(name), count),
    meanings.length === 1 && meanings[0] && h("p", { class: "quiet" }, prose(meanings[0])),
    controls.map((control) => settingRow(state, control, control.member, meanings.length > 1 && control.meaning, openSheet)));
}

function tableSize(state) {
  if (state.game.table_sizes.length === 1) {
    return h("div", { class: "control" }, h("div", { class: "head" }, h("label", {}, "Players"), String(state.draft.players)));
  }
  const choose = (size) => () => state.change((draft) => (draft.players = size));
  const inputs = state.game.table_sizes.map((size) => h("input", { class: "unseen", type: "radio", name: "players", value: size, onchange: choose(size) }));
  const refresh = () => inputs.forEach((input) => (input.checked = Number(input.value) === state.draft.players));
  state.listeners.push(refresh);
  refresh();
  return h("div", { class: "control" }, h("div", { class: "head" }, h("label", { id: "players" }, "Players")),
    h("div", { class: "segments", role: "radiogroup", "aria-labelledby": "players" }, inputs.map((input) => h("label", {}, input, input.value))));
}

function margin(state) {
  const oninput = () => box.value !== "" && state.change((draft) => (draft.margin = Number(box.value)), "margin");
  const box = h("input", { id: "margin", type: "number", min: 0, max: 50, step: 0.5, oninput });
  const refresh = () => showNumber(box, state.draft.margin);
  state.listeners.push(refresh);
  refresh();
  return h("div", { class: "control" }, h("div", { class: "head" }, h("label", { for: box.id }, "Margin"), box),
    h("p", { class: "quiet" }, "The smallest gap that matters to you, in wins out of 100 or percent of a solo score."));
}

function styleOfPlay(state, role, styles) {
  const list = h("select", { id: `style-${role}`, onchange: () => state.setStyle(role, list.value) },
    styles.map((style) => h("option", { value: style.key }, sentence(style.label))));
  const summary = h("p", { class: "quiet" });
  function refresh() {
    list.value = state.draft.style[role];
    fill(summary, prose(styles[list.selectedIndex].summary)).hidden = list.value === STRONGEST && role !== Object.keys(state.draft.style).at(-1);
  }
  state.listeners.push(refresh);
  refresh();
  const label = role === "strategy" ? "Style of play" : `${titled(role)}'s style`;
  return h("div", { class: "control" }, h("div", { class: "head" }, h("label", { for: list.id }, label)), list, summary);
}

function settingsPanel(state, openSheet) {
  const { controls, styles, assumptions, fixed } = state.game;
  const familyOf = (control) => !control.players && control.name.includes(".") && control.name.split(".")[0];
  const families = distinct(controls.map(familyOf).filter(Boolean))
    .map((name) => family(state, name, controls.filter((control) => familyOf(control) === name), openSheet));
  const singles = controls.filter((control) => !familyOf(control));
  // Who sits where is rarely the question, so it comes after the rules.
  const isCasting = (control) => ["cast", "seating"].includes(control.name);
  const rows = (some) => some.map((control) => settingRow(state, control, control.label, control.meaning, openSheet));
  const notes = (title, items) => items.length > 0 &&
    h("details", {}, h("summary", {}, title), h("ul", { class: "quiet" }, items.map((item) => h("li", {}, item))));
  return h("aside", { class: "settings card", "aria-label": "Settings" },
    h("section", {}, h("h2", { class: "eyebrow" }, "The table"), tableSize(state),
      Object.entries(styles).map(([role, offered]) => styleOfPlay(state, role, offered))),
    h("section", {}, h("h2", { class: "eyebrow" }, "The rules"),
      controls.length === 0 && h("p", { class: "quiet" }, prose("This game has no settings yet. Add `settings={…}` to its file, and they appear here.")),
      rows(singles.filter((control) => !isCasting(control))), families,
      singles.some(isCasting) && h("details", {}, h("summary", {}, "Who plays"), rows(singles.filter(isCasting))),
      h("details", {}, h("summary", {}, "What counts as fair"), margin(state)),
      notes("Also set by the study", fixed), notes("Also assumed", assumptions)));
}
