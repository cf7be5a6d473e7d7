"""Removes what a model's template leaks into a reply: reasoning, comments and special tokens."""

import re

_THOUGHT = r"(?:\w{1,12}:)?(?:think|thinking|thought|thoughts|reasoning|reflection|scratchpad)"
_OPENS = re.compile(
    rf"<{_THOUGHT}>|\[think\]|◁think▷|<\|(?:begin_of_thought|start_thinking)\|>"
    r"|<\|channel\|>\s*(?:analysis|commentary)|<\|channel>thought",
    re.IGNORECASE,
)
_CLOSES = re.compile(
    rf"</{_THOUGHT}>|\[/think\]|◁/think▷|<\|(?:end_of_thought|end_thinking)\|>"
    r"|<\|channel\|>\s*final\s*(?:<\|constrain\|>\w*)?<\|message\|>|<channel\|>",
    re.IGNORECASE,
)
_OWN_TURN = re.compile(
    r"(?:<\|im_start\|>|<\|start_header_id\|>|<\|start\|>|<start_of_turn>)(?:assistant|model)"
)
_TURN_ENDS = re.compile(
    r"<\|(?:im_end|im_start|eot_id|start_header_id|end|endoftext|end_of_text|return|user|system)\|>"
    r"|<(?:end_of_turn|start_of_turn|eos|/s|turn\|)>|<｜(?:end▁of▁sentence|User)｜>|\[INST\]"
)
_TOKEN = re.compile(
    r"<[|｜][\w▁]{1,30}[|｜]>|<(?:s|bos|pad|unk)>|\[/INST\]|</?(?:answer|response)>"
)
_COMMENT = re.compile(r"[ \t]*<!--.*?(?:-->|\Z)", re.DOTALL)
_UNFINISHED = re.compile(
    r"(?:<\|channel\|>\s*\w*|<\|channel>\w*|<\|(?:im_start|start)\|>\w*|<start_of_turn>\w*)?"
    r"(?:[<\[◁][\w/|｜▁:!-]{0,32}|\x1b[^\n]{0,200})?\Z"
)


def has_reasoning(raw: str) -> bool:
    """True if it holds any, and not only the empty tags of a model told not to think."""
    bare = _CLOSES.sub("", _OPENS.sub("", raw))
    return bare.split() != _without_reasoning(raw).split()


def ends_in_a_stray_tag(raw: str) -> bool:
    """True if a closing tag ends it, and none opened: it is all reasoning, or has none."""
    first, *later = _CLOSES.split(raw)
    rest = _TOKEN.sub("", _TURN_ENDS.split("".join(later))[0])
    return bool(later) and not rest.strip() and not _OPENS.search(first)


def strip(raw: str) -> tuple[str, bool]:
    """The reader's text, and whether the model's turn ended inside it."""
    # A stuck model can send thousands of spaces, which every later pattern would crawl over.
    raw = re.sub(r"\s{20,}", lambda gap: "\n\n" if "\n" in gap[0] else " ", raw)
    text = _COMMENT.sub("", _OWN_TURN.sub("", _without_reasoning(raw)))
    turn, *later = _TURN_ENDS.split(text)
    while later and not _TOKEN.sub("", turn).strip():
        turn, *later = later
    return _TOKEN.sub("", turn), bool(later)


def settled(raw: str) -> str:
    """`raw` without an end that may yet become a tag."""
    tail = _UNFINISHED.search(raw, max(0, len(raw) - 240))
    return raw[: tail.start()] if tail else raw


def _without_reasoning(raw: str) -> str:
    # What follows an opening tag is reasoning. So is all before a first closing tag that has none,
    # as some templates put the opening tag in the prompt.
    *closed, last = _CLOSES.split(raw)
    if closed and not _OPENS.search(closed[0]) and not ends_in_a_stray_tag(raw):
        closed = closed[1:]
    return "".join(_OPENS.split(part, maxsplit=1)[0] for part in (*closed, last))
