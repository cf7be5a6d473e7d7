"""The servers that Duet knows by name: where each is, its key, and its quirks."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from duet.llm.budget import Price


@dataclass(frozen=True, slots=True)
class Provider:
    title: str
    address: str
    key_variable: str
    hosted: bool = False
    """It needs a key, and charges."""
    address_variable: str = ""
    context: int = 8192
    """Assumed until the server or the user says otherwise."""
    context_pages: tuple[str, ...] = ()
    """Where it tells its context size: a path from the address, or from the root with `/`."""
    limit_field: str = "max_tokens"
    extras: Mapping[str, Any] = field(default_factory=dict)
    """Sent with every request. Most of them turn reasoning off, as a story cannot wait for it."""
    lacks: frozenset[str] = frozenset()
    """Fields that it refuses or ignores."""
    start_hint: str = "Check the address, and that the server is running."


_NO_EFFORT = {"reasoning_effort": "none"}
NO_THINKING = {"chat_template_kwargs": {"enable_thinking": False}}
_ONLINE = "Check your internet connection."

PROVIDERS = {
    "openai": Provider(
        "OpenAI",
        "https://api.openai.com/v1",
        "OPENAI_API_KEY",
        hosted=True,
        address_variable="OPENAI_BASE_URL",
        context=128_000,
        limit_field="max_completion_tokens",
        extras=_NO_EFFORT,
        start_hint=_ONLINE,
    ),
    "openrouter": Provider(
        "OpenRouter",
        "https://openrouter.ai/api/v1",
        "OPENROUTER_API_KEY",
        hosted=True,
        context=32_000,
        context_pages=("models",),
        extras={"reasoning": {"enabled": False}},
        start_hint=_ONLINE,
    ),
    "anthropic": Provider(
        "Anthropic",
        "https://api.anthropic.com/v1",
        "ANTHROPIC_API_KEY",
        hosted=True,
        context=200_000,
        lacks=frozenset({"response_format", "seed"}),
        start_hint=_ONLINE,
    ),
    "gemini": Provider(
        "Gemini",
        "https://generativelanguage.googleapis.com/v1beta/openai",
        "GEMINI_API_KEY",
        hosted=True,
        context=128_000,
        extras=_NO_EFFORT,
        lacks=frozenset({"seed"}),
        start_hint=_ONLINE,
    ),
    "ollama": Provider(
        "Ollama",
        "http://127.0.0.1:11434/v1",
        "OLLAMA_API_KEY",
        address_variable="OLLAMA_HOST",
        context=4096,
        context_pages=("/api/ps",),
        extras=_NO_EFFORT,
        start_hint="Start it with `ollama serve`.",
    ),
    "lmstudio": Provider(
        "LM Studio",
        "http://127.0.0.1:1234/v1",
        "LMSTUDIO_API_KEY",
        context=4096,
        context_pages=("/api/v0/models",),
        start_hint="Start its server with `lms server start`.",
    ),
    "llamacpp": Provider(
        "llama.cpp",
        "http://127.0.0.1:9931/v1",
        "LLAMA_API_KEY",
        context=4096,
        context_pages=("/props",),
        extras=NO_THINKING,
        start_hint="Start `llama-server`. Older builds use port 8080: give that with --base-url.",
    ),
    "vllm": Provider(
        "vLLM",
        "http://127.0.0.1:8000/v1",
        "VLLM_API_KEY",
        context_pages=("models",),
        extras=NO_THINKING,
        start_hint="Start it with `vllm serve`.",
    ),
    "koboldcpp": Provider(
        "KoboldCpp",
        "http://127.0.0.1:5001/v1",
        "KOBOLDCPP_API_KEY",
        context=4096,
        context_pages=("/api/extra/true_max_context_length",),
        start_hint="Start KoboldCpp, with a model loaded.",
    ),
}

ANY_SERVER = Provider(
    "The server",
    "",
    "DUET_API_KEY",
    context_pages=(
        "models",
        "/props",
        "/api/v0/models",
        "/api/extra/true_max_context_length",
        "/api/ps",
    ),
)

DEFAULT_HOSTED_MODEL = "openai/gpt-6-luna"
PRICES = {"gpt-6-luna": Price(0.10, 0.50)}
