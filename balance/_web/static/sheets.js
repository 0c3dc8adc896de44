// Card sheets, as tables to edit. Rows are numbered as a spreadsheet would, which is how mistakes name them.

const MOST_UPLOAD = 5_000_000;
const TYPING_PAUSE = 350;
const WIDEST_CELL = 48;

const inBase64 = (file) => new Promise((resolve, reject) => {
  const reader = Object.assign(new FileReader(), { onload: () => resolve(reader.result.split(",")[1] ?? ""), onerror: reject });
  reader.readAsDataURL(file);
});

const folded = (text = "") => text.trim().toLowerCase();
const sameCell = (first, second) => folded(first) === folded(second);
const isRead = ({ read = {} }, column) => Object.keys(read).length === 0 || Object.values(read).includes(column);

class SheetsPanel {
  constructor(state, figures, jobs, extra, download) {
    Object.assign(this, { state, figures, job: jobs.upload, extra });
    this.controls = state.game.controls.filter((control) => control.kind === "sheet");
    this.list = h("select", { "aria-label": "Sheet", onchange: () => this.open(this.list.value) },
      this.controls.map(({ name, label }) => h("option", { value: name }, label)));
    const picker = h("input", { type: "file", hidden: true, accept: ".csv,.tsv,.txt,.xlsx,.xlsm,.xls,.ods" });
    picker.addEventListener("change", () => this.upload(picker.files[0]).finally(() => (picker.value = "")));
    this.putBack = button("Put back", () =>
      state.discarding(`${this.control.label}: as printed again.`, () => state.setSheet(this.control, this.control.sheet)));
    // Apart, so that fresh figures do not wipe out what is said of an upload.
    this.news = h("div");
    this.mistake = h("div");
    this.grid = h("div", { class: "sheet" });
    this.worths = new Worths(state, figures, jobs.cards, extra, this);
    this.node = h("div", { class: "stack" },
      h("div", { class: "row" }, this.list, h("span", { class: "grows" }), button("Use my file…", () => picker.click()), picker,
        button("Download", () => download(`sheet:${this.control.name}`)), this.putBack),
      this.grid, this.worths.node, this.news, this.mistake,
      h("div", { class: "row" }, button("Add a row", once(() => this.addRow())), h("span", { class: "quiet" }, "Your own files are never changed.")));
    state.listeners.push(() => this.refresh());
    figures.listeners.push(() => this.pointAt(figures.error));
    this.open(this.controls[0].name);
  }

  open(name) {
    this.flush();
    this.control = this.state.controls.get((this.list.value = name));
    this.sheet = null;
    this.refresh();
    this.worths.update();
  }

  refresh() {
    const wanted = this.state.draft.sheets[this.control.name] ?? { ...this.control.sheet, base: this.control.sheet };
    this.putBack.disabled = !this.state.isChanged(this.control);
    if (this.timer || same(wanted, this.sheet)) return;
    this.sheet = JSON.parse(JSON.stringify(wanted)); // `structuredClone` would leave it sharing rows with its base.
    this.draw();
  }

  draw() {
    const { columns, rows, origins } = this.sheet;
    const widths = columns.map((name, column) => Math.min(WIDEST_CELL, Math.max(3, name.length - 2, ...rows.map((row) => row[column].length))));
    const remove = (index) => once(() => this.state.discarding(`Removed ${this.cardName(index) || `row ${index + 2}`}.`,
      () => this.reshape(() => [rows, origins].forEach((list) => list.splice(index, 1)), index)));
    // A card's worth comes right after its name, so that a narrow screen shows both.
    const isValued = this.state.game.valued.includes(this.control.name);
    const withWorth = (cells, worth) => (isValued ? cells.toSpliced((this.sheet.read.name ?? 0) + 1, 0, worth) : cells);
    fill(this.grid, h("table", {},
      h("thead", {}, h("tr", {}, h("th", {}, "Row"), withWorth(columns.map((name, column) =>
        h("th", { scope: "col" }, name, !isRead(this.sheet, column) && h("small", { class: "quiet" }, " (not read)"))), h("th", { scope: "col" }, "Worth")), h("th"))),
      h("tbody", {}, rows.map((row, index) => h("tr", {}, h("td", {}, String(index + 2)),
        withWorth(columns.map((_, column) => h("td", {}, this.cell(row, index, column, widths[column]))), h("td", { class: "worth" })),
        h("td", {}, button("Remove", remove(index), { class: "plain", "aria-label": `Remove row ${index + 2}` })))))));
    this.worths.draw();
  }

  cardName(index) {
    return this.sheet.rows[index][this.sheet.read.name]?.trim().replace(/\s+/g, " ");
  }

  // `values` go by the columns that the game reads. A card may have several rows.
  setCells(name, values) {
    const { rows, read } = this.sheet;
    this.reshape(() => rows.forEach((row, index) => {
      if (this.cardName(index) === name) for (const [column, value] of Object.entries(values)) row[read[column]] = String(value);
    }), rows.findIndex((_, index) => this.cardName(index) === name));
  }

  cell(row, index, column, size) {
    const name = this.sheet.columns[column];
    const input = h("input", { type: "text", value: row[column], size, spellcheck: "false", "aria-label": `${name}, row ${index + 2}` });
    const markEdit = () => input.classList.toggle("edited", isRead(this.sheet, column) && !sameCell(this.printedCell(index, column), row[column]));
    input.classList.toggle("quiet", !isRead(this.sheet, column));
    input.addEventListener("input", () => {
      row[column] = input.value;
      input.size = Math.max(size, Math.min(WIDEST_CELL, input.value.length));
      markEdit();
      clearTimeout(this.timer);
      this.timer = setTimeout(() => this.flush(), TYPING_PAUSE);
    });
    input.addEventListener("change", () => this.flush());
    input.addEventListener("keydown", ({ key }) => this.input(index + { ArrowUp: -1, ArrowDown: 1, Enter: 1 }[key], column)?.focus());
    markEdit();
    return input;
  }

  // An upload is set beside the printed sheet by its cards' names, and by what the game reads from each column.
  printedCell(index, column) {
    const [{ base, origins, rows, read }, printed] = [this.sheet, this.control.sheet];
    if (base) return base.rows[origins[index]]?.[column];
    const isNamed = "name" in read && "name" in printed.read;
    const card = isNamed ? printed.rows.find((each) => sameCell(each[printed.read.name], rows[index][read.name])) : printed.rows[index];
    const field = Object.keys(read).find((name) => read[name] === column);
    return card?.[Object.entries(printed.read).find(([name]) => sameCell(name, field))?.[1]];
  }

  input(row, column) {
    return this.grid.querySelector("tbody").rows[row]?.querySelectorAll("input")[column];
  }

  flush() {
    if (!this.timer) return;
    clearTimeout(this.timer);
    this.timer = null;
    this.state.setSheet(this.control, this.sheet);
  }

  reshape(edit, focusRow) {
    this.flush();
    edit();
    this.draw();
    this.state.setSheet(this.control, this.sheet);
    this.input(Math.min(focusRow, this.sheet.rows.length - 1), this.sheet.read.name ?? 0)?.focus();
  }

  // A copy of the last card, so that the sheet can still be played.
  addRow() {
    const { columns, rows, origins, read } = this.sheet;
    const model = rows.at(-1) ?? columns.map(() => "");
    const added = model.map((cell, column) => (isRead(this.sheet, column) ? cell : ""));
    if ("name" in read) added[read.name] = `New card ${rows.length + 1}`;
    this.reshape(() => (rows.push(added), origins.push(null)), rows.length);
  }

  pointAt(error) {
    this.grid.querySelector("[aria-invalid]")?.removeAttribute("aria-invalid");
    const isOurs = error?.sheet === this.control.name;
    fill(this.mistake, isOurs && problem({ ...error, title: "This sheet cannot be played yet" }));
    const [, row, column] = (isOurs && error.message.match(/row (\d+), column "(.*?)"/)) || [];
    if (row) this.input(row - 2, this.sheet.columns.findIndex((name) => sameCell(name, column)))?.setAttribute("aria-invalid", "true");
  }

  async upload(file) {
    if (!file) return;
    const { control } = this;
    const error = (cause) => fill(this.news, problem({ ...cause, title: "That file was not used" })).scrollIntoView({ block: "nearest" });
    if (file.size > MOST_UPLOAD) return error({ message: `${file.name} is larger than 5 MB, the limit for a sheet. Remove pictures and unused tabs.` });
    fill(this.news, busy(`Reading ${file.name}`));
    const warnings = [];
    const sheet = (read) => {
      fill(this.news, false);
      const said = [`Read ${whole(read.rows.length)} rows from ${file.name}.`, ...warnings].join(" ");
      toast(said, 12);
      this.state.discarding(said, () => this.state.setSheet(control, read));
    };
    await this.job.start({ ...this.extra, name: control.name, file: file.name, content: await inBase64(file) }, { sheet, error, warning: (text) => warnings.push(text) });
  }
}
