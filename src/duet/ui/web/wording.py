"""Duet's messages as the page gives them. A page has no flags, and shows no path to type."""

import re

from duet.core.text import printable
from duet.session.faults import in_words

_FOR_THE_PAGE = {
    r"To copy [^\n]*duet recover.*": "The library can recover it.",
    r", or copy [^\n]*duet recover.*": ", or let the library recover what this one can read.",
    r"`duet resume` goes on": "reloading the page goes on",
    r"give --model a \.gguf file or a server's model": "choose another model",
    r"(?:give|resume with) a (smaller|larger) --context(?: or model)?": r"choose a \1 model",
    r"give a larger --budget": "start Duet again with a larger budget",
    r"Run `duet doctor[^`]*`[^.]*, or choose": "Choose",
    r"Give a character card with --card": "Choose it as a character card instead",
    r"add --model (\w+)": r"choose the model “\1”",
    r"--model (local|none)": r"the model “\1”",
    r" with --model\b(?=\.)": "",
    r"another --model": "another model",
}
_FLAG = re.compile(r"(?<![\w-])--(?:base-url|budget|card|context|debug|model|seat-model|option)\b")


def for_the_page(message: str | Exception) -> str:
    text = in_words(message) if isinstance(message, Exception) else message
    for pattern, words in _FOR_THE_PAGE.items():
        text = re.sub(pattern, words, text)
    sentences = re.split(r"(?<=[.!?])(?= +[A-Z]|\n)", text)
    # What is left is advice that only a terminal could take. The cause comes first, and stays.
    first = _FLAG.sub(lambda flag: flag[0][2:], sentences[0])
    return printable("".join([first, *(each for each in sentences[1:] if not _FLAG.search(each))]))
