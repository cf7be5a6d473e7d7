// The teaching and full styles, in two columns as a rulebook sets them.
#import "common.typ": *
#import "pieces.typ": card, chip, die
#show: described
#set text(size: 9.6pt, number-type: "lining", costs: (hyphenation: 160%))
#set par(justify: true, leading: if caseless(book.lang) { .75em } else { .55em }, spacing: .75em)
#set columns(gutter: 8mm)
#set page(
  paper: "a4",
  columns: 2,
  margin: (x: 17mm, top: 18mm, bottom: 21mm),
  footer: context text(8pt, faint, [#curled(book.title) #h(1fr) #counter(page).display()]),
)
#show heading: set par(justify: false)
#show heading: set text(weight: "regular", hyphenate: false)
#show heading.where(level: 1): set text(23pt)
#show heading.where(level: 1): set block(above: .7em)
#show heading.where(level: 2): it => block(
  width: 100%, above: 1.3em, below: .8em, sticky: true, inset: (bottom: .4em), stroke: (bottom: .8pt + accent),
  text(13pt, curled(it.body)),
)

// The engine speaks English, whatever the story's language.
#let engine(body) = {
  set text(lang: "en", dir: ltr)
  set par(justify: false)
  show regex(" \\d+\\b"): it => it.text.replace(" ", "\u{a0}")
  curled(body)
}
#let beside(drawn, words) = grid(columns: (auto, 1fr), column-gutter: .7em, align: horizon, drawn, words)
#let cards(drawn) = drawn.map(((title, suit)) => card(title, suit)).join(h(.4em))

#let event(part) = engine(block(
  width: 100%, breakable: false, spacing: 0pt, inset: (left: .8em, y: .32em), stroke: (left: 1.6pt + accent.lighten(45%)),
  {
    set text(9pt)
    let drawn = part.faces.map(face => die(face, part.sides)) + part.cards.map(((title, suit)) => card(title, suit))
    if drawn == () {
      part.text
    } else if part.faces.len() <= 4 and part.cards.len() <= 1 {
      beside(stack(dir: ltr, spacing: .3em, ..drawn.map(it => align(horizon, it))), part.text)
    } else {
      par(part.text)
      par(drawn.join(h(.4em)))
    }
  },
))

#let tinted(colour, body) = engine(block(
  width: 100%, breakable: false, spacing: .7em, inset: (x: .75em, y: .6em), radius: 2pt, fill: colour, body,
))

#let board(part) = tinted(luma(244), {
  set text(8pt)
  set par(leading: .75em)
  par(text(faint)[The table: #part.status])
  grid(columns: (7.4em, 1fr), gutter: .65em, ..for group in part.groups {
    (strong(group.label), (..group.items.map(chip), group.note).join(" "))
  })
})

#let speech(blocks, name, note) = block(spacing: .8em, paragraphs(blocks, lead: if name != "" {
  text(weight: "bold", spaced(name))
  if note != "" { text(8pt, faint)[ (#curled(note))] }
  h(.35em) + " "
}))

#let set-out(parts) = for part in parts {
  if part.kind == "Chapter" {
    heading(level: 2, part.text)
  } else if part.kind == "Section" {
    engine(block(above: 1.1em, sticky: true, breakable: false, beside(cards(part.cards), strong(part.text))))
  } else if part.kind == "Prose" {
    speech(part.text, part.voice, part.byline)
  } else if part.kind == "Aside" {
    speech(part.text, part.speaker, "out of character")
  } else if part.kind == "Event" {
    event(part)
  } else if part.kind == "Rule" {
    tinted(rgb("#e9eff6"), text(9pt)[#text(rgb("#35587f"), spaced(lower(part.label))) #h(.3em) *#part.title.* #part.text])
  } else if part.kind == "BoardView" {
    board(part)
  } else if part.kind == "Listing" {
    engine(block(sticky: true, spacing: .9em, strong(part.title)) + list(..part.entries))
  } else {
    engine(align(center, block(spacing: 1em, text(faint, style: "italic", part.text))))
  }
}

#if "first_page" in book { counter(page).update(book.first_page) } else if bound {
  page(columns: 1, footer: none, margin: (x: 35mm, y: 40mm), {
    set par(justify: false)
    align(center, {
      text(28pt, curled(book.title))
      block(above: 9mm, text(14pt, spaced(book.author)))
      block(above: 9mm, below: 14mm, emblem(9mm, accent))
    })
    text(11pt, curled(if "contents" in book {
      for (title, number) in book.contents { par[#title #box(width: 1fr, repeat(gap: .15em)[.]) #number] }
    } else { outline(title: none, depth: 1) }))
  })
}

#for tale in book.tales {
  pagebreak(weak: true)
  in-language(tale, {
    if tale.opens {
      place(top + center, scope: "parent", float: true, clearance: 8mm, block(width: 86%, {
        engine(text(accent, spaced(lower(book.kind))))
        heading(curled(tale.title))
        if book.author != "" and not bound { block(text(11pt, spaced(book.author))) }
      }))
      block(below: 1em, premise(tale))
    }
    set-out(tale.parts)
    if tale.closes {
      engine(block(above: 1.6em, breakable: false, width: 100%, inset: (top: .8em), stroke: (top: .4pt + faint), {
        set text(7.5pt)
        facts(tale)
        par(text(style: "italic", tale.credit))
      }))
    }
  })
}
