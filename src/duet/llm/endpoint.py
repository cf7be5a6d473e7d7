"""One model on one server."""

from dataclasses import dataclass, field

from duet.llm.providers import Provider

_MASK = "[key]"
_TELLING = 12
"""So many letters of a key are no chance likeness."""


@dataclass(frozen=True, slots=True)
class Endpoint:
    provider: Provider
    url: str
    model: str
    key: str | None = field(default=None, repr=False)
    key_owner: str = ""
    """What `duet config key` takes to keep this key, if it can."""
    free: bool = False

    def redact(self, text: str) -> str:
        """`text` without the key, nor the start of it where the text breaks off."""
        if not (key := self._secret):
            return text
        text = text.replace(key, _MASK)
        begun = self._begun(text)
        return text[:-begun] + _MASK if begun >= _TELLING else text

    def redact_so_far(self, text: str) -> str:
        """The same for a reply that is still arriving, less an end that may become the key."""
        text = text.replace(self._secret, _MASK) if self._secret else text
        return text[: len(text) - self._begun(text)]

    @property
    def _secret(self) -> str:
        # A short key is a placeholder such as `x`, and would match ordinary words.
        return self.key if self.key and len(self.key) > 5 else ""

    def _begun(self, text: str) -> int:
        """How many of the key's first letters `text` ends with."""
        key = self._secret
        return next((size for size in range(len(key), 0, -1) if text.endswith(key[:size])), 0)
