"""One model on one server."""

from dataclasses import dataclass, field

from duet.llm.providers import Provider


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
        # A short key is a placeholder such as `x`, and would match ordinary words.
        return text.replace(self.key, "[key]") if self.key and len(self.key) > 5 else text
