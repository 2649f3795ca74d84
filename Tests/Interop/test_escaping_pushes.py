"""No command publishes until pushes have reached the sink. A server on loopback plays Apple, and counts the rest."""

import re
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from behind_nginx import free_port
from tool import ROOT, SERVE, call, report, running

# The lenient server pushes in HTTP/1.1.
SERVER = f"{SERVE} --lenient"
COMMANDS: dict[str, tuple[object, ...]] = {
    "run": ("--only", "F2,F3,push/*"),
    "fuzz": ("--cases", 40, "--seed", 1),
    "replay": (ROOT / "Corpus/regressions/cannot-return-to-sandbox.json",),
}


class Apple(ThreadingHTTPServer):
    pushes = 0

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.server_port}"


class Counting(BaseHTTPRequestHandler):
    server: Apple

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        self.server.pushes += 1
        self.send_response(200)
        self.end_headers()

    def log_message(self, *_: object) -> None:
        pass


@pytest.fixture
def apple() -> Iterator[Apple]:
    with Apple(("127.0.0.1", 0), Counting) as server:
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("setting", ["APNS_SANDBOX_URL", "APNS_PRODUCTION_URL"])
def test_one_push_escapes_from_a_started_server(apple: Apple, command: str, setting: str) -> None:
    run = report(command, *COMMANDS[command], "--start", f"{setting}={apple.url} {SERVER}", "--timeout", 1)
    assert (run.code, apple.pushes) == (3, 1)
    assert "publishing was stopped" in run.notes


@pytest.mark.parametrize("command", COMMANDS)
def test_one_push_escapes_from_a_server_at_a_url(apple: Apple, command: str) -> None:
    with running(SERVER, APNS_PRODUCTION_URL=apple.url) as (port, _):
        run = report(command, *COMMANDS[command], f"http://127.0.0.1:{port}", "--timeout", 1)
    assert (run.code, apple.pushes) == (3, 1)


def test_with_no_sink_nothing_is_published(apple: Apple) -> None:
    with running(SERVER, APNS_SANDBOX_URL=apple.url, APNS_PRODUCTION_URL=apple.url) as (port, _):
        config = Path(".attestcheck/config.json5")
        config.write_text(re.sub(r"sink: .*", "", config.read_text()))
        options = (f"http://127.0.0.1:{port}", "--only")
        stopped, others = report("run", *options, "F3"), report("run", *options, "A3")
        assert (stopped.code, others.code, apple.pushes) == (3, 0, 0)
        assert "no APNs sink is connected" in stopped.notes
        assert report("run", *options, "F3", "--allow-unseen-pushes").code == 0
        assert apple.pushes > 4


def test_a_failure_outweighs_the_stop_and_no_baseline_hides_the_stop() -> None:
    start = f"APNS_PRODUCTION_URL=http://127.0.0.1:{free_port()} {SERVE} --fault root-unchecked"
    options = ("--start", start, "--timeout", 1, "--only", "A3,F2")
    assert report("run", *options).code == 1
    assert call("run", *options, "--write-baseline", "known.txt").returncode == 1
    assert not Path("known.txt").exists()
