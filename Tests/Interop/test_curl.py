"""A cause's curl command sends the request that showed it."""

import html
import subprocess
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from tool import report

Seen = list[tuple[str, str, list[tuple[str, str]], bytes]]

PROFILE = """{
  version: 1,
  routes: {
    note: {
      assertion: false, path: "/a/../b", query: { q: "[1-3] {x}" }, body: BODY,
      headers: { "X-Pass": "${credential('k-52d9e07ab1c4')}", "X-Name": "Zoë's $(touch owned)", "X-Empty": "" },
    },
  },
}"""


@pytest.fixture
def open_server() -> Iterator[tuple[str, Seen]]:
    seen: Seen = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            seen.append((self.command, self.path, sorted(self.headers.items()), body))
            self.send_response(200)
            self.send_header("Content-Length", "0")
            self.end_headers()

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", seen
        server.shutdown()


def cause_of(url: str, body: str, check: str) -> dict[str, str]:
    Path("profile.json5").write_text(PROFILE.replace("BODY", body))
    run = report("run", url, "--profile", "profile.json5", "--only", check, "--report", "html:report.html")
    (cause,) = run.json["causes"]
    return dict(cause)


@pytest.mark.parametrize("body", ["""{ text: "it's `id` <b>" }""", '"@/etc/hostname"', r'"-é\u0000%s ##[error]\\n\n"'])
def test_curl_sends_the_same_request(open_server: tuple[str, Seen], body: str) -> None:
    url, seen = open_server
    command = cause_of(url, body, "credential/missing")["curl"]
    played = list(seen)
    subprocess.run(command, shell=True, check=True, capture_output=True, env={"PATH": "/usr/bin:/bin"})
    assert seen[len(played) :][0] in played
    assert command.isascii() and command.isprintable() and "##[" not in command and not Path("owned").exists()
    assert command in html.unescape(Path("report.html").read_text())


def test_the_command_hides_secrets(open_server: tuple[str, Seen]) -> None:
    command = cause_of(open_server[0], '{ password: "correct-horse" }', "credential/changed")["curl"]
    assert "X-Pass: <hidden>" in command and "52d9e07ab" not in command and "horse" not in command
