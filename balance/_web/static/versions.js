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

  async function keep(event) {
    event.preventDefault();
    if (keep.isBusy) return;
    keep.isBusy = true;
    const [typed, draft] = [name.value.trim(), structuredClone(state.draft)];
    name.value = "";
    await state.readVersions();
    await state.changeVersions("keep", { name: freeName(typed), draft });
    keep.isBusy = false;
    noteFindings();
  }

  // A version remembers its verdicts from the last time that they were settled.
  function noteFindings() {
    const { latest } = figures;
    if (!figures.isFinished) return;
    const findings = latest.now.groups.map((group) => group.finding);
    for (const { id, draft, findings: noted } of state.versions) {
      if (same(state.fitted(draft), state.draft) && !same(noted, findings)) state.changeVersions("note", { id, findings });
    }
  }

  const labelOf = (name) => state.controls.get(name)?.label ?? titled(name);

  async function remove({ id, name, draft }) {
    await state.changeVersions("delete", { id });
    offerUndo(`Deleted “${name}”.`, () => state.changeVersions("keep", { name, draft }));
  }

  function row(version, index) {
    const { values, sheets, lost } = version.draft;
    const changes = [...Object.entries(values).map(([key, value]) => `${labelOf(key)}: ${spoken(value)}`), ...Object.keys(sheets).map((key) => `${labelOf(key)} edited`)];
    const isRival = state.against === version.id;
    const act = (label, place, edit, attributes) => button(label, once(async () => {
      await edit();
      draw();
      (list.children[index]?.querySelectorAll("button")[place] ?? name).focus({ preventScroll: true });
    }), attributes);
    return h("div", { class: "version row" },
      h("div", { class: "grows" }, h("strong", {}, version.name),
        h("p", { class: "quiet" }, `${changes.join(", ") || "As printed"} · ${tableInWords(version.draft)}`),
        lost.length > 0 && h("p", { class: "quiet" }, lostNote(lost)),
        version.findings && h("p", {}, `${version.findings.join(". ")}.`)),
      act("Open", 0, () => state.discarding(`Opened “${version.name}”.`, () => state.adopt(version.draft))),
      act(isRival ? "Stop comparing" : "Compare", 1, () => state.change(() => (state.against = isRival ? null : version.id)), { class: isRival && "primary" }),
      act("Delete", 2, () => remove(version)));
  }

  function draw() {
    name.placeholder = freeName("");
    fill(list, state.versions.map(row),
      state.versions.length === 0 && h("p", { class: "empty" }, "No versions yet. Keep one, and you can go back to it or set it beside your next idea."));
  }

  figures.listeners.push(noteFindings);
  state.versionListeners.push(draw);
  draw();
  return h("div", { class: "stack" }, h("form", { class: "row", onsubmit: keep }, name, h("button", { class: "primary", onclick: once() }, "Keep this version")), list);
}
