// Dice and cards, drawn.
#import "common.typ": book, faint, ink

#let suits = ("#3f8a6b", "#b5543c", "#4a78b0", "#8d63a8", "#b08a20", "#6f7b85").map(rgb)
#let colour-of(suit) = if suit in book.colours { suits.at(book.colours.at(suit)) } else { faint }
#let edge = (paint: ink, thickness: .7pt, join: "round")

// Pips lie on a grid of nine places, counted from the top left.
#let pips = ((4,), (2, 6), (2, 4, 6), (0, 2, 6, 8), (0, 2, 4, 6, 8), (0, 2, 3, 5, 6, 8))
#let die(face, sides) = if sides == 6 {
  box(width: 16pt, height: 16pt, radius: 3pt, fill: white, stroke: edge, for spot in pips.at(face - 1) {
    let (x, y) = (calc.rem(spot, 3) - 1, calc.quo(spot, 3) - 1)
    place(center + horizon, dx: x * 4pt, dy: y * 4pt, circle(radius: 1.35pt, fill: ink))
  })
} else {
  let outline(..points) = points.pos().map(((x, y)) => (x * .7pt, y * .7pt))
  box(width: 22.4pt, height: 22.4pt, {
    place(polygon(fill: luma(238), stroke: edge, ..outline((16, 1), (31, 13), (31, 20), (16, 31), (1, 20), (1, 13))))
    place(polygon(fill: white, stroke: .35pt + faint, ..outline((16, 1), (26, 21), (16, 26), (6, 21))))
    place(center + horizon, dy: .6pt, text(9pt, weight: "bold", str(face)))
  })
}

#let card(title, suit) = {
  let colour = colour-of(suit)
  set par(justify: false, leading: .35em)
  box(width: 19mm, radius: 2.5pt, clip: true, fill: colour.lighten(90%), stroke: .6pt + colour, stack(
    block(width: 100%, fill: colour.darken(12%), inset: (y: 2.4pt), {
      align(center, text(5.6pt, white, weight: "bold", upper(suit)))
    }),
    grid(
      columns: (0pt, 1fr),
      align: center + horizon,
      box(height: 9mm),
      pad(3pt, text(7.4pt, hyphenate: true, costs: (hyphenation: 900%), title)),
    ),
  ))
}

#let chip(item) = {
  let colour = colour-of(item.suit)
  box(inset: (x: 2.5pt), outset: (y: 2pt), radius: 1.5pt, fill: colour.lighten(90%), stroke: .4pt + colour, {
    item.label
    if item.pips != none {
      h(.2em)
      for at in range(item.pips.last()) {
        h(1pt) + box(circle(radius: 1.7pt, stroke: .4pt + ink, fill: if at < item.pips.first() { ink }))
      }
    }
    for note in (item.note, item.state).filter(it => it != "") { text(style: "italic")[ #note] }
  })
}
