// A report's sliders. They stop only at settings that were played.

function explore(node, { axes, stops, first, printed_name }) {
  const rates = new Rates();
  const note = h("p", { class: "quiet", "aria-live": "polite" });
  let wanted = [...stops[first].at];

  // Not every combination was played, so the axis that moved is obeyed and the others stay as near as they can.
  function move(moved, value) {
    wanted[moved] = value;
    const likeness = (stop) => stop.at.filter((each, index) => each === wanted[index] || each == null).length;
    show(stops.filter((stop) => stop.at[moved] === value).reduce((best, stop) => (likeness(stop) > likeness(best) ? stop : best)));
  }

  const controls = axes.map((axis, index) => {
    const oninput = (event) => move(index, axis.values[Number(event.target.value)]);
    const input = axis.is_slider
      ? h("input", { type: "range", min: 0, max: axis.values.length - 1, oninput, "aria-label": axis.label })
      : h("select", { oninput, "aria-label": axis.label }, axis.values.map((value, at) => h("option", { value: at }, String(value))));
    const output = h("output");
    const isWide = !axis.is_slider && axis.values.some((value) => String(value).length > 24);
    return { axis, input, output, node: h("label", { class: isWide && "wide" }, h("span", {}, axis.label, axis.is_slider && output), input) };
  });

  function show(stop) {
    wanted = stop.at.map((value, index) => value ?? wanted[index]);
    controls.forEach(({ axis, input, output }, index) => {
      const value = stop.at[index];
      const text = value == null ? "no effect here" : `${value}${stop.is_printed[index] ? " (printed)" : ""}`;
      input.value = Math.max(0, axis.values.indexOf(wanted[index]));
      if (axis.is_slider) input.setAttribute("aria-valuetext", text);
      fill(output, text);
    });
    const printed = stops[stop.printed];
    const seatsOf = (each) => each.groups.find((group) => group.by === "seat")?.rows.length;
    const alike = stops.filter((each) => seatsOf(each) === seatsOf(stop)).flatMap((each) => each.groups);
    const spans = (heading) => {
      const values = alike.filter((group) => group.heading === heading).flatMap((group) => group.rows.map((row) => row.value ?? row.fair));
      return values.reduce(([low, high], value) => [Math.min(low, value), Math.max(high, value)], [Infinity, -Infinity]);
    };
    rates.show(stop.groups, { earlier: printed && printed !== stop ? printed.groups : null, earlierName: printed_name, spans });
    fill(note, `${whole(stop.games)} games were played`, stops.length > 1 ? ` in this setting, one of ${whole(stops.length)}.` : ".", stop.caveat && ` ${stop.caveat}`);
  }

  const hint = h("p", { class: "quiet wide" }, "One setting at a time. The findings below cover them all.");
  fill(node, controls.length > 0 && h("div", { class: "axes" }, hint, controls.map((control) => control.node)), rates.node, note);
  show(stops[first]);
}
