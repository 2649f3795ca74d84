"""The nightly job: shards, one merged corpus, and its minimisation."""

import json
import os
import re
import signal
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

import pytest
from tool import BINARY, ROOT, SERVE, call, report, running, shell


def night(*settings: str) -> tuple[int, str]:
    folders = [f"FUZZ_CORPUS={Path.cwd()}/corpus", f"FUZZ_OUT={Path.cwd()}/out"]
    command = ["make", "--old-file=build", "fuzz", f"BINARY={BINARY}", "FUZZ_FLAGS=--cases 60 --seed 1", *folders]
    result = subprocess.run([*command, *settings], cwd=ROOT, capture_output=True, text=True, check=False)
    return result.returncode, result.stdout + result.stderr


def corpus() -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in Path("corpus").iterdir()}


def test_each_night_starts_from_the_last_and_a_red_one_loses_nothing() -> None:
    code, output = night()
    assert code == 0, output
    seeds = len(list((ROOT / "Corpus/seeds").iterdir()))
    merged = int(re.findall(r"The merged corpus has (\d+)", output)[0])
    first = corpus()
    assert merged > seeds and len(first) < merged

    code, output = night("FAULT=counter-unchecked", "FUZZ_FLAGS=--fail-fast --no-shrink --seed 1")
    assert code != 0
    assert f"Starting from {len(first)} scenarios" in output
    assert first.items() <= corpus().items()
    reproducer = next(Path("out").glob("shard-*/*.json"))
    assert call("replay", reproducer, "--start", f"{SERVE} --fault counter-unchecked").returncode == 1


def test_pruning_removes_only_what_it_knows_to_be_spare() -> None:
    call("fuzz", "--start", SERVE, "--cases", 30, "--seed", 1, "--corpus", "corpus")
    Path("corpus/mine.json").write_bytes(next(iter(corpus().values())))
    Path("corpus/0123456789ab.json").write_text(json.dumps({"version": 99, "steps": []}))
    Path("corpus/notes.txt").write_text("mine")
    before = corpus()

    assert call("fuzz", "--start", "exit 1", "--corpus", "corpus", "--prune").returncode == 3
    assert corpus() == before

    Path("rooms.json5").write_text("{ extends: 'protocol', operations: { registerRoom: null, connect: null } }")
    with_rooms = {name for name, content in before.items() if b'"do":"connect"' in content}
    assert call("fuzz", "--start", SERVE, "--profile", "rooms.json5", "--corpus", "corpus", "--prune").returncode == 0
    assert with_rooms and with_rooms <= corpus().keys()

    assert call("fuzz", "--start", SERVE, "--corpus", "corpus", "--prune").returncode == 0
    assert {"mine.json", "0123456789ab.json", "notes.txt"} < corpus().keys() < before.keys()


def test_pruning_keeps_a_scenario_whose_refusal_took_effect() -> None:
    faulty = f"{SERVE} --fault key-stored-before-checks"
    call("fuzz", "--start", SERVE, "--cases", 60, "--jobs", 1, "--seed", 1, "--corpus", "corpus")
    failing = report("replay", "corpus", "--start", faulty).having("fail")
    pruning = call("fuzz", "--start", faulty, "--corpus", "corpus", "--prune")
    assert (pruning.returncode, b"applied-key" in pruning.stdout) == (1, True)
    assert failing and all(Path(name).exists() for name in failing)


def is_running(pid: int) -> bool:
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True, check=False).stdout
    return state.strip()[:1] not in ("", "Z")


def eventually(condition: Callable[[], object]) -> bool:
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.1)
    return bool(condition())


@pytest.mark.parametrize("send", [os.kill, os.killpg])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGHUP, signal.SIGKILL])
def test_the_shards_end_with_the_night(send: Callable[[int, int], None], number: signal.Signals) -> None:
    start = f"echo $$ $PPID > started-$ATTESTCHECK_SHARD; exec {SERVE} --fault counter-unchecked"
    command = [f"{ROOT}/.ci/attestcheck-nightly", "--start", start, "--time", "300", "--no-shrink", "--jobs", "1"]
    environment = {**os.environ, "ATTESTCHECK": BINARY}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True, start_new_session=True) as night:
        has_found = eventually(lambda: all(list(Path(f"fuzz-out/shard-{shard}").glob("*.json")) for shard in "12"))
        send(night.pid, number)
        output, _ = night.communicate(timeout=60)
    assert has_found
    pids = [int(pid) for shard in "12" for pid in Path(f"started-{shard}").read_text().split()]
    assert eventually(lambda: not any(map(is_running, pids)))
    if number != signal.SIGKILL:
        assert (night.returncode, "S4" in output.split("Shard 2 of 2")[1]) == (1, True)


def test_a_running_server_gets_one_shard() -> None:
    with running(SERVE) as (port, _):
        output = shell(f"{ROOT}/.ci/attestcheck-nightly http://127.0.0.1:{port} --cases 3", ATTESTCHECK=BINARY)
    assert "Shard 1 of 1" in output


@pytest.mark.parametrize(
    ("options", "cause"),
    [(["--shards", "0"], "from 1 to 99"), (["--report=json:x"], "--report"), (["--corpus"], "needs a value")],
)
def test_bad_options_are_refused_before_any_work(options: list[str], cause: str) -> None:
    result = subprocess.run([ROOT / ".ci/attestcheck-nightly", *options], capture_output=True, text=True, check=False)
    assert result.returncode == 2 and cause in result.stderr
    assert not list(Path().iterdir())
