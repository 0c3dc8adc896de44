// Page one: each game in a few lines, and its findings, each with its small picture and what to do.
#let tones = (
  high: rgb("#d55e00"), low: rgb("#0072b2"), even: luma(90), open: luma(170), never: luma(30), plain: rgb("#0b4f7a"),
  series0: luma(165), series1: rgb("#0b4f7a"),
)

#let glance(it, breakable, quiet) = {
  set text(size: 8pt)
  set par(leading: 0.35em)
  let pitch = if it.series.len() > 0 { 7pt } else { 10.5pt }
  let track(bars) = box(width: 100%, height: pitch * bars.len() + 3pt, {
    let (left, right) = it.band
    place(dx: left * 100%, rect(width: (right - left) * 100%, height: 100%, fill: luma(228)))
    for (row, bar) in bars.enumerate() {
      let top = 1.5pt + pitch * row
      let length = calc.abs(bar.at("at") - it.base)
      place(dx: calc.min(bar.at("at"), it.base) * 100% - 0.5pt, dy: top + pitch * 0.14, rect(width: length * 100% + 1pt, height: pitch * 0.72, fill: tones.at(bar.tone)))
      if bar.reach != none {
        place(dx: bar.reach.first() * 100%, dy: top + pitch / 2, line(length: (bar.reach.last() - bar.reach.first()) * 100%, stroke: 0.4pt))
      }
    }
    place(dx: it.base * 100%, line(angle: 90deg, length: pitch * bars.len() + 3pt, stroke: 0.5pt + luma(60)))
  })
  let figures(bars) = stack(..bars.map(bar => box(height: pitch, align(horizon, text(size: if bars.len() > 1 { 7.5pt } else { 8pt }, weight: "bold", bar.text)))))
  let short(label) = if label.clusters().len() > 34 { label.clusters().slice(0, 33).join() + "…" } else { label }
  block(below: 0.6em, text(fill: quiet, breakable(it.title)))
  let widest = calc.max(..it.rows.map(row => measure(text(size: 8pt, short(row.label))).width))
  grid(
    columns: (calc.min(widest + 1pt, 24mm), 1fr, auto), column-gutter: 4pt, align: (left + horizon, horizon, right + horizon),
    ..it.rows.map(row => (breakable(short(row.label), over: 14), track(row.bars), figures(row.bars))).flatten(),
    [], box(width: 100%, height: 9pt, place(dx: it.band.sum() * 50% - 20mm, dy: 2.5pt, box(width: 40mm, align(center, text(size: 7.5pt, fill: quiet, it.mark))))), [],
  )
  if it.series.len() > 0 {
    block(above: 0.5em, it.series.enumerate().map(((number, name)) => [#box(width: 6pt, height: 5pt, fill: tones.at("series" + str(calc.rem(number, 2)))) #name]).join(h(1em)))
  }
}

#let finding(it, breakable, accent, quiet) = block(breakable: false, width: 100%, stroke: (top: 0.7pt + accent), inset: (top: 0.6em), above: 0.7em, {
  let words = {
    block(below: 0.65em, text(size: 1.2em, weight: "bold", fill: accent, breakable(it.question)))
    par(strong(breakable(it.answer)))
    if it.changes != "" { par(text(size: 0.95em, breakable(it.changes))) }
  }
  if it.picture == none { words } else { grid(columns: (1fr, 56mm), column-gutter: 6mm, words, context glance(it.picture, breakable, quiet)) }
  if it.advice != "" {
    block(width: 100%, above: 0.7em, inset: (x: 0.7em, y: 0.55em), radius: 2pt, fill: if it.size > 0 { rgb("#fdeedd") } else { rgb("#eaf2f7") }, {
      text(weight: "bold", fill: accent, "What to do")
      h(0.6em)
      let (first, ..rest) = it.advice.split(". ")
      if rest == () { strong(breakable(first)) } else { strong(breakable(first + ". ")) + breakable(rest.join(". ")) }
    })
  }
})

#let page-one(data, size, breakable, accent, quiet) = {
  set text(size: size)
  set par(leading: 0.5em, spacing: 0.75em)
  let is-one = data.games.len() == 1
  text(size: if data.heading.clusters().len() > 36 { 17pt } else { 22pt }, weight: "bold", fill: accent, breakable(data.heading))
  block(above: 0.8em, below: 1em, text(fill: quiet, breakable(data.title + " · " + data.subtitle)))
  for game in data.games {
    if not is-one { block(above: 1.1em, below: 0.7em, sticky: true, text(size: 1.4em, weight: "bold", fill: accent, breakable(game.title))) }
    let facts = game.facts.map(((label, words)) => (text(weight: "bold", fill: accent, label), breakable(words)))
    // Two games leave no room for a line each.
    if is-one { grid(columns: (auto, 1fr), column-gutter: 1em, row-gutter: 0.6em, ..facts.flatten()) } else { par(facts.map(fact => fact.join(h(0.4em))).join([ ] + h(0.6em))) }
    for it in game.findings { finding(it, breakable, accent, quiet) }
  }
  block(above: 1.1em, text(size: 0.88em, fill: quiet, breakable(data.notes)))
}
