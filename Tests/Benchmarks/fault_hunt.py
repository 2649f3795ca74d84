"""How long the fuzzer takes to find each fault of the reference server, from an empty corpus.

usage: fault_hunt.py ATTESTCHECK [SECONDS [GLOB]]
"""

import fnmatch
import json
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

# These show only after a wait or a restart, which the fuzzer does not do.
NEED_TIME = {"T1", "T2", "L5", "D4"}
NEED_TIME_BY_NAME = re.compile(r"expires|stalled-peer")
# These need a wire on which each request answers a challenge, or names its app.
OTHER_WIRE = {
    "request-challenge-unchecked",
    "caller-names-app",
    "caller-names-environment",
    "caller-names-assertions-app",
}
OPTIONAL_RULES = {"allowedCategories": [4, 2], "allowedBundleVersions": ["1", "42"], "verifiesReceipts": True}
POLICIES = {
    "oneKeyPerDevice": True,
    "maxCounterAdvance": 1000,
    "refusesMacs": True,
    "bothEnvironments": True,
    "otherBundleIDs": ["com.example.clip"],
    "appIDPrefix": "LEGACY1234",
}
# These show only on the routes of the session profile, as do all of the K rules.
OWN_ROUTES = re.compile(r"^(redeem|ticket|score|feedback|route-mac)-")
LEAKED = "shipped-in-every-build"


def hunt(binary: str, fault: str, rule: str, seconds: str) -> dict[str, Any] | None:
    """Return the first failure, with `minimal` set if shrinking ran until no step could be dropped."""
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "config.json")
        declared: dict[str, Any] = OPTIONAL_RULES if rule in ("A14", "A15") else {}
        if fault.startswith("declared-"):
            declared = {"policies": POLICIES}
        config.write_text(json.dumps({"timeoutSeconds": 1, **declared}))
        command = [binary, "fuzz", "--start", f"{shlex.quote(binary)} serve --fault {fault}", "--config", str(config)]
        if rule.startswith("K") or OWN_ROUTES.search(fault):
            profile = Path(folder, "profile.json5")
            profile.write_bytes(subprocess.check_output([binary, "list", "--session-profile"]))
            command += ["--profile", str(profile)]
        command += ["--leaked-bearer", LEAKED, "--leaked-key", LEAKED, "--strict", "--fail-fast", "--seed", "1"]
        command += ["--time", seconds, "--out", folder, "--report", "json:-"]
        report = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
        if not report["failures"]:
            return None
        failure: dict[str, Any] = report["failures"][0]
        failure["minimal"] = failure["reproduced"] and not any("cut short" in note for note in report["notes"])
        return failure


def main() -> int:
    binary = str(Path(sys.argv[1]).resolve())
    seconds = sys.argv[2] if len(sys.argv) > 2 else "30"
    pattern = sys.argv[3] if len(sys.argv) > 3 else "*"
    listing = subprocess.run([binary, "list", "--faults"], capture_output=True, text=True, check=True).stdout
    times: list[float] = []
    missed: list[str] = []
    unshrunk = 0
    for line in listing.splitlines():
        fault, rule = line.split()[:2]
        if rule in NEED_TIME or NEED_TIME_BY_NAME.search(fault) or fault in OTHER_WIRE:
            continue
        if not fnmatch.fnmatch(fault, pattern):
            continue
        name = fault + (" (fuzz-only)" if line.endswith("(fuzz-only)") else "")
        failure = hunt(binary, fault, rule, seconds)
        if failure is None:
            missed.append(name)
            print(f"{rule:4} {name:46} not found", flush=True)
            continue
        times.append(failure["foundAfterSeconds"])
        unshrunk += not failure["minimal"]
        steps = f"{failure['steps']:3} steps" + ("" if failure["minimal"] else ", not shrunk")
        print(f"{rule:4} {name:46} {times[-1]:5.1f} s  {steps}  {failure['signature']}", flush=True)
    total = len(times) + len(missed)
    print(f"\nFound {len(times)} of {total} within {seconds} s; median {statistics.median(times or [0]):.1f} s.")
    print(f"Not shrunk to the end: {unshrunk}. Not found: {', '.join(missed) or 'none'}.")
    return 0 if len(times) >= 0.9 * total and not any("fuzz-only" in name for name in missed) else 1


if __name__ == "__main__":
    sys.exit(main())
