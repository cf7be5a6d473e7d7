"""A model that Duet downloads and runs by itself, behind the same client as any other."""

import contextlib
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from threading import Event, Lock, RLock
from typing import TYPE_CHECKING

from duet.core.errors import Cancelled, UsageError
from duet.llm import dialect, waiting
from duet.llm.builtin import caches, catalogue, checks, runtime
from duet.llm.builtin.catalogue import DEFAULT_CONTEXT, Entry, Tuning
from duet.llm.builtin.checks import Check
from duet.llm.builtin.embedder import BuiltinEmbedder
from duet.llm.builtin.runtime import Runtime
from duet.llm.endpoint import Endpoint
from duet.llm.providers import PROVIDERS, Provider
from duet.llm.server import ServerModel
from duet.llm.types import Embedder, ModelError, Request, Usage, Watcher

if TYPE_CHECKING:
    from duet.llm.transport import Transport

# Against a small model's habit of repeating itself. Sent for prose only, and mild: pressed
# harder, it misspells a phrase rather than leave it out.
PROSE_SAMPLING = {
    "min_p": 0.1,
    "repeat_penalty": 1.05,
    "repeat_last_n": 128,
    "dry_multiplier": 0.6,
    "dry_allowed_length": 8,
    "dry_penalty_last_n": 1024,
}
_FAVOUR = 3.0
"""Added to the logit of a favoured word. At 5, the model says the word over and over."""

_RUNTIME = Provider(
    "The built-in model",
    "",
    "",
    # Progress reports also let the server notice at once that a call was cancelled.
    extras={"chat_template_kwargs": {"enable_thinking": False}, "return_progress": True},
    samplers=PROVIDERS["llamacpp"].samplers,
    start_hint="It may have run out of memory. Close other programs, and try again.",
)


class _NotLoaded(Exception):
    pass


class BuiltinModel(ServerModel):
    """`exact_name`, `abilities` and `description` change if the first choice cannot be had."""

    examine: "Callable[[BuiltinModel, Watcher, Event], Check] | None" = None
    """Checks a file on its first use. It is given from above, where a child's judge is known."""

    def __init__(
        self,
        spec: str,
        context: int | None = None,
        *,
        debug: bool = False,
        samplers: Mapping[str, float] | None = None,
    ) -> None:
        runtime.require()
        self._runtime = Runtime()
        endpoint = Endpoint(_RUNTIME, "http://127.0.0.1", "local", self._runtime.key, free=True)
        super().__init__(spec, endpoint, context=context, debug=debug, samplers=samplers)
        self._tuning = Tuning()
        self.check: Check | None = None
        self._checking, self._is_checking = RLock(), False
        self._slots = defaultdict[int, Lock](Lock)
        self._caches_to_restore: dict[int, str] = {}
        self._slots_used: set[int] = set()
        self._split = lru_cache(maxsize=4096)(self._ask_for_tokens)
        self._embedder: BuiltinEmbedder | None = None
        self._embedder_tried = False
        self._entry: Entry | None = None
        self._candidates: tuple[Entry, ...] = ()
        if spec.lower().endswith(".gguf"):
            self._path = Path(spec).expanduser().absolute()
            if not self._path.is_file():
                raise UsageError(f"There is no file {self._path}. Check the path.")
            self.name = str(self._path)
            self._be_called(self._path.stem)
        else:
            self._candidates = catalogue.candidates(spec)
            self._become(self._candidates[0])

    @property
    def exact_name(self) -> str:
        return self._entry.name if self._entry else self.name

    @property
    def gpu(self) -> str:
        """The one that it is loaded on, if any."""
        return self._runtime.gpu

    def context(self) -> int:
        return min(self._loaded_context(), self._ceiling or self._loaded_context())

    def context_is_known(self) -> bool:
        return True

    def settle(self) -> Entry | None:
        """From now on, no other model takes its place if it cannot be had."""
        self._candidates = self._candidates[:1]
        return self._entry

    def keep(self, check: Check) -> None:
        self._take(check)
        checks.keep(self._path, check)

    def download_notice(self) -> str | None:
        from duet.llm.builtin import download

        return download.notice(self._candidates) if self._entry else None

    def prepare(self, watcher: Watcher, cancel: Event) -> None:
        self._download(watcher, cancel)
        self._add_embedder(watcher, cancel)
        super().prepare(watcher, cancel)
        if self.examine and not self.check:
            waiting.acquire(self._checking, cancel)
            try:
                self._check_once(watcher, cancel)
            finally:
                self._checking.release()

    def embedder(self) -> Embedder | None:
        return self._embedder if self._embedder and self._embedder.is_usable else None

    def complete(
        self, request: Request, watcher: Watcher, cancel: Event, spend: Callable[[Usage], None]
    ) -> str:
        self.prepare(watcher, cancel)
        with self._holding(self._slot_for(request), cancel):
            return super().complete(request, watcher, cancel, spend)

    def warm(self, request: Request, cancel: Event) -> None:
        if not self._needs_download() and not cancel.is_set():
            with contextlib.suppress(Cancelled, ModelError):
                self.connect(waiting.Unwatched(), cancel)
                with self._holding(self._slot_for(request), cancel):
                    super().warm(request, cancel)

    def save_cache(self, key: str, finished: bool = False) -> None:
        largest = self.context() * (self._entry or catalogue.MODEST).cache_per_token
        # A slot that has not been used holds less than its saved cache does.
        slots = self._slots_used - {0} if finished else self._slots_used
        for slot in sorted(slots) if self._runtime.address else ():
            if self._slots[slot].acquire(timeout=2):
                try:
                    with contextlib.suppress(OSError):
                        target = caches.file_for(key, slot, self._path)
                        caches.save(target, largest, partial(self._tell_slot, slot, "save"))
                finally:
                    self._slots[slot].release()

    def restore_cache(self, key: str) -> None:
        self._caches_to_restore = dict.fromkeys(range(self._tuning.slots), key)
        self._slots_used.clear()

    def close(self) -> None:
        self._runtime.close()
        if self._embedder:
            self._embedder.close()
        super().close()

    def connect(self, watcher: Watcher, cancel: Event) -> "Transport":
        if self._runtime.is_closed:
            raise Cancelled
        url = self._runtime.address or self._load(watcher, cancel)
        self.endpoint = replace(self.endpoint, url=f"{url}/v1")
        return super().connect(watcher, cancel)

    def body(self, request: Request, lessons: Set[str]) -> dialect.Body:
        extras: dialect.Body = {"id_slot": self._slot_for(request)}
        if not self.abilities.long_instructions and request.speaker:
            extras |= PROSE_SAMPLING
        if self.abilities.word_bias and (request.avoid or request.favour):
            bias = dict.fromkeys(self._starts(request.favour), _FAVOUR)
            bias |= dict.fromkeys(self._starts(request.avoid), False)
            extras["logit_bias"] = [[f" {start}", weight] for start, weight in bias.items()]
        if request.lean and self.abilities.word_bias:
            extras["logit_bias"] = request.lean
        if self.abilities.grammar and request.grammar:
            extras["grammar"] = request.grammar
            request = replace(request, schema=None)
        return extras | super().body(request, lessons)

    def _download(self, watcher: Watcher, cancel: Event) -> None:
        from duet.llm.builtin import download

        if self._runtime.is_closed:
            raise Cancelled
        if self._needs_download():
            size = self._given_context
            self._become(download.first_available(self._candidates, size, watcher, cancel))
            self._candidates = catalogue.candidates(self.exact_name)

    def _check_once(self, watcher: Watcher, cancel: Event) -> None:
        """The check's own calls come through here too."""
        if self.examine and not (self.check or self._is_checking):
            self._is_checking = True
            try:
                self.keep(self.examine(self, watcher, cancel))
            finally:
                self._is_checking = False

    def _take(self, check: Check | None) -> None:
        self.check = check
        if check and not check.judges:
            self.abilities = replace(self.abilities, judges=False)

    def _add_embedder(self, watcher: Watcher, cancel: Event) -> None:
        from duet.llm.builtin import download

        wanted = self._entry and self._entry.embedder
        if not wanted or not self._embedder or self._embedder_tried:
            return
        if download.is_due(wanted):
            download.add_embedder(wanted, watcher, cancel)
        self._embedder_tried = True
        if self._embedder.is_usable:
            self._embedder.start()

    def _load(self, watcher: Watcher, cancel: Event) -> str:
        from duet.llm.builtin import download

        self._download(watcher, cancel)
        size = self._loaded_context()
        starting = self._entry and not self._runtime.is_started
        if starting and self._entry and (lack := download.lack_of_memory(self._entry, size)):
            raise ModelError(lack)
        watcher.status("Loading the model…")
        try:
            self._runtime.start(self._path, size, self._tuning)
            import duet.llm.transport  # noqa: F401  # Slow, so done while the model loads.

            return self._runtime.load(self._path, size, self._tuning, cancel)
        finally:
            watcher.status("")

    def _slot_for(self, request: Request) -> int:
        return min(request.slot, self._tuning.slots - 1)

    @contextlib.contextmanager
    def _holding(self, slot: int, cancel: Event) -> Iterator[None]:
        waiting.acquire(self._slots[slot], cancel)
        try:
            if key := self._caches_to_restore.pop(slot, None):
                with contextlib.suppress(OSError):
                    if (saved := caches.file_for(key, slot, self._path)).exists():
                        self._tell_slot(slot, "restore", saved.name)
            self._slots_used.add(slot)
            yield
        finally:
            self._slots[slot].release()

    def _tell_slot(self, slot: int, action: str, file: str) -> object:
        transport = self._transport
        return transport and transport.page(
            f"/slots/{slot}?action={action}", {"filename": file}, 30
        )

    def _starts(self, words: Iterable[str]) -> list[str]:
        """The tokens that begin these words, but for those that begin too many others."""
        try:
            starts = {word: self._split(f" {word}")[0][1:] for word in words if word}
        except _NotLoaded:
            return []
        plain = {word: start for word, start in starts.items() if start.isascii()}
        return [start for word, start in plain.items() if start == word or len(start) >= 4]

    def _tokens(self, text: str) -> int:
        try:
            return len(self._split(text))
        except _NotLoaded:
            return super()._tokens(text)

    def _ask_for_tokens(self, text: str) -> list[str]:
        """A token that is part of a letter comes back empty. Raising keeps failures uncached."""
        transport = self._transport if self._runtime.address else None
        asked = {"content": text.encode("utf-8", "replace").decode(), "with_pieces": True}
        if not transport or not (page := transport.page("/tokenize", asked)):
            raise _NotLoaded
        pieces = (token["piece"] for token in page["tokens"])
        return [sys.intern(piece) if isinstance(piece, str) else "" for piece in pieces]

    def _become(self, entry: Entry) -> None:
        self._entry, self._path, self._tuning = entry, entry.path, entry.tuning
        self.abilities = entry.abilities
        self._be_called(entry.title)
        if entry.embedder and not self._embedder:
            self._embedder = BuiltinEmbedder(entry.embedder)

    def _be_called(self, title: str) -> None:
        self.title, self.description = title, f"{title}, on this computer"
        self._take(checks.kept(self._path))

    def _needs_download(self) -> bool:
        return self._entry is not None and not self._entry.is_downloaded

    def _loaded_context(self) -> int:
        given = self._given_context
        return self._entry.context_for(given) if self._entry else given or DEFAULT_CONTEXT
