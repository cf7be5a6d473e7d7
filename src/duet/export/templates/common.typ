// What the book and the rulebook share. All that a story gives is data, and is never evaluated.
#let book = json(bytes(sys.inputs.book))
#let bound = book.bound
#let ink = rgb("#1e1a16")
#let faint = rgb("#6b6257")
#let accent = rgb("#9a6428")

// Typst has the first built in. The others are the best of what each system offers for other scripts.
#let faces(lang) = (
  "Libertinus Serif",
  ..if lang == "ja" { ("Noto Serif CJK JP", "Hiragino Mincho ProN", "Yu Mincho") },
  ..if lang == "zh" { ("Noto Serif CJK SC", "Songti SC", "SimSun") },
  ..if lang == "ko" { ("Noto Serif CJK KR", "AppleMyungjo", "Batang") },
  "Noto Naskh Arabic",
)
// These scripts have neither italics nor small capitals.
#let caseless(lang) = lang in ("ja", "zh", "ko", "ar", "fa", "ur", "hi", "th")

#let in-language(of, body) = {
  set text(lang: of.lang, font: faces(of.lang), dir: if of.rtl { rtl } else { ltr })
  show emph: it => if caseless(of.lang) { underline(offset: .25em, stroke: .4pt, it.body) } else { it }
  body
}

#let curled(words) = {
  show "\"": smartquote(double: true)
  show "'": smartquote(double: false)
  words
}

#let paragraph(block, lead: none) = par({
  lead
  curled(for (mark, words) in block.runs {
    if mark >= 2 { words = strong(words) }
    if calc.odd(mark) { emph(words) } else { [#words] }
  })
})

// Each paragraph runs in the direction of its own letters.
#let paragraphs(blocks, lead: none) = for (at, block) in blocks.enumerate() {
  set text(dir: if block.rtl { rtl } else { ltr })
  paragraph(block, lead: if at == 0 { lead })
}

#let premise(tale) = {
  set text(style: if caseless(tale.lang) { "normal" } else { "italic" })
  paragraphs(tale.premise)
}

#let spaced(words) = if words.contains(regex("\p{Arabic}|\p{Devanagari}")) { words } else {
  text(tracking: .05em, smallcaps(curled(words)))
}

// Two lozenges that overlap, for two tellers.
#let emblem(size, colour) = box(width: 1.5 * size, height: size, for at in (0, 1) {
  let corners = ((.5, 0), (1, .5), (.5, 1), (0, .5)).map(((x, y)) => ((x + at / 2) * size, y * size))
  place(left, polygon(stroke: calc.max(size / 36, .5pt) + colour, ..corners))
})

#let facts(tale) = grid(
  columns: (auto, 1fr),
  align: top,
  gutter: .6em,
  column-gutter: 1.2em,
  ..for (label, value) in tale.facts { (text(faint, label), value) },
)

#let described(body) = {
  set document(title: book.title, author: if book.author == "" { () } else { book.author })
  set text(fill: ink, number-type: "old-style")
  in-language(book, body)
}
