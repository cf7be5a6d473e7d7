"""Systems that the tests do not run on, by what they would report."""

import os
import sys
import tomllib
from pathlib import Path
from threading import Event
from types import SimpleNamespace

import psutil
import pytest
from packaging.requirements import Requirement

from duet.llm.builtin import child, machine, runtime
from duet.llm.builtin.catalogue import Tuning
from duet.llm.types import ModelError


@pytest.mark.parametrize(
    ("system", "processor", "release", "version", "has_a_wheel"),
    [
        ("linux", "x86_64", "6.1.0-21-amd64", "#1 SMP Debian", True),
        ("linux", "aarch64", "6.8.0-generic", "#1 SMP", True),
        ("linux", "armv7l", "6.6.20+rpt-rpi-v7", "#1 SMP", False),
        ("linux", "x86_64", "6.12.1-0-lts", "#1-Alpine SMP", False),
        ("win32", "AMD64", "11", "10.0.26100", True),
        ("win32", "ARM64", "11", "10.0.26100", False),
        ("darwin", "arm64", "22.6.0", "Darwin", True),
        ("darwin", "x86_64", "21.6.0", "Darwin", False),
        ("freebsd14", "amd64", "14.1-RELEASE", "FreeBSD", False),
    ],
)
def test_the_runtime_is_required_only_where_it_has_a_wheel(
    system, processor, release, version, has_a_wheel
):
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))
    required = map(Requirement, project["project"]["dependencies"])
    marker = next(each.marker for each in required if each.name == "xllamacpp")
    names = ("sys_platform", "platform_machine", "platform_release", "platform_version")
    told = dict(zip(names, (system, processor, release, version), strict=True))
    assert marker.evaluate(told) == has_a_wheel


@pytest.mark.parametrize(("cores", "is_quick"), [(4, False), (None, False), (8, True)])
def test_eight_threads_are_not_eight_cores(cores, is_quick, monkeypatch):
    monkeypatch.setattr(machine, "threads", lambda: 8)
    monkeypatch.setattr(psutil, "cpu_count", lambda logical: cores)
    monkeypatch.setattr(machine.platform, "machine", lambda: "x86_64")
    assert machine.is_quick() == is_quick


@pytest.mark.parametrize(
    ("exit_code", "error", "cure"),
    [
        (0xC000001D, "", "too old"),
        (-4, "", "too old"),
        (1, "DLL load failed while importing xllamacpp", r"Visual C\+\+"),
        (1, "libgomp.so.1: cannot open shared object file", "libgomp1"),
        (1, "wrong architecture", "such as Ollama"),
    ],
)
def test_a_runtime_that_will_not_start_names_the_cure(exit_code, error, cure, monkeypatch):
    news = {"error": error, "kind": "ImportError"} if error else {}
    helper = SimpleNamespace(exit_code=exit_code, news=news, last_words=[], ended=Event())
    helper.ended.set()
    monkeypatch.setattr(runtime, "Child", lambda *_: helper)
    with pytest.raises(ModelError, match=cure):
        runtime.Runtime().load(Path("any.gguf"), 1024, Tuning(), Event())


def test_on_windows_a_helper_follows_duet_without_reading_its_input(monkeypatch):
    waited = []
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(
            psutil, "Process", lambda pid: SimpleNamespace(wait=lambda: waited.append(pid))
        )
        patch.setattr(child, "sys", SimpleNamespace(platform="win32"))
        patch.setattr(child, "os", SimpleNamespace(_exit=sys.exit))
        child._end_with(os.getpid())
    assert waited == [os.getpid()]
