"""Grammars (GBNF) that hold a small model to a form. It still chooses the words."""

import json
from collections.abc import Iterable, Sequence

SPEECH = '"'
OPTIONAL = "?"

_PROSE_RULES = r"""
words ::= [^.!?,;:"“”*#()\[\]<>{}_\n 0-9] [^.!?,;:"“”*#()\[\]<>{}_\n]*
told ::= words (", " words){0,2}
said ::= [A-Z] [^.!?"“”*#()\[\]<>{}_\n]* [a-z]
spoken ::= "\"" (said [.!?] " "){0,2} said
"""


def _literal(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def one_of(options: Iterable[str]) -> str:
    return "root ::= " + " | ".join(map(_literal, options))


def blanks(labels: Sequence[str], most_words: int) -> str:
    """A line for each label, each with a few words after it."""
    lines = ' "\\n" '.join(f"{_literal(label)} phrase" for label in labels)
    word = "[a-zA-Z] [a-z'-]{0,15}"
    return f'root ::= {lines} "."?\nphrase ::= (" " {word}){{1,{most_words}}}'


def prose(shape: Sequence[str], speaker: Sequence[str] = ()) -> str:
    """Sentences in order. Each part of `shape` is SPEECH, or openings joined by `|`.

    A part that ends in OPTIONAL may be left out. `speaker` holds the words for whoever may
    speak, such as a name and a pronoun.
    """
    parts = []
    for at, part in enumerate(shape):
        openings = part.removesuffix(OPTIONAL)
        if openings == SPEECH:
            sentence = "speech"
        else:
            starts = " | ".join(_literal(f"{opening} ") for opening in openings.split("|"))
            # Left alone, a model that has written `says,` has nowhere to go but nonsense.
            ending = '("." | ", " quote)' if speaker else '"."'
            sentence = f"({starts}) told {ending}"
        spaced = f'" " {sentence}' if at else sentence
        parts.append(f"({spaced})?" if part.endswith(OPTIONAL) else spaced)
    who = " | ".join(_literal(f" {word} ") for word in speaker or ("it",))
    return (
        f"root ::= {' '.join(parts)}\n"
        'quote ::= spoken [.!?] "\\""\n'
        f'speech ::= quote | spoken [,!?] "\\"" ({who}) told "."{_PROSE_RULES}'
    )
