// Draws each kind of plot in a document, and draws it again when its width changes.

const NARROW = 520;
const PANEL_WIDTH = 150;

const fairKeys = (fair, { line, margin, band }) => fair != null && [line && keyed("key-fair", line), margin > 0 && keyed("key-band", band)];
const toneKeys = ({ tones }) => Object.entries(tones).map(([kind, tone]) => kind && keyed(glyph(tone), kind));
const reading = (point) => brief(point.value) + (point.high > point.low ? ` (${brief(point.low)} to ${brief(point.high)})` : "");

function drawDots(plot, width) {
  const points = plot.panels.flatMap((panel) => panel.points);
  const across = width < NARROW ? 1 : Math.min(plot.panels.length, Math.floor((width * 0.8) / PANEL_WIDTH));
  const extent = (panel) => [
    ...panel.points.flatMap((point) => [point.low, point.value, point.high]),
    ...(panel.fair == null ? [] : [panel.fair - plot.margin, panel.fair + plot.margin]),
  ];
  const isNoted = points.some((point) => point.note);
  const scale = scaleOver(plot.panels.flatMap(extent), across > 1 || width < NARROW ? 3 : 7, isNoted ? 0.14 : 0.08);

  function track(panel, row) {
    const own = panel.points.filter((point) => point.position === row && point.value != null);
    const spot = (point) => ({ left: percent(scale.at(point.value)) });
    const noted = own.filter((point) => point.note);
    // A note goes under its dot where it would meet the last one.
    const isCrowded = (point, index) => index % 2 && Math.abs(scale.at(point.value) - scale.at(noted[index - 1].value)) < 0.3;
    const noteAt = (point, index) => ({ ...spot(point), ...(isCrowded(point, index) ? { top: "auto", bottom: "2px" } : {}) });
    return h("div", { class: "track" },
      panel.fair != null && h("i", { class: "band", style: spanning(scale, panel.fair - plot.margin, panel.fair + plot.margin) }),
      h("i", { class: "guide" }),
      panel.fair != null && plot.line && h("i", { class: "fair", style: { left: percent(scale.at(panel.fair)) } }),
      own.map((point) => [
        point.low != null && h("i", { class: `reach ${plot.tones[point.kind]}`, style: spanning(scale, point.low, point.high) }),
        h("span", { class: "spot", style: spot(point), title: `${point.note || row}: ${reading(point)} ${point.kind}` }, glyph(plot.tones[point.kind])),
      ]),
      noted.map((point, index) => h("span", { class: "note", style: noteAt(point, index) }, shortened(point.note, 16))));
  }

  const grids = [];
  for (let first = 0; first < plot.panels.length; first += across) {
    const panels = plot.panels.slice(first, first + across);
    const rows = distinct(panels.flatMap((panel) => panel.points.map((point) => point.position)));
    const columns = `fit-content(${across > 2 ? 24 : 38}%) repeat(${across}, minmax(0, 1fr))`;
    const line = (label, cells) => [h("div", { class: "label" }, label), cells, Array.from({ length: across - panels.length }, () => h("i"))];
    grids.push(h("div", { class: `dots${isNoted ? " noted" : ""}${width < NARROW ? " narrow" : ""}`, style: { gridTemplateColumns: columns } },
      panels.some((panel) => panel.title) && line("", panels.map((panel) => h("div", { class: "title" }, panel.title))),
      rows.map((row) => line(String(row), panels.map((panel) => track(panel, row)))),
      line("", panels.map(() => h("div", { class: "scale" }, tickLabels(scale)))),
      h("div", { class: "axis-name", style: { gridColumn: "2 / -1" } }, plot.axis)));
  }
  const fair = plot.panels.find((panel) => panel.fair != null)?.fair;
  return [grids, legend(toneKeys(plot), fairKeys(fair, plot))];
}

const shortened = (text, letters) => (text.length > letters ? `${text.slice(0, Math.max(1, letters - 1))}…` : text);

// The axes that curves and bars share. `labels` are pairs of a place on `xScale` and its text.
function graph(plot, width, xScale, labels, yScale, contents) {
  const [left, right, top, bottom] = [44, width - 8, 8, width < NARROW ? 190 : 240];
  const x = (value) => left + xScale.at(value) * (right - left);
  const y = (value) => bottom - yScale.at(value) * (bottom - top);
  const letters = Math.floor((right - left) / labels.length / 6.5);
  return [
    h("div", { class: "quiet" }, plot.y_axis),
    svg("svg", { class: "graph", width, height: bottom + 24, role: "img", "aria-label": plot.title },
      yScale.ticks.map((tick) => [
        svg("line", { class: "grid", x1: left, x2: right, y1: y(tick), y2: y(tick) }),
        svg("text", { x: left - 8, y: y(tick) + 4, "text-anchor": "end" }, whole(tick)),
      ]),
      labels.map(([place, text]) =>
        svg("text", { x: x(place), y: bottom + 18, "text-anchor": "middle" }, shortened(text, letters), svg("title", {}, text))),
      contents(x, y, left, right)),
    h("div", { class: "axis-name" }, plot.x_axis),
  ];
}

function drawCurves(plot, width) {
  const points = plot.series.flatMap((series) => series.points);
  const positions = distinct(points.map((point) => point.position));
  const isNumeric = positions.every(Number.isFinite);
  const place = (point) => (isNumeric ? point.position : positions.indexOf(point.position));
  const most = width < NARROW ? 5 : 10;
  const xScale = isNumeric ? scaleOver(positions, most, 0.05) : scaleOver([-0.5, positions.length - 0.5], most, 0);
  const ticks = xScale.ticks.filter((tick) => Number.isInteger(tick) || !positions.every(Number.isInteger));
  const labels = isNumeric
    ? ticks.map((tick) => [tick, String(tick)])
    : positions.map((name, index) => [index, String(name)]).filter(([index]) => index % Math.ceil(positions.length / most) === 0);
  const band = plot.fair == null ? [] : [plot.fair - plot.margin, plot.fair + plot.margin];
  const yScale = scaleOver([...points.flatMap((point) => [point.low, point.value, point.high]), ...band], 5);

  const contents = (x, y, left, right) => [
    band.length > 0 && [
      svg("rect", { class: "band", x: left, width: right - left, y: y(band[1]), height: y(band[0]) - y(band[1]) }),
      plot.line && svg("line", { class: "fair", x1: left, x2: right, y1: y(plot.fair), y2: y(plot.fair) }),
    ],
    plot.series.map((series, index) => {
      const own = series.points.filter((point) => point.value != null).sort((a, b) => place(a) - place(b));
      const reaches = own.filter((point) => point.low != null).map((point) => `M${x(place(point))} ${y(point.low)}V${y(point.high)}`);
      return svg("g", { class: seriesTone(index) },
        svg("polyline", { class: "curve", points: own.map((point) => `${x(place(point))},${y(point.value)}`).join(" ") }),
        svg("path", { class: "curve", d: reaches.join("") }),
        own.map((point) => svg("g", { transform: `translate(${x(place(point))} ${y(point.value)}) scale(${own.length < 30 ? 0.85 : 0.4})` },
          mark(seriesTone(index)), svg("title", {}, `${series.title} ${point.position}: ${reading(point)}`))));
    }),
  ];
  const keys = plot.series.map((series, index) => series.title && keyed(glyph(seriesTone(index)), series.title));
  return [graph(plot, width, xScale, labels, yScale, contents), legend(keys, fairKeys(plot.fair, plot))];
}

function drawScatter(plot, width) {
  const points = [...plot.points].sort((a, b) => a.value - b.value);
  const xScale = scaleOver(points.map((point) => point.position), width < NARROW ? 5 : 10, 0.12);
  const labels = xScale.ticks.filter(Number.isInteger).map((tick) => [tick, String(tick)]);
  const yScale = scaleOver([0, ...points.flatMap((point) => [point.low, point.high])], 5);
  function contents(x, y) {
    const lastName = new Map();
    return points.map((point) => {
      const [tone, at] = [plot.tones[point.kind], x(point.position)];
      const nameAt = Math.min(y(point.value), (lastName.get(point.position) ?? Infinity) - 12);
      if (point.note) lastName.set(point.position, nameAt);
      return [
        svg("g", { class: tone },
          svg("path", { class: "curve", d: `M${at} ${y(point.low)}V${y(point.high)}` }),
          svg("g", { transform: `translate(${at} ${y(point.value)}) scale(0.85)` }, mark(tone), svg("title", {}, `${point.note} ${reading(point)}`))),
        point.note && svg("text", { x: at + 8, y: nameAt + 4 }, shortened(point.note, width < NARROW ? 5 : 14)),
      ];
    });
  }
  return [graph(plot, width, xScale, labels, yScale, contents), legend(toneKeys(plot))];
}

function drawBars(plot, width) {
  const { positions, heights, step } = plot;
  const xScale = scaleOver([positions[0] - 0.7 * step, positions.at(-1) + 0.7 * step], width < NARROW ? 6 : 14, 0);
  const ticks = xScale.ticks.filter((tick) => Number.isInteger(tick) || !positions.every(Number.isInteger));
  return graph(plot, width, xScale, ticks.map((tick) => [tick, String(tick)]), scaleOver([0, Math.max(...heights) * 1.05], 4, 0), (x, y) =>
    positions.map((at, index) => svg("rect",
      { class: "bar", x: x(at - 0.4 * step), width: x(at + 0.4 * step) - x(at - 0.4 * step), y: y(heights[index]), height: y(0) - y(heights[index]) },
      svg("title", {}, `${at}: ${brief(heights[index])}`))));
}

function drawHeat(plot) {
  const scale = scaleOver([...plot.values.flat(), ...plot.covers, plot.fair], 2, 0);
  const [pale, deep] = [[242, 247, 252], [8, 71, 143]];
  function cell(value, reach) {
    if (value == null) return h("td", {}, "–");
    const share = scale.at(value);
    const background = `rgb(${pale.map((part, index) => Math.round(part + share * (deep[index] - part))).join(" ")})`;
    return h("td", { style: { background, color: share > 0.62 ? "#fff" : "#000" } }, figure(value), h("small", {}, `±${figure(reach)}`));
  }
  const key = h("i", { class: "key-heat" }, plot.fair != null && h("i", { style: { left: percent(scale.at(plot.fair)) } }));
  return [
    h("div", { class: "scrolls", tabindex: 0 }, h("table", { class: "heat" },
      h("tr", {}, h("th"), h("th", { colspan: plot.columns.length }, plot.x_axis)),
      h("tr", {}, h("th", {}, plot.y_axis), plot.columns.map((name) => h("th", { scope: "col" }, name))),
      plot.rows.map((name, row) => h("tr", {}, h("th", { scope: "row" }, name),
        plot.values[row].map((value, column) => cell(value, plot.reaches[row][column])))))),
    legend(h("span", {}, figure(scale.low), key, figure(scale.high)), h("span", {}, plot.scale)),
  ];
}

const DRAWERS = { Dots: drawDots, Curves: drawCurves, Scatter: drawScatter, Bars: drawBars, Heat: drawHeat };

// Brings to life the markup of a document, or of a piece of one.
function enliven(root) {
  for (const node of root.querySelectorAll("[data-explorer]")) explore(node, JSON.parse(node.dataset.explorer));
  for (const node of root.querySelectorAll("[data-plot]")) {
    const plot = JSON.parse(node.dataset.plot);
    let drawn = 0;
    const draw = () => {
      if (node.clientWidth && node.clientWidth !== drawn) fill(node, DRAWERS[plot.kind](plot, (drawn = node.clientWidth)));
    };
    draw();
    new ResizeObserver(() => requestAnimationFrame(draw)).observe(node);
  }
}
