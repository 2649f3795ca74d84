"""Runs the attestcheck binary for the tests and benchmarks."""

import json
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from behind_nginx import free_port, wait_for

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
BINARY = os.environ.get("ATTESTCHECK_BINARY", str(ROOT / ".build/release/attestcheck"))
SERVE = f"{shlex.quote(BINARY)} serve"
EXAMPLES = ROOT / "docs/examples"
NOTES_SERVER = shlex.join([sys.executable, str(EXAMPLES / "notes_server.py")])
# The one that the example expects.
APP_ID = "ABCDE12345.com.example.app"
# Runs a command where there is no network but loopback.
ISOLATED = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
CAN_ISOLATE = (
    subprocess.run(shlex.join([*ISOLATED, "true"]), shell=True, capture_output=True, check=False).returncode == 0
)


def python(script: str, *arguments: object) -> str:
    return shlex.join([sys.executable, str(HERE / script), *map(str, arguments)])


def call(*arguments: object, stdin: bytes = b"", **environment: str) -> subprocess.CompletedProcess[bytes]:
    command = [BINARY, *map(str, arguments)]
    return subprocess.run(
        command, input=stdin, capture_output=True, env={**os.environ, **environment}, check=False, timeout=600
    )


def shell(command: str, folder: Path | str = ".", **environment: str) -> str:
    """Run a command that must succeed, and return its output."""
    variables = {**os.environ, **environment}
    result = subprocess.run(command, shell=True, cwd=folder, env=variables, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout[-3000:] + result.stderr[-3000:]
    return result.stdout


def download(pattern: str) -> Path:
    """Return the one file of `make dist` that matches."""
    (file,) = (ROOT / "dist").glob(pattern)
    return file


@dataclass
class Report:
    code: int
    json: dict[str, Any]

    def having(self, *statuses: str) -> set[str]:
        return {check["id"] for check in self.json["checks"] if check["status"] in statuses}

    @property
    def wrong(self) -> set[str]:
        return self.having("fail", "crash", "inconclusive")

    @property
    def findings(self) -> list[str]:
        return [finding["status"] for finding in self.json["findings"]]

    @property
    def notes(self) -> str:
        return "\n".join(self.json["notes"])


def report(command: str, *arguments: object, **environment: str) -> Report:
    result = call(command, "--report", "json:-", *arguments, stdin=b"", **environment)
    if not result.stdout:
        raise RuntimeError(result.stderr.decode())
    return Report(result.returncode, json.loads(result.stdout))


@contextmanager
def running(command: str, **environment: str) -> Iterator[tuple[int, subprocess.Popen[bytes]]]:
    """Run a server by itself, with the settings that `init` wrote in the current folder."""
    if not Path(".attestcheck").exists():
        call("init")
    pairs = re.findall(r'^(\w+)="?(.*?)"?$', Path(".attestcheck/server.env").read_text(), re.MULTILINE)
    settings = {**os.environ, **dict(pairs), "PORT": str(free_port()), **environment}
    server = subprocess.Popen(shlex.split(command), env=settings, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        wait_for(int(settings["PORT"]))
        yield int(settings["PORT"]), server
    finally:
        server.kill()
        server.wait()


@contextmanager
def simulator(*options: str) -> Iterator[str]:
    """Run the service for simulators, with the keys in the current folder, and give its URL."""
    call("init", "--app-id", APP_ID)
    with subprocess.Popen([BINARY, "simulator", "--port", "0", *options], stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            yield re.findall(r"http://[\d.:]+", process.stdout.readline())[0]
        finally:
            process.terminate()
