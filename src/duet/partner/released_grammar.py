"""The grammars behind `shape` and `blanks`, which users' copies of earlier prompts still set."""

import json
from collections.abc import Sequence

SPEECH = '"'
SHORT = "."
OPTIONAL = "?"
GAP = " …"

# A small model pads a sentence with clause after clause, so it may have only one comma.
# The rules are kept unambiguous, as each choice that stays open slows the writing.
_PROSE_RULES = r"""
words ::= [^ .!?,;:"“”*#()\[\]<>{}_\t\n–—-]+ ([ -] words)?
told ::= words (", " words)?
verb ::= "says" | "asks" | "replies" | "whispers" | "shouts" | "calls" | "adds"
says ::= verb (" " [a-z]+ "ly")? ","
said ::= [^.!?"“”*#()\[\]<>{}_\n]* ([a-zA-Z] [.!?] | hour)
hour ::= " " [ap] ".m." (("," | " " [a-z]) said)?
more ::= (" " [A-Z] said){0,2}
quote ::= "\""
"""


def _literal(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _opening(text: str) -> str:
    return ' " " words '.join(map(_literal, text.split(GAP)))


def blanks(labels: Sequence[str], most_words: int) -> str:
    """A line for each label, each with a few words after it."""
    lines = ' "\\n" '.join(f"{_literal(label)} phrase" for label in labels)
    word = "[a-zA-Z] [a-z'-]{0,15}"
    return f'root ::= {lines}\nphrase ::= (" " {word}){{1,{most_words}}} "."?'


def prose(shape: Sequence[str]) -> str:
    """Sentences in order. Each part of `shape` is a choice of openings, joined by `|`.

    A part that begins with SPEECH is said aloud. One that ends in SHORT has a single clause,
    and one that ends in OPTIONAL may be left out. A GAP in an opening is for the model to fill.
    """
    rule = ""
    for at, part in enumerate(shape):
        required = part.removesuffix(OPTIONAL)
        openings = required.removesuffix(SHORT).removeprefix(SPEECH)
        starts = " | ".join(_opening(opening) for opening in openings.split("|"))
        body = "words" if required.endswith(SHORT) else "told"
        if part.startswith(SPEECH):
            begun = f'({starts}) ([.!?] | ","? " " said)' if openings else "[A-Z] said"
            sentence = f"quote {begun} more quote"
        elif any(after.startswith(SPEECH) for after in shape[at + 1 : at + 2]):
            # A model that has written `says` needs a comma, or has nowhere to go but nonsense.
            sentence = f'({starts}) " " (says | {body} ("." | " " says))'
        else:
            sentence = f'({starts}) " " {body} "."'
        spaced = f' " " {sentence}' if at else sentence
        rule += f" ({spaced})?" if part.endswith(OPTIONAL) else spaced
    return f"root ::= {rule}{_PROSE_RULES}"
