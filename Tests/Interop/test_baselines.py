"""What --write-baseline writes passes next time, and hides nothing new."""

import sys
from pathlib import Path

import pytest
from tool import BINARY, SERVE, call, report

# The built-in verifier, but for the answers that its arguments turn round.
ADAPTER = """
import json, subprocess, sys
real = subprocess.Popen([sys.argv[1], "verify", "--lines"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
for line in sys.stdin:
    print(line.strip(), file=real.stdin, flush=True)
    answer = json.loads(real.stdout.readline())
    if answer["id"] in sys.argv[2:]:
        answer["verdict"] = "refuse" if answer["verdict"] == "accept" else "accept"
    print(json.dumps(answer), flush=True)
"""


def run(faults: str, only: str = "S1") -> list[str]:
    start = f"{SERVE} --fault {faults}" if faults else SERVE
    return ["run", "--start", start, "--only", only, "--leaked-bearer", "shipped-in-every-build"]


def harness(*wrong: str) -> list[str]:
    return ["harness", "--only", "A7,A9,A11", "--", sys.executable, "-c", ADAPTER, BINARY, *wrong]


PINNING = ["pinning", "--", "curl", "--silent", "--insecure", "{url}"]
FUZZ = ["fuzz", "--start", f"{SERVE} --fault counter-unchecked", "--cases", "40", "--seed", "1", "--jobs", "1"]
FUZZ += ["--no-races", "--no-shrink", "--fail-fast"]


def code(command: list[str], option: str) -> int:
    return call(command[0], option, "known", *command[1:]).returncode


def test_one_file_serves_every_command() -> None:
    commands = [
        run("legacy-bearer,rp-id-unchecked", "S1,A7"),
        harness("attestation/environment/unknown"),
        PINNING,
        FUZZ,
    ]
    assert [call(*command).returncode for command in commands] == [1] * 4
    assert [code(command, "--write-baseline") for command in commands] == [0] * 4
    assert [code(command, "--baseline") for command in commands] == [0] * 4


def test_an_id_does_not_name_the_checks_below_it() -> None:
    assert code(harness("attestation/environment/unknown"), "--write-baseline") == 0
    assert code(harness("attestation/environment/unknown", "attestation/environment/unknown/2"), "--baseline") == 1


def test_what_a_known_failure_leaves_inconclusive_is_known_until_it_fails() -> None:
    assert code(harness("attestation/ios-27"), "--write-baseline") == 0
    assert "attestation/app/other-on-ios-27 inconclusive" in Path("known").read_text()
    assert code(harness("attestation/ios-27"), "--baseline") == 0
    assert code(harness("attestation/ios-27", "attestation/app/other-on-ios-27"), "--baseline") == 1


def test_a_known_crash_does_not_hide_an_acceptance() -> None:
    assert code(run("wrong-type-unhandled", "input/push/list-for-text"), "--write-baseline") == 0
    assert code(run("list-coerced-to-text", "input/push/list-for-text"), "--baseline") == 1


def test_the_file_only_shrinks_and_keeps_its_comments() -> None:
    Path("known").write_bytes(b"# ours\r\nrequest/bearer/*\r\nrequest/bearer\r\ntls/expired\r\n")
    assert "request/bearer passes now" in report(*run(""), "--baseline", "known").notes
    assert code(run(""), "--write-baseline") == 0
    assert Path("known").read_text().splitlines()[1:] == ["# ours", "tls/expired"]
    Path("known").write_text("room/no-such-check\n")
    assert code(run(""), "--baseline") == 1


@pytest.mark.parametrize("text", ["Buy more coffee.\n", "src/main.c\n", '{"name": "app"}'])
@pytest.mark.parametrize("command", [run(""), FUZZ], ids=["run", "fuzz"])
def test_a_file_that_is_no_baseline_is_not_overwritten(command: list[str], text: str) -> None:
    Path("known").write_text(text)
    assert (code(command, "--write-baseline"), Path("known").read_text()) == (2, text)


def test_a_run_against_the_wrong_server_writes_no_baseline() -> None:
    command = ["run", "--start", f"APP_TEAM_ID=OTHER {SERVE}", "--only", "S1"]
    assert (code(command, "--write-baseline"), Path("known").exists()) == (3, False)
