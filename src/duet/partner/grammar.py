"""Grammars (GBNF) that hold a small model to a form. The words are all its own."""

import json
from collections.abc import Iterable, Sequence

_PIECES = r"""
words ::= ([^.!?"“”*#()\[\]<>{}_:;\t\n] | " Mr." | " Mrs." | " Dr.")+
sentence ::= [A-Z] words "."
opening ::= ([A-XZ] | "Your ") words "."
said ::= words [.!?]
"""


def one_of(options: Iterable[str]) -> str:
    return "root ::= " + " | ".join(map(_literal, options))


def lines(labels: Sequence[str]) -> str:
    """A line for each label, with one sentence or less after it."""
    rule = ' "\\n" '.join(f'{_literal(label)} " " sign sign+ "."?' for label in labels)
    return f'root ::= {rule}\nsign ::= [^.\\n"“”:*]'


def passage(subject: str, sentences: int, speech: int) -> str:
    """Up to so many whole sentences, the first about `subject`, then up to so many said aloud.

    With no subject it cannot open on `You`, which is how a move comes to be said back.
    """
    rule = f'{_literal(subject)} " " words "."' if subject else "opening"
    rule += f' (" " sentence){{0,{sentences - 1}}}' * (sentences > 1)
    if speech:
        rule += f' " \\"" [A-Z] said (" " [A-Z] said){{0,{speech - 1}}} "\\""'
    return f"root ::= {rule}{_PIECES}"


def _literal(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
