"""Helper processes, which end when Duet does, however it ends.

The runtime holds Python's lock while it loads a model, which would freeze typing, and a bad file
can crash it. The hub's client cannot be stopped in mid-download. So each runs in a process of its
own, which reads one line of JSON and answers in lines of JSON.
"""

import contextlib
import json
import os
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable
from typing import Any

News = dict[str, Any]


class Child:
    def __init__(self, module: str, orders: News) -> None:
        self.news: News = {}
        """The latest value of all that it has reported."""
        self.ended = threading.Event()
        self.last_words: deque[str] = deque(maxlen=20)
        # In a group of its own, Ctrl-C does not reach it.
        apart: dict[str, Any] = {"process_group": 0}
        if sys.platform == "win32":
            apart = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", module],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            **apart,
        )
        assert self._process.stdin
        with contextlib.suppress(OSError):
            self._process.stdin.write(json.dumps(orders | {"parent": os.getpid()}).encode() + b"\n")
            self._process.stdin.flush()
        threading.Thread(target=self._listen, daemon=True).start()

    @property
    def exit_code(self) -> int | None:
        return self._process.poll()

    def stop(self) -> None:
        self._process.kill()
        self.ended.wait(5)

    def _listen(self) -> None:
        assert self._process.stdout
        with contextlib.suppress(OSError), self._process:
            for line in self._process.stdout:
                other, marked, report = line.decode("utf-8", "replace").partition(_MARK)
                if marked:
                    self.news = self.news | json.loads(report)
                if other.strip():
                    self.last_words.append(other.strip())
        self.ended.set()


_MARK = "\x1eduet "


def report(**news: object) -> None:
    os.write(1, f"{_MARK}{json.dumps(news)}\n".encode())


def serve(work: Callable[[News], None]) -> None:
    """A helper's `main`."""
    orders = json.loads(sys.stdin.buffer.readline())
    threading.Thread(target=_end_with, args=(orders["parent"],), daemon=True).start()
    try:
        work(orders)
    except Exception as error:
        report(error=str(error) or type(error).__name__, kind=type(error).__name__)
        os._exit(1)
    os._exit(0)


def _end_with(parent: int) -> None:
    if sys.platform == "win32":  # There, a read that waits on the input blocks loading a library.
        import psutil

        with contextlib.suppress(psutil.NoSuchProcess):
            psutil.Process(parent).wait()
    else:
        os.read(0, 1)  # The system closes the input when Duet ends, even by a kill.
    os._exit(0)
