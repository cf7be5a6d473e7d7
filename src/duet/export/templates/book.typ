// The story style, as a small book.
#import "common.typ": *
#show: described
#set text(size: 10.8pt, costs: (hyphenation: 220%, runt: 200%))

// A page that opens a story or a chapter has no running head.
#let running-head = context {
  let now = here().page()
  let openings = query(heading) + query(<opening>)
  if openings.all(it => it.location().page() != now) {
    let before = query(selector(heading).before(here()))
    let tale = before.rev().find(it => it.level == 1)
    let title = if bound and tale != none { tale.body } else { book.title }
    let words = if calc.even(now) or before == () { title } else { before.last().body }
    align(center, block(height: 1.2em, clip: true, text(8.5pt, faint, smallcaps(curled(words)))))
  }
}
#set page(
  paper: "a5",
  margin: (inside: 19mm, outside: 17mm, top: 22mm, bottom: 22mm),
  header: running-head,
  footer: context align(center, text(9pt, faint, counter(page).display())),
)
#let loose = caseless(book.lang)
#let leading = if loose { .95em } else { .68em }
#set par(justify: true, leading: leading, spacing: leading, first-line-indent: 1.2em)
#show heading: it => {
  set par(justify: false, first-line-indent: 0em, leading: .55em)
  set text(weight: "regular", hyphenate: false, size: if bound and it.level == 1 { 21pt } else { 16pt })
  align(center, block(below: 9mm, curled(it.body)))
}

#let bare(body, ..options) = page(header: none, footer: none, ..options, {
  set par(justify: false, first-line-indent: 0em)
  set text(hyphenate: false)
  body
})
#let title-lines(scale) = {
  set par(leading: .5em)
  text(book.cover.size * scale, curled(book.cover.lines.join("\n")))
}

#let gold = rgb("#d9b36c")
#bare(fill: rgb(book.cover.cloth), margin: 8mm, {
  set text(fill: rgb("#f6eedc"))
  place(rect(width: 100%, height: 100%, stroke: 1.6pt + gold, inset: 2.4mm, {
    rect(width: 100%, height: 100%, stroke: .5pt + gold)
  }))
  place(center + horizon, dy: -15%, title-lines(.31pt))
  place(center + horizon, dy: 12%, emblem(16mm, gold))
  place(center + horizon, dy: 27%, text(17pt, curled(book.cover.author.join("\n"))))
  place(center + bottom, dy: -13mm, text(11.5pt, gold, lang: "en", dir: ltr, style: "italic", book.kind))
})

#let people(some) = for who in some {
  align(center, block(width: 80%, above: 1.5em, breakable: false, {
    set par(leading: .5em)
    spaced(who.name)
    linebreak()
    text(9.6pt, curled(who.line))
  }))
}

#let foreword(tale) = {
  align(center, block(width: 88%, below: 9mm, {
    set par(spacing: 1.1em)
    premise(tale)
  }))
  people(tale.people)
}

#bare({
  v(if bound { 22mm } else { 14mm - 2.5mm * calc.min(book.tales.first().people.len(), 5) })
  align(center, {
    title-lines(.19pt)
    if book.author != "" { block(above: 9mm, text(13pt, spaced(book.author))) }
    block(above: 8mm, below: 8mm, emblem(6mm, accent))
  })
  if not bound { foreword(book.tales.first()) }
})

#let chapters = book.tales.first().parts.filter(part => part.kind == "Chapter")
#if bound or chapters.len() > 3 {
  bare({
    v(22mm)
    align(center, if book.lang == "en" { text(16pt)[Contents] } else { emblem(5mm, accent) })
    v(9mm)
    set outline.entry(fill: repeat(text(faint)[.], gap: .5em))
    show outline.entry: set block(above: 1.1em)
    pad(x: 6mm, curled(outline(title: none, depth: 1)))
  })
}

#let centred(body) = align(center, block(above: 1.5em, below: 1.5em, sticky: true, body))
#let set-out(parts) = for part in parts {
  if part.kind == "Chapter" {
    pagebreak(weak: true)
    v(20mm)
    align(center, block(below: 5mm, {
      if part.number > 0 { text(13pt, accent, number-type: "lining", str(part.number)) } else { emblem(3.5mm, accent) }
    }))
    heading(level: if bound { 2 } else { 1 }, part.text)
  } else if part.kind == "Narration" and part.named {
    let side = if part.text.any(it => it.rtl) { "right" } else { "left" }
    block(above: 1.35em, below: 1.35em, inset: (x: 1.2em), block(width: 100%, inset: ((side): .9em), outset: (y: .25em), stroke: ((side): .7pt + accent), {
      set par(justify: false, first-line-indent: 0em)
      set text(size: .93em, hyphenate: false)
      block(below: .55em, sticky: true, text(.85em, accent, spaced(part.voice)))
      paragraphs(part.text)
    }))
  } else if part.kind == "Narration" {
    paragraphs(part.text)
  } else if part.kind == "Pause" {
    centred(text(8pt, accent, range(3).map(_ => sym.bullet).join(h(1em))))
  } else {
    align(center, block(above: 2em, text(faint, lang: "en", dir: ltr, style: "italic", part.text)))
  }
}

#for tale in book.tales {
  in-language(tale, {
    if bound {
      bare({
        v(if tale.people == () { 36mm } else { 12mm })
        align(center, block(below: 5mm, text(accent, lang: "en", number-type: "lining", spaced(tale.part))))
        heading(tale.title)
        foreword(tale)
      })
    }
    [#metadata(none) <opening>]
    set-out(tale.parts)
  })
}

#if book.characters != () {
  bare({
    v(12mm)
    heading(text(lang: "en")[Characters])
    people(book.characters)
  })
}

#bare({
  set text(size: 9pt, lang: "en", dir: ltr)
  set align(if bound { left + top } else { left + bottom })
  set par(leading: .6em, spacing: 1em)
  show heading: it => align(center, block(below: 5mm, text(10pt, weight: "regular", spaced("Colophon"))))
  heading[Colophon]
  for tale in book.tales {
    block(breakable: false, below: 2.4em, {
      if bound { par(strong(curled(tale.title))) }
      par(curled(tale.colophon.join(" ")))
      facts(tale)
      par(text(style: "italic", tale.credit))
    })
  }
})
