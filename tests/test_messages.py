"""A message is written once, for every screen. Only its `how` says what to type."""

import ast
import re
from pathlib import Path

import duet
from duet.core.errors import DuetError
from duet.session.faults import in_a_terminal, in_words

PACKAGE = Path(duet.__file__).parent
TO_TYPE = re.compile(r"(?<![\w-])--[a-z]|\bduet [a-z]|(?<!\S)/[a-z]{3,}(?= |\.$|$)")
FOR_COMMANDS_ALONE = (
    *("cli/", "ui/terminal/", "stats/", "session/batch/", "ui/web/server.py"),
    *("session/polish.py", "session/trial.py", "session/rulebook.py", "scenarios/report.py"),
    *("partner/preview.py", "scenarios/writing.py"),
)


def sentences(node):
    """The strings of a module, less its docstrings and each `how=`."""
    if isinstance(node, ast.Constant) and isinstance(node.value, str) and " " in node.value:
        yield node.value
    for child in ast.iter_child_nodes(node):
        documents = isinstance(child, ast.Expr) and isinstance(child.value, ast.Constant)
        if not (documents or (isinstance(child, ast.keyword) and child.arg == "how")):
            yield from sentences(child)


def test_no_message_that_can_reach_the_page_names_a_flag_or_a_command():
    texts = {}
    for path in (*PACKAGE.rglob("*.py"), *PACKAGE.glob("ui/web/templates/*")):
        name, source = path.relative_to(PACKAGE).as_posix(), path.read_text("utf-8")
        if not name.startswith(FOR_COMMANDS_ALONE):
            texts[name] = list(sentences(ast.parse(source))) if path.suffix == ".py" else [source]
    assert sum(map(len, texts.values())) > 500
    assert [(n, text) for n in texts for text in texts[n] if TO_TYPE.search(text)] == []


def test_only_a_terminal_is_told_what_to_type_even_through_another_error():
    outer = DuetError("No book was written.")
    outer.__cause__ = inner = DuetError("It needs a key.", how="Set A_KEY.")
    assert in_words(inner) == "It needs a key."
    assert in_a_terminal(inner) == "It needs a key. Set A_KEY."
    assert in_a_terminal(outer) == "No book was written. Set A_KEY."
