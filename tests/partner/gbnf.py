"""Writes a short text that a GBNF grammar allows, as a small model would have to."""

import json
import re
import string

_TOKEN = re.compile(r'"(?:\\.|[^"\\])*"|\[(?:\\.|[^\]\\])*\]|\{[\d,]+\}|[\w-]+|\S')
_LEAST = {"?": 0, "*": 0, "+": 1}


def sample(grammar, rng):
    pairs = (line.split("::=", 1) for line in grammar.split("\n") if "::=" in line)
    rules = {name.strip(): _choices(_TOKEN.findall(body)[::-1]) for name, body in pairs}

    def write(part):
        if isinstance(part, list):
            return "".join(
                write(atom)
                for atom, least, most in rng.choice(part)
                for _ in range(rng.randint(least, min(most, least + 2)))
            )
        if part[0] == '"':
            return json.loads(part)
        if part[0] == "[":
            return rng.choice(re.findall(part, string.ascii_letters + ".,!?' "))
        return write(rules[part])

    return write("root")


def _choices(tokens):
    """Alternatives, each a list of (atom, least, most). `tokens` is read from its end."""
    choices = [[]]
    while tokens and (token := tokens.pop()) != ")":
        if token == "|":
            choices.append([])
        elif token in _LEAST:
            choices[-1][-1][1:] = _LEAST[token], 1 if token == "?" else 99
        elif token[0] == "{":
            bounds = token[1:-1].split(",")
            choices[-1][-1][1:] = int(bounds[0]), int(bounds[-1] or 99)
        else:
            choices[-1].append([_choices(tokens) if token == "(" else token, 1, 1])
    return choices
