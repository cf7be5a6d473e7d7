"""Cold waits, writing speed, launch time and memory."""

import contextlib
import secrets
import shutil
import subprocess
import sys
import time
from dataclasses import replace
from itertools import product
from pathlib import Path
from threading import Event

import httpx2
import openai
import pexpect

from benchmarks.partner.chat import FirstWord
from duet.core.errors import Cancelled
from duet.llm.waiting import Unwatched


def cold_wait(model, request):
    """A new first token defeats every prefix cache."""
    system, *rest = request.messages
    system = replace(system, content=f"{secrets.token_hex(2)}\n{system.content}")
    cancel = Event()
    watcher = FirstWord(cancel.set)
    with contextlib.suppress(Cancelled):
        model.complete(replace(request, messages=(system, *rest)), watcher, cancel, lambda u: None)
    return watcher.wait


def writing_speeds(model, requests, pairs):
    """Tokens a second through Duet, then from the same server with no grammar and no Duet."""
    endpoint, tokens, seconds = model.endpoint, [0, 0], [0.0, 0.0]
    client = openai.OpenAI(
        base_url=endpoint.url,
        api_key=endpoint.key or "none",
        http_client=httpx2.Client(trust_env=not model.free, timeout=600),
    )
    for request, seed in product(requests, range(pairs)):
        model.warm(request, Event())
        messages = [{"role": m.role, "content": m.content} for m in request.messages]
        spent, began = [], time.perf_counter()
        model.complete(replace(request, seed=seed), Unwatched(), Event(), spent.append)
        middle = time.perf_counter()
        *_, last = client.chat.completions.create(
            model=endpoint.model,
            messages=messages,
            max_tokens=spent[-1].tokens_out,
            seed=seed,
            stream=True,
            stream_options={"include_usage": True},
        )
        tokens = [tokens[0] + spent[-1].tokens_out, tokens[1] + last.usage.completion_tokens]
        seconds = [seconds[0] + middle - began, seconds[1] + time.perf_counter() - middle]
    return [count / time_ for count, time_ in zip(tokens, seconds, strict=True)]


def launches(model_flags, count):
    """Seconds to Duet's first question on a terminal, and for `llm --help` if it is installed."""
    duet, other = [], []
    for _ in range(count):
        began = time.perf_counter()
        game = pexpect.spawn(sys.executable, ["-m", "duet", "play", *model_flags], encoding="utf-8")
        game.expect("›")
        duet.append(time.perf_counter() - began)
        game.terminate(force=True)
        if llm := shutil.which("llm"):
            time.sleep(0.5)
            began = time.perf_counter()
            subprocess.run([llm, "--help"], capture_output=True, check=True)
            other.append(time.perf_counter() - began)
    return duet, other


def peak_megabytes():
    """This process, and the model's runtime. Linux only."""

    def peak(pid):
        lines = Path(f"/proc/{pid}/status").read_text().splitlines()
        return next(int(line.split()[1]) // 1024 for line in lines if line.startswith("VmHWM"))

    with contextlib.suppress(OSError, StopIteration):
        lists = Path("/proc/self/task").glob("*/children")
        return peak("self"), sum(peak(pid) for path in lists for pid in path.read_text().split())
    return None
