"""What the rest of Duet needs from a model. Cheap to import."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from threading import Event
from typing import TYPE_CHECKING, Any, Literal, Protocol

from duet.core.errors import DuetError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Vectors = NDArray[np.float32]


class ModelError(DuetError):
    """A call failed for good. The message names the cause and the cure, and holds no key."""


class NoAnswer(ModelError):
    """Nothing answers at the server's address, or not in the time allowed."""


class KeyRefused(ModelError):
    """The key is missing or wrong."""


class UnknownModel(ModelError):
    """The server has no model of that name."""


class ContextOverflow(ModelError):
    """The server found the prompt too long. `Model.context` has been lowered to suit."""


class Refusal(ModelError):
    """The model declined to write this."""


class NotInForm(ModelError):
    """The model was asked for JSON more than once, and gave none."""


class OverBudget(ModelError):
    """The call was not made, because it could pass the budget."""


@dataclass(frozen=True, slots=True)
class Message:
    role: Literal["system", "user", "assistant"]
    content: str
    lasting: int = field(default=0, compare=False)
    """Later requests will be the same up to this character, so a cache is worth writing there."""


@dataclass(frozen=True, slots=True)
class Request:
    messages: tuple[Message, ...]
    max_tokens: int
    temperature: float = 0.8
    schema: Mapping[str, Any] | None = field(default=None, hash=False)
    """Asks for JSON. The reply is then the bare object, still to be validated."""
    grammar: str | None = None
    """GBNF. Sent only to a model that takes one, and then in place of the schema."""
    avoid: tuple[str, ...] = ()
    """Words to keep out of the reply, where the model takes a word bias."""
    favour: tuple[str, ...] = ()
    """Words to make likelier, likewise."""
    lean: tuple[tuple[str, float], ...] = ()
    """Tokens, each with what to add to its logit, likewise."""
    slot: int = 0
    """The prompt cache to use, where the server has several."""
    seed: int | None = None
    speaker: str = ""
    """The name whose label is removed from the start of prose."""
    other_speakers: tuple[str, ...] = ()
    """Prose is cut where it starts a labelled line for one of these."""
    language: str = ""
    """That of the prose, as a person named it."""
    as_itself: bool = False
    """The model is to answer in its own voice, and may speak of the writing."""
    must_end: bool = False
    """Prose that meets the limit of tokens is asked for again, since its end matters most."""


@dataclass(frozen=True, slots=True)
class Usage:
    calls: int = 0
    tokens_in: int = 0
    tokens_out: int = 0
    dollars: float | None = 0.0
    """None where a price is not known."""
    tokens_cached: int = 0
    """Those of `tokens_in` that the server's cache served."""

    def __add__(self, other: "Usage") -> "Usage":
        dollars = None
        if self.dollars is not None and other.dollars is not None:
            dollars = self.dollars + other.dollars
        return Usage(
            self.calls + other.calls,
            self.tokens_in + other.tokens_in,
            self.tokens_out + other.tokens_out,
            dollars,
            self.tokens_cached + other.tokens_cached,
        )


class Watcher(Protocol):
    """Sees a call as it happens, on the thread that made it."""

    def words(self, text: str) -> None:
        """More cleaned prose."""

    def withdraw(self) -> None:
        """The words shown so far will not be kept."""

    def status(self, message: str, share: float | None = None) -> None:
        """A passing line, such as a countdown or a download's progress. Empty clears it."""


@dataclass(frozen=True, slots=True)
class Abilities:
    """What a model can do. The defaults are those of a large model on a server."""

    grammar: bool = False
    """It can be held to a GBNF grammar."""
    word_bias: bool = False
    """Words can be barred or made likelier."""
    long_instructions: bool = True
    """It follows several instructions at once. One that cannot is called small."""
    prefers_prepared: bool = False
    """Though it is not small, a prepared reply that truly fits is better than its own."""
    other_languages: bool = True
    """It writes well in languages besides English."""
    reasoning: bool = True
    """It may reason before it answers."""
    parallel_use: bool = True
    """Several conversations can use it at once, without spoiling each other's cache."""
    judges: bool = True
    """It can tell what is fit for a child. One that cannot writes nothing in a story with one."""


SMALL = Abilities(
    grammar=True,
    word_bias=True,
    long_instructions=False,
    other_languages=False,
    reasoning=False,
    parallel_use=False,
)
"""Those of a small built-in model."""


class Embedder(Protocol):
    """Turns texts into vectors, whose dot product says how alike they are in meaning."""

    def embed(self, texts: Sequence[str], cancel: Event) -> "Vectors":
        """A row of length 1 for each text, or ModelError, or Cancelled.

        Safe to call from several threads. A text that is too long is clipped.
        """


class Model(ABC):
    """Safe to share between threads. Making one does no I/O."""

    name: str
    """What `--model` takes to choose it again. Never holds a key."""
    base_url: str | None = None
    """What `--base-url` takes to choose it again. Never holds a key."""
    description: str
    """For the first screen, such as `SmolLM2 1.7B, on this computer`."""
    free: bool = False
    """It runs on this computer, so work done ahead of need costs nothing."""
    abilities = Abilities()

    @property
    def exact_name(self) -> str:
        """A `name` that means this very model on any computer. Settled once it is prepared."""
        return self.name

    @abstractmethod
    def context(self) -> int:
        """Tokens of prompt and reply that fit. May ask the server, once."""

    @abstractmethod
    def count(self, messages: Sequence[Message]) -> int:
        """The prompt's tokens, never too few. Quick. It may fall once the model is loaded."""

    @abstractmethod
    def complete(
        self, request: Request, watcher: Watcher, cancel: Event, spend: Callable[[Usage], None]
    ) -> str:
        """A whole, clean reply, or ModelError, or Cancelled soon after `cancel` is set.

        `spend` hears of every attempt that may have cost something, failed ones too.
        """

    def spend_notice(self) -> str | None:
        """Why money would be spent, if the model was picked only because a key was found."""
        return None

    def download_notice(self) -> str | None:
        """What must be downloaded before the first call, and how large it is."""
        return None

    def prepare(self, watcher: Watcher, cancel: Event) -> None:  # noqa: B027
        """Download and load, if need be. `complete` does this by itself."""

    def embedder(self) -> Embedder | None:
        """The one that comes with this model, if it is here. `prepare` may download it."""
        return None

    def warm(self, request: Request, cancel: Event) -> None:  # noqa: B027
        """Read a prompt into the cache ahead of need. Never downloads, spends or fails."""

    def save_cache(self, key: str, finished: bool = False) -> None:  # noqa: B027
        """Keep the caches. A finished conversation leaves only the shared ones. Never fails."""

    def restore_cache(self, key: str) -> None:  # noqa: B027
        """Use the cache saved under `key`, once the model is loaded. Never waits or fails."""

    def close(self) -> None:  # noqa: B027
        """Stop whatever it started."""
