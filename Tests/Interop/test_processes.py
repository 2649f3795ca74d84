"""Started servers, signals, and output that is lost."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
from tool import BINARY, SERVE, call, report

FAULTY = ("--start", SERVE + " --fault room-key-from-query", "--only", "R4")
WATCHED = f"echo $STATE_DIR > folder; echo $$ > new; mv new pid; exec {SERVE}"


def is_alive(pid_file: str) -> bool:
    state = subprocess.run(
        ["ps", "-o", "stat=", "-p", Path(pid_file).read_text().strip()], capture_output=True, check=False
    )
    return state.stdout.strip()[:1] not in (b"", b"Z")


def await_file(name: str, exists: bool = True) -> None:
    for _ in range(1000):
        if Path(name).exists() == exists:
            return
        time.sleep(0.02)
    raise TimeoutError(name)


def slow_run(*options: str) -> subprocess.Popen[bytes]:
    words = [BINARY, "run", "--start", WATCHED, "--rate", "10", "--only", "F4", "--report", "json:r.json", *options]
    process = subprocess.Popen(words, stdout=subprocess.DEVNULL)
    await_file("pid")
    time.sleep(0.5)
    return process


@pytest.mark.parametrize("count", [1, 2, 5])
def test_the_report_survives_repeated_signals_and_has_the_real_exit_code(count: int) -> None:
    process = slow_run()
    for _ in range(count):
        process.send_signal(signal.SIGTERM)
        time.sleep(0.005)
    assert process.wait(30) == 130
    written = json.loads(Path("r.json").read_text())
    assert written["exitCode"] == 130
    assert not {"fail", "crash"} & {check["status"] for check in written["checks"]}
    assert not is_alive("pid")


def test_a_killed_run_leaves_no_server_and_no_keys() -> None:
    process = slow_run("--stop", "cp $APP_ATTEST_ROOT_CERT_FILE stopped")
    process.kill()
    process.wait()
    await_file(Path("folder").read_text().strip(), exists=False)
    assert (is_alive("pid"), Path("stopped").exists()) == (False, True)


def test_a_server_that_left_its_process_group_is_named() -> None:
    try:
        run = report("run", "--start", f"setsid sh -c '{WATCHED}' & wait", "--only", "room/connect/stale")
        assert "still listens" in run.notes
    finally:
        os.kill(int(Path("pid").read_text()), signal.SIGKILL)


def test_a_hang_up_that_was_ignored_stays_ignored() -> None:
    words = ["nohup", BINARY, "fuzz", "--start", WATCHED, "--cases", "8", "--rate", "100", "--report", "json:r.json"]
    process = subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    await_file("pid")
    process.send_signal(signal.SIGHUP)
    assert (process.wait(60), json.loads(Path("r.json").read_text())["cases"]) == (0, 8)


def test_start_command_that_exits_or_never_listens() -> None:
    assert "no such module" in report("run", "--start", "echo no such module; exit 7").notes
    run = report("run", "--start", "echo $$ > pid; echo warming up; exec sleep 60", "--wait", 1)
    assert (run.code, "warming up" in run.notes, is_alive("pid")) == (3, True, False)


@pytest.mark.parametrize("command", [["run", "--slow"], ["fuzz", "--fail-fast"]])
def test_ctrl_c_writes_the_report_and_ends_the_server(command: list[str]) -> None:
    words = [BINARY, *command, "--start", f"sleep 99 & echo $! > pid; {SERVE}", "--report", "json:r.json"]
    process = subprocess.Popen(words, stdout=subprocess.DEVNULL)
    await_file("pid")
    time.sleep(1.5)
    process.send_signal(signal.SIGINT)
    process.wait(30)
    assert json.loads(Path("r.json").read_text())["version"] == 1
    assert not is_alive("pid")


def test_second_ctrl_c_ends_it_at_once_and_still_stops_what_lives_outside() -> None:
    # The first run of the stop command hangs, as a user's reason to press Ctrl-C again.
    stop = "if test -e hung; then cp $APP_ATTEST_ROOT_CERT_FILE stopped; else echo $$ > pid; mv pid hung; sleep 50; fi"
    words = [BINARY, "run", "--start", f"touch started; {SERVE}", "--stop", stop, "--report", "json:r.json"]
    process = subprocess.Popen(words, stdout=subprocess.DEVNULL)
    for name in ("started", "hung"):
        await_file(name)
        process.send_signal(signal.SIGINT)
    assert process.wait(20) == 130
    await_file("stopped")
    assert not is_alive("hung")
    assert json.loads(Path("r.json").read_text())["exitCode"] == 130


def test_closed_output_and_full_disk() -> None:
    reader, writer = os.pipe()
    os.close(reader)
    words = [BINARY, "run", *FAULTY, "--report", "json:r.json"]
    assert subprocess.run(words, stdout=writer, check=False).returncode == 1
    os.close(writer)
    assert subprocess.run(["sh", "-c", '"$@" >&-', "sh", *words], check=False).returncode == 1
    assert json.loads(Path("r.json").read_text())["exitCode"] == 1
    full = call("run", "--start", SERVE, "--only", "R4", "--report", "json:/dev/full", "--report", "json:r.json")
    assert (full.returncode, b"No space left" in full.stderr) == (2, True)
    assert json.loads(Path("r.json").read_text())["exitCode"] == 2


def test_server_that_dies_mid_run() -> None:
    start = ("--start", f"test -e died || (sleep 1; touch died; kill -9 $$) & exec {SERVE}", "--rate", 150)
    run = report("run", *start, "--only", "F4")
    assert (run.code, run.wrong) == (1, {"server/stays-up"})
    Path("died").unlink()
    fuzzed = report("fuzz", *start, "--cases", 25, "--seed", 1)
    assert (fuzzed.code, [failure["got"] for failure in fuzzed.json["failures"]]) == (
        1,
        ["the process exited with 137"],
    )
