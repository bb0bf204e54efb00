import json
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import pytest

from functions.cli import main
from tests.support.origin import article

ROOT = Path(__file__).parents[2]


@dataclass
class Run:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def lines(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture(autouse=True)
def loopback_only(tmp_path, monkeypatch, home):
    """A working folder, and a config under which the command can reach nothing else."""
    config = home / "loopback.toml"
    config.write_text('[network]\nonly_hosts = ["127.0.0.1"]\n[request_defaults]\nrender_mode = "http"\n')
    monkeypatch.setenv("WEB_FETCH_CONFIG", str(config))
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.chdir(tmp_path)
    return config


@pytest.fixture
def cli(capsys):
    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return Run(status, *capsys.readouterr())

    return run


@pytest.fixture
def spawn():
    """The command as a process of its own, with pipes unless a test gives it something else."""
    with ExitStack() as stack:

        def start(*arguments, **streams):
            pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE) | streams
            process = stack.enter_context(
                subprocess.Popen([sys.executable, "-m", "functions.cli", *arguments], **pipes)
            )
            stack.callback(process.kill)
            return process

        yield start


@pytest.fixture
def urls(origin):
    """Two pages with a missing one between them."""
    return [origin.serve("/a", article("Alpha.")), origin.url + "/gone", origin.serve("/docs/b.html", article("Beta."))]


@pytest.fixture
def sample():
    return ROOT / "examples" / "sample-page.html"
