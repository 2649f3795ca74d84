"""How real servers listen and answer."""

import os
import shlex
import socket
import subprocess
import time
from pathlib import Path

import pytest
from tool import BINARY, HERE, Report, report, shell

NODE = ["node", str(HERE / "servers/listening.cjs")]
OPTIONS = ("--profile", "profile.json5", "--only", "K1", "--timeout", "2")


@pytest.fixture(autouse=True)
def with_profile(in_empty_folder: None) -> None:
    headers = """{ "X-API-Key": "${credential('k-3f9a1c7e5b2d8046')}", "Accept-Encoding": "gzip, br" }"""
    route = f"""{{ path: "/status", assertion: false, headers: {headers}, capture: {{ state: "${{reply}}" }} }}"""
    Path("profile.json5").write_text(f"{{ routes: {{ status: {route} }} }}")


def run(habit: str, *options: str, **environment: str) -> Report:
    return report("run", "--start", shlex.join([*NODE, habit]), *OPTIONS, *options, **environment)


def has_ipv6() -> bool:
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        return False
    return True


@pytest.mark.parametrize(
    "habit",
    [
        "plain",
        "streams",
        "silent-elsewhere",
        pytest.param("ipv6", marks=pytest.mark.skipif(not has_ipv6(), reason="no ::1")),
    ],
)
def test_a_habit_hides_no_hole_and_raises_no_alarm(habit: str) -> None:
    sound = run(habit)
    assert (sound.code, "credential/missing" in sound.having("pass")) == (0, True)
    holed = run(habit, HOLE="1")
    assert (holed.code, {cause["severity"] for cause in holed.json["causes"]}) == (1, {"bypass"})
    assert "compressed" not in str(holed.json)


def test_a_host_that_speaks_only_http2_is_named() -> None:
    shell(
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem"
        " -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    )
    for result in (run("http2"), run("http2-tls", "--ca", "cert.pem")):
        assert (result.code, "speaks only HTTP/2" in result.notes) == (3, True)


def test_a_server_whose_workers_load_late_is_waited_for() -> None:
    listens_early = (
        "import os, socket, sys, time; listener = socket.create_server(('127.0.0.1', int(os.environ['PORT'])));"
        "time.sleep(6); listener.set_inheritable(True);"
        "os.execvp('node', ['node', '-e', f'process.env = {{ PORT: {{ fd: {listener.fileno()} }} }}; require(process.argv[1])', sys.argv[1]])"
    )
    assert report("run", "--start", shlex.join(["python3", "-c", listens_early, NODE[1]]), *OPTIONS).code == 0


@pytest.mark.skipif(not Path("/proc/net/tcp").exists(), reason="the system does not say who holds a port")
def test_another_process_on_the_port_is_sent_nothing() -> None:
    start = "echo $PORT > port.tmp; mv port.tmp port; sleep 60"
    with subprocess.Popen([BINARY, "run", "--start", start, *OPTIONS], stdout=subprocess.PIPE, text=True) as process:
        while not Path("port").exists():
            time.sleep(0.02)
        with subprocess.Popen(NODE, env={**os.environ, "PORT": Path("port").read_text().strip()}) as stranger:
            output = process.communicate(timeout=60)[0]
            stranger.kill()
    assert (process.returncode, "the start command did not start" in output) == (3, True)
    assert not Path("requests.log").exists()
