// Versions that the designer keeps, to go back to or to set beside the draft.

function versionsPanel(state, figures) {
  const list = h("div", { class: "stack" });
  const name = h("input", { type: "text", class: "grows", maxlength: 60, "aria-label": "Name of the version" });

  function freeName(stem) {
    const isTaken = (text) => state.versions.some((version) => version.name === text);
    for (let count = 1; ; count++) {
      const text = !stem ? `Version ${count}` : count === 1 ? stem : `${stem} (${count})`;
      if (!isTaken(text)) return text;
    }
  }

  function keep(event) {
    event.preventDefault();
    state.versions.unshift({ name: freeName(name.value.trim()), draft: structuredClone(state.draft) });
    name.value = "";
    noteFindings();
    draw();
  }

  // A version remembers its verdicts from the last time that they were settled.
  function noteFindings() {
    const { latest } = figures;
    const shown = state.versions.filter((version) => same(state.fitted(version.draft), state.draft));
    if (latest && latest.state !== "narrowing") {
      for (const version of shown) version.findings = latest.now.groups.map((group) => group.finding);
      if (shown.length) draw();
    }
    state.save();
  }

  function row(version, index) {
    const { values, sheets } = version.draft;
    const changes = [...Object.entries(values).map(([key, value]) => `${key}=${spoken(value)}`), ...Object.keys(sheets).map((key) => `${key} edited`)];
    const isRival = state.against === version.name;
    const act = (label, place, edit, attributes) => button(label, () => {
      edit();
      draw();
      (list.children[index]?.querySelectorAll("button")[place] ?? name).focus({ preventScroll: true });
    }, attributes);
    return h("div", { class: "version row" },
      h("div", { class: "grows" }, h("strong", {}, version.name),
        h("p", { class: "quiet" }, `${changes.join(", ") || "As printed"} · ${tableInWords(version.draft)}`),
        version.findings && h("p", {}, `${version.findings.join(". ")}.`)),
      act("Open", 0, () => state.adopt(version.draft)),
      act(isRival ? "Stop comparing" : "Compare", 1, () => state.change(() => (state.against = isRival ? null : version.name)), { class: isRival && "primary" }),
      act("Delete", 2, () => confirm(`Delete “${version.name}”?`) && state.change(() => {
        state.versions.splice(index, 1);
        if (isRival) state.against = null;
      })));
  }

  function draw() {
    name.placeholder = freeName("");
    fill(list, state.versions.map(row),
      state.versions.length === 0 && h("p", { class: "empty" }, "No versions yet. Keep one, and you can go back to it or set it beside your next idea."));
  }

  figures.listeners.push(noteFindings);
  draw();
  return h("div", { class: "stack" }, h("form", { class: "row", onsubmit: keep }, name, h("button", { class: "primary" }, "Keep this version")), list);
}
