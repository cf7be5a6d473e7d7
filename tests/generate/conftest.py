import pytest
from typer.testing import CliRunner

from duet.cli.main import app


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def generate(out):
    """Runs `duet generate` with `server`, or with no model."""

    def generate(arguments, server=None):
        model = ["--base-url", server.url, "--model", "fake"] if server else ["--model", "none"]
        command = ["generate", "--out", str(out), *model, *arguments.split()]
        return CliRunner().invoke(app, command, catch_exceptions=False)

    return generate
