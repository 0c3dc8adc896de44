// A page's scripts are joined into one module, in order. Text always enters the page as text, never as markup.

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(node.style, value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  return fill(node, ...children);
}

function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter((child) => child != null && child !== false && child !== ""));
  return node;
}

const h = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const distinct = (items) => [...new Set(items)];
const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const whole = (count) => count.toLocaleString("en");
const figure = (value, digits = 1) => (value == null ? "–" : value.toFixed(digits).replace(/^-(0\.0*)$/, "$1"));
const brief = (value) => (value == null ? "–" : String(Number(value.toPrecision(4))));

// A linear scale over `values`, with some room at each end. `at` gives a share from 0 to 1.
function scaleOver(values, tickCount, room = 0.08) {
  const known = values.filter(Number.isFinite);
  let [low, high] = known.length ? [Math.min(...known), Math.max(...known)] : [0, 1];
  const pad = (high - low) * room || (high === low ? Math.abs(high) * 0.1 || 1 : 0);
  [low, high] = [low - pad, high + pad];
  const rough = (high - low) / tickCount;
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * [1, 2, 5, 10].find((each) => each * unit >= rough * 0.85);
  const ticks = [];
  for (let count = Math.ceil(low / step); count * step <= high; count++) ticks.push(Number((count * step).toPrecision(10)));
  return { low, high, ticks, at: (value) => Math.min(1, Math.max(0, (value - low) / (high - low))) };
}

const percent = (share) => `${(100 * share).toFixed(2)}%`;
const spanning = (scale, from, to) => ({
  left: percent(scale.at(Math.min(from, to))),
  width: percent(Math.abs(scale.at(to) - scale.at(from))),
});
const tickLabels = (scale) => scale.ticks.map((tick) => h("span", { style: { left: percent(scale.at(tick)) } }, whole(tick)));

const SHAPES = {
  circle: "M-5.5 0a5.5 5.5 0 1 0 11 0a5.5 5.5 0 1 0-11 0",
  ring: "M-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0",
  square: "M-5-5h10v10h-10z",
  up: "M0-7.5 7.5 5.5h-15z",
  down: "M0 7.5 7.5-5.5h-15z",
  diamond: "M0-6 6 0 0 6-6 0z",
  cross: "M-6-3-3-6 0-3 3-6 6-3 3 0 6 3 3 6 0 3-3 6-6 3-3 0z",
};
const SHAPE_OF = {
  high: "up", low: "down", even: "circle", open: "diamond", never: "cross", ghost: "ring",
  s0: "circle", s1: "square", s2: "up", s3: "diamond", s4: "down", s5: "cross",
};
const seriesTone = (index) => `s${index % 6}`;
const mark = (tone, attributes) => svg("path", { class: `mark ${tone}`, d: SHAPES[SHAPE_OF[tone]], ...attributes });
const glyph = (tone) => svg("svg", { class: "glyph", viewBox: "-8 -8 16 16", "aria-hidden": "true" }, mark(tone));
const keyed = (symbol, label) => h("span", {}, typeof symbol === "string" ? h("i", { class: symbol }) : symbol, label);
const legend = (...entries) => h("div", { class: "legend" }, entries);
