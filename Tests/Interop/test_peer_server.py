"""Against a separate implementation of the protocol, in Node."""

import os
import shlex

import pytest
from tool import ROOT, report, running

PEER = os.environ.get("ATTESTCHECK_PEER_SERVER", "")
NODE = f"node {shlex.quote(PEER)}"
pytestmark = pytest.mark.skipif(not PEER, reason="ATTESTCHECK_PEER_SERVER is not set")


def test_whole_catalogue_passes() -> None:
    run = report("run", "--start", NODE, "--leaked-bearer", "none", "--strict", "--slow")
    assert run.wrong == set()
    assert (run.code, run.findings) == (0, ["holds"] * 4 + ["not-checked"])
    assert {"restart/keys", "enrol/challenge/expired", "push/gone/silences"} <= run.having("pass")


def test_settings_from_init_serve_a_running_server() -> None:
    with running(NODE) as (port, _):
        run = report("run", f"ws://localhost:{port}/", "--leaked-bearer", "none", "--require", "F1,F2,F3,F4")
        replayed = report("replay", ROOT / "Vectors", ROOT / "Corpus", f"http://127.0.0.1:{port}", "--strict")
    assert (run.code, run.wrong) == (0, set())
    assert (replayed.code, replayed.wrong) == (0, set())
    assert len(replayed.having("pass")) > 250


def test_fuzzer_finds_nothing() -> None:
    run = report("fuzz", "--start", NODE, "--cases", 300, "--strict", "--seed", 1)
    assert (run.code, run.json["failures"]) == (0, [])
