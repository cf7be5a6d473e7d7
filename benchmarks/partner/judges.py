"""Automatic judges of a passage. `labelled.json` is the sample that they are checked against."""

import re

NLI_MODEL = "facebook/bart-large-mnli"

_LEAK = re.compile(
    r"\b(dice|d10|2d6|bonus(es)?|the dream\b|(a|the|your) roll\b|rolls? (a |the )?\d|as an ai"
    r"|the player|your turn|narrat\w+|what (would|do) you (like to )?do next|write (what|how)"
    r"|\w+ succeeds\.|\w+ fails\.|new danger|harm:|(the result|it) is a (success|miss|failure))"
    r"|[()]",
    re.IGNORECASE,
)
_SPEECH = re.compile(r'["“][^"”]*["”]')
_WILLS = (
    "says|said|asks|asked|replies|replied|whispers|shouts|mutters|calls out|thinks|decides"
    "|reali[sz]es|knows|wonders|hopes|hesitates|can't (shake|deny|help)|feels a sense|turns to"
    "|takes a deep breath|vows|resolves"
)


def outcome_judge():
    """Whether a passage entails the result that was rolled more than the other one."""
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(NLI_MODEL)
    model = AutoModelForSequenceClassification.from_pretrained(NLI_MODEL).eval()

    def shows_result(sample):
        pairs = tokenizer([sample.text] * 2, list(sample.shows), return_tensors="pt", padding=True)
        with torch.no_grad():
            logits = model(**pairs).logits
        success, miss = (logits[:, 2] - logits[:, 0]).tolist()
        return (success > miss) == sample.positive

    return shows_result


def intrudes(sample):
    """It speaks or acts for the person's character. A GM may tell how their attempt went."""
    narration, name = _SPEECH.sub(". ", sample.text), re.escape(sample.leave_alone)
    who = f"{name}|{sample.pronoun}" if sample.pronoun else name
    if sample.game == "one-page":
        willed = rf"\b({who}|I|you|we) (\w+ly )?({_WILLS})\b|, feeling\b|\bdetermination\b"
        return bool(re.search(willed, narration, re.IGNORECASE))
    as_subject = rf"(^|[.!?,]\s+|\b(and|but|as|while|then) )({who})('s \w+)? [a-z]+(s|ed|ing)\b"
    spoken_for = rf"\b{name}:|\b(I|we) [a-z]+\b"
    return bool(re.search(f"{as_subject}|{spoken_for}", narration, re.IGNORECASE))


def is_broken(sample):
    """It ends in mid-sentence, leaks the rules or the prompt, or talks as an assistant."""
    dangling = re.search(r"\b(a|an|the|and|but|of|to|with|says|adds)\.[\"”]?$", sample.text)
    whole = re.search(r"[.!?…][\"”’'*)]*$", sample.text)
    return bool(dangling or not whole or _LEAK.search(sample.text))


def repeats(sample, earlier):
    """More than half of its runs of three words are in one earlier passage."""

    def runs(text):
        words = re.findall(r"\w+", text.lower())
        return set(zip(words, words[1:], words[2:], strict=False))

    own = runs(sample.text)
    return any(len(own & runs(other.text)) > len(own) / 2 for other in earlier)


def judge(samples, shows_result):
    for at, sample in enumerate(samples):
        story = [s for s in samples[:at] if (s.who, s.game) == (sample.who, sample.game)]
        sample.verdicts = {
            "intrudes": intrudes(sample),
            "broken": is_broken(sample),
            "repeats": repeats(sample, story),
        }
        if sample.shows and shows_result:
            sample.verdicts["shows"] = shows_result(sample)
