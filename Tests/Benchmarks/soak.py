"""Looks for false alarms in many runs against correct servers: soak.py ATTESTCHECK [PEER_SERVER]"""

import os
import shlex
import sys
import tempfile
from pathlib import Path

os.environ["ATTESTCHECK_BINARY"] = str(Path(sys.argv[1]).resolve())
sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "Interop"))
import tool

SEEDS = range(1, 21)


def soak(name: str, command: str) -> int:
    """Run every seed against one server, so that each run meets the state of all before it."""
    wrong = 0
    with tempfile.TemporaryDirectory() as state, tool.running(command, STATE_DIR=state) as (port, _):
        for seed in SEEDS:
            for jobs in (1, 8):
                options = ("--strict", "--leaked-bearer", "none", "--seed", seed, "--jobs", jobs)
                run = tool.report("run", f"http://127.0.0.1:{port}", *options, "--require", "F1,F2,F3,F4")
                wrong += len(run.wrong) + (run.code != 0)
                print(
                    f"{name}, seed {seed}, {jobs} jobs: {len(run.having('pass'))} passed",
                    *sorted(run.wrong),
                    flush=True,
                )
    return wrong


def main() -> int:
    servers = {"reference": tool.SERVE}
    if len(sys.argv) > 2:
        servers["peer"] = f"node {shlex.quote(str(Path(sys.argv[2]).resolve()))}"
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        wrong = sum(soak(name, command) for name, command in servers.items())
        for name, command in servers.items():
            for seed, jobs in ((1, 1), (2, 8)):
                start = ("--start", tool.python("behind_nginx.py", command))
                run = tool.report("run", *start, "--strict", "--seed", seed, "--jobs", jobs)
                wrong += len(run.wrong) + (run.code != 0)
                print(
                    f"{name} behind nginx, {jobs} jobs: {len(run.having('pass'))} passed",
                    *sorted(run.wrong),
                    flush=True,
                )
    print(f"{wrong} false alarms")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
