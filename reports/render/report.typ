// Lays out report.json, which pdf.py writes. Its strings are shown as they are, never evaluated.
#let data = json("report.json")
#import "findings.typ": page-one
#let accent = rgb("#0b4f7a")
#let quiet = luma(80)

#set document(title: data.title, date: none)
// Ligatures and hyphens would hide names from a search.
#set text(font: ("Libertinus Serif", ..data.fonts), size: 10pt, ligatures: false, hyphenate: false)
#set par(leading: 0.58em, spacing: 0.9em)
#set page(
  paper: "a4",
  margin: (x: 16mm, top: 13mm, bottom: 16mm),
  footer: context text(size: 9pt, fill: quiet)[#data.title #h(1fr) #counter(page).display("1 of 1", both: true)],
)
#set heading(numbering: (..levels) => if levels.pos().len() <= 2 { numbering("1.1", ..levels) })
#show heading: set text(fill: accent)
#show heading.where(level: 1): set text(size: 18pt)
#show heading.where(level: 1): set block(above: 1.6em)
#show heading.where(level: 2): set text(size: 13pt)
#show heading.where(level: 2): set block(above: 1.3em, below: 0.7em)
#show heading.where(level: 3): it => block(above: 1.3em, below: 0.7em, sticky: true, text(size: 11.5pt, it.body))

// Lets a very long word break across lines without adding any character to it.
#let breakable(words, over: 28) = {
  show regex("\S{" + str(over) + ",}"): it => it.text.clusters().map(box).join()
  show regex("--[a-z-]+"): box // A flag broken after its dashes could not be typed.
  words
}
#let note(words) = if words != "" { block(above: 0.6em, text(size: 9pt, fill: quiet, breakable(words))) }

#let grid-table(it) = layout(space => {
  let count = it.header.len()
  let cell(words) = text(size: 9pt, breakable(words))
  let widest(column, words) = calc.max(..words.map(each => measure(text(size: 9pt, each)).width))
  let gap(column) = if column > 0 and it.numeric.at(column - 1) and not it.numeric.at(column) { 14pt } else { 5pt }
  // Figures never wrap. Text columns share what is left, by how much they hold.
  let needs = range(count).map(column => calc.max(
    widest(column, it.rows.map(row => row.at(column))),
    widest(column, it.header.at(column).split(" ").map(word => strong(word))),
  ) + gap(column) + 5.5pt)
  let wide = range(count).filter(column => needs.at(column) > if it.numeric.at(column) { 130pt } else { 85pt })
  let columns = if needs.sum() <= space.width {
    needs.map(need => need + (space.width - needs.sum()) / count)
  } else {
    range(count).map(column => if column in wide or wide == () { calc.sqrt(needs.at(column) / 1pt) * 1fr } else { needs.at(column) })
  }
  table(
    columns: columns,
    align: (column, row) => (if it.numeric.at(column) and column > 0 { right } else { left }) + if row == 0 { bottom } else { top },
    inset: (column, _) => (left: gap(column), right: 5pt, y: 2.8pt),
    stroke: (_, row) => (bottom: if row == 0 { 0.7pt + accent } else { 0.3pt + luma(205) }),
    table.header(..it.header.map(words => strong(cell(words)))),
    ..it.rows.flatten().map(words => table.cell(breakable: false, cell(words))),
  )
})

#let show-block(it, questions) = if it.kind == "Paragraph" {
  let asked = questions.find(question => it.text.starts-with(question))
  par(if asked == none { breakable(it.text) } else { strong(breakable(asked)) + breakable(it.text.slice(asked.len())) })
} else if it.kind == "Subheading" {
  heading(level: 3, it.text)
} else if it.kind == "Bullets" {
  list(..it.items.map(breakable))
} else if it.kind == "Code" {
  block(fill: luma(243), inset: 7pt, width: 100%, text(font: ("DejaVu Sans Mono", ..data.fonts), size: 8.5pt, breakable(it.text, over: 80)))
} else if it.kind == "Chart" {
  block(breakable: false, above: 1.3em, below: 1.3em, { image(it.file, width: 85%, alt: it.title); note(it.caption) })
} else {
  block(breakable: it.rows.len() > 10, above: 1.2em, below: 1.3em, { grid-table(it); note(it.caption) })
}

#let answers(size) = {
  set text(size: size)
  text(size: 24pt, weight: "bold", fill: accent, data.title)
  block(above: 0.8em, text(fill: quiet, breakable(data.subtitle)))
  for part in data.parts.filter(part => part.answers.len() > 0) {
    block(above: 1.2em, below: 0.5em, sticky: true, text(size: 1.3em, weight: "bold", fill: accent, breakable(part.title)))
    table(
      columns: (1fr, 3.4fr),
      inset: (column, _) => (left: 0pt, right: if column == 0 { 10pt } else { 0pt }, y: 0.45em),
      stroke: (_, row) => (top: if row == 0 { 0.7pt + accent } else { 0.3pt + luma(205) }),
      ..part.answers.map(((question, answer, changes)) => (
        strong(breakable(question)),
        { breakable(answer); if changes != "" { linebreak(); text(size: 0.88em, fill: quiet, breakable(changes)) } },
      )).flatten(),
    )
  }
}

// All of it belongs on page one, so the type shrinks a little if it must.
#context {
  let front(size) = if data.games.len() > 0 { page-one(data, size, breakable, accent, quiet) } else { answers(size) }
  let fits(size) = measure(block(width: 178mm, front(size))).height <= 266mm
  front((10.5pt, 10pt, 9.5pt, 9pt, 8.5pt).find(size => fits(size) or size == 8.5pt))
}

#block(breakable: false, above: 1.8em, context {
  set text(size: 9pt)
  text(size: 13pt, weight: "bold", fill: accent, "Contents")
  for each in query(heading.where(level: 1).or(heading.where(level: 2))) {
    let page = counter(page).at(each.location()).first()
    if each.level == 1 { linebreak(); strong(each.body) + [:] } else { link(each.location())[ #each.body~#text(fill: quiet)[p.~#page] #h(0.4em)] }
  }
}) <contents>

// Page one is sent by itself, so nothing but the contents may join it.
#context if data.games.len() > 0 and locate(<contents>).page() == 1 { pagebreak() }

#for part in data.parts {
  heading(level: 1, breakable(part.title))
  for section in part.sections {
    heading(level: 2, breakable(section.title))
    for (place, it) in section.blocks.enumerate() {
      // The last paragraph before a figure or a table stays on its page.
      let next = section.blocks.at(place + 1, default: none)
      let leads = it.kind == "Paragraph" and next != none and next.kind not in ("Paragraph", "Subheading")
      let shown = show-block(it, part.answers.map(array.first))
      if leads { block(sticky: true, shown) } else { shown }
    }
  }
}

// Tables wrap a long name and figures shorten it, so here each stands whole on one line.
#if data.long_names.len() > 0 {
  heading(level: 3, "Long names in full")
  for name in data.long_names {
    layout(space => text(size: 10.5pt * calc.min(1, 0.98 * space.width / measure(name).width), name))
  }
}
