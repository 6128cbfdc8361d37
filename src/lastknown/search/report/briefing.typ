// The layout of the briefing. Its words come from briefing.py, as strings.
#let data = json(bytes(sys.inputs.briefing))
#let rule = 0.4pt + luma(130)

#set document(title: "Search action plan: " + data.name)
#set text(font: "DejaVu Sans", size: 8.5pt, hyphenate: false)
#set par(leading: 0.5em, spacing: 0.8em)
#show heading.where(level: 1): set text(size: 16pt)
#show heading.where(level: 2): set text(size: 10.5pt)
#show heading.where(level: 2): set block(above: 1.25em, below: 0.55em)

// As narrow as A4 and as short as US Letter, so that it prints on either at full size.
#let sheet(owner, body) = page(
  width: 210mm,
  height: 279mm,
  margin: (x: 14mm, top: 17mm, bottom: 16mm),
  header: text(7.5pt, grid(columns: (1fr, auto), gutter: 2em, data.name, strong(owner))),
  footer: context text(7pt, grid(
    columns: (1fr, auto),
    [Positions are WGS 84. Courses are degrees true, over the ground. Z is UTC.],
    counter(page).display("1 of 1", both: true),
  )),
  body,
)

#let facts(rows) = grid(
  columns: (auto, 1fr),
  column-gutter: 1em,
  row-gutter: 0.7em,
  ..rows.map(((label, value)) => (strong(label), value)).flatten(),
)

#let listing(rows, columns, inset: 3.5pt, align: left) = table(
  columns: columns,
  align: align,
  stroke: (_, y) => (bottom: if y == 0 { 0.8pt } else { rule }),
  inset: (x: 4pt, y: inset),
  table.header(..rows.first().map(strong)),
  ..rows.slice(1).flatten(),
)

#let blank(label, height) = rect(width: 100%, height: height, stroke: 0.5pt, inset: 3pt, text(7pt, label))

#let cautions(lines) = if lines.len() > 0 {
  block(width: 100%, stroke: 1.5pt, inset: 6pt, facts(lines.map(line => ("CAUTION", line))))
}

// Shrunk to fit one page, unless it would then be too small to read.
#let one-page(body) = layout(room => {
  let fits(share) = measure(block(width: room.width / share, body)).height * share <= room.height
  let share = (1, 0.94, 0.88, 0.82, 0.76, 0.7).find(fits)
  if share == none { body } else {
    let wide = block(width: room.width / share, body)
    let height = measure(wide).height
    place(scale(share * 100%, origin: top + left, block(width: room.width / share, height: height, body)))
  }
})

#sheet("Search action plan")[
  #heading(data.name)
  #data.subject

  #for (title, rows) in data.sections [
    #heading(level: 2, title)
    #facts(rows)
  ]

  #v(1em)
  POS is the probability of success. It is only as good as the scenarios, forecasts and sweep widths
  that it rests on. This briefing supports a planner's judgement, and comes from no certified system.
  Its tracks are not checked for depth, terrain, obstacles or airspace.
]

#sheet("Map", image("map.png", width: 100%, height: 100%, fit: "contain"))

#for (number, unit) in data.sheets.enumerate() {
  sheet(unit.name, one-page[
    #heading(unit.name)
    #cautions(unit.cautions)
    #grid(
      columns: (1fr, 109mm),
      gutter: 4mm,
      facts(unit.facts),
      [#image(str(number) + ".png", width: 100%) #text(7pt, unit.key)],
    )
    #for task in unit.tasks {
      block(breakable: false, above: 1.25em)[
        #heading(level: 2, task.title)
        #task.note
        #table(
          columns: (auto, auto, 1fr),
          stroke: (_, y) => (bottom: rule),
          inset: (x: 4pt, y: 2.4pt),
          align: horizon,
          ..task.rows.map(((label, written, said)) => (label, text(9pt, strong(written)), text(7pt, emph(said)))).flatten(),
        )
      ]
    }
    #block(breakable: false, above: 1.25em)[
      == Debrief
      #grid(
        columns: (1fr, 1fr, 1fr, 1fr),
        ..unit.debrief.map(label => blank(label, 9mm)),
        grid.cell(colspan: 4, blank("Sightings and clues: what, where, when, how sure", 12mm)),
      )
    ]
  ])
}

#sheet("Basis")[
  = What the plan rests on
  #listing(data.scenarios, (1fr, auto, auto, 2.6fr))
  #if data.evidence.len() > 0 { listing(data.evidence, (1fr, auto, 2.6fr)) } else [Nothing has been searched yet.]

  == Assumptions
  #facts(data.assumptions + data.notes.map(note => ("Note", note)))
]

#for unit in data.sheets.filter(unit => unit.waypoints.len() > 0) {
  sheet(unit.name)[
    #heading("Waypoints: " + unit.name)
    #unit.route
    #let (header, ..rows) = unit.waypoints
    #set text(7.5pt)
    #if "USNG" in header or rows.len() <= 50 {
      listing(unit.waypoints, header.len(), inset: 2.6pt, align: right)
    } else {
      // Side by side, in blocks short enough to fit where the page has room.
      for chunk in rows.chunks(60) {
        let halves = chunk.chunks(calc.ceil(chunk.len() / 2))
        block(breakable: false, grid(
          columns: (1fr, 1fr),
          ..halves.map(half => text(7pt, listing((header, ..half), header.len(), inset: 2.6pt, align: right))),
        ))
      }
    }
  ]
}
