"""How many requests the fuzzer needs to find each fault of the reference server, from an empty corpus."""

import argparse
import fnmatch
import json
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

# These show only after a wait or a restart, which the fuzzer does not do.
NEED_TIME = {"T1", "T2", "L5", "D4", "A17"}
NEED_TIME_BY_NAME = re.compile(r"expires|stalled-peer")
# These need a wire on which each request answers a challenge, names its app, or has an account. `make proofs` hunts the
# last three.
OTHER_WIRE = {
    "request-challenge-unchecked",
    "caller-names-app",
    "caller-names-environment",
    "caller-names-assertions-app",
    "key-on-two-accounts",
    "socket-survives-logout",
    "author-taken-from-message",
}
OPTIONAL_RULES = {"allowedCategories": [4, 2], "allowedBundleVersions": ["1", "42"], "verifiesReceipts": True}
POLICIES = {
    "oneKeyPerDevice": True,
    "maxCounterAdvance": 1000,
    "refusesMacs": True,
    "tokenFollowsLastInstall": True,
    "bothEnvironments": True,
    "otherBundleIDs": ["com.example.clip"],
    "appIDPrefix": "LEGACY1234",
}
# These show only on the routes of the session profile, as do all of the K rules.
OWN_ROUTES = re.compile(r"^(redeem|ticket|score|feedback|route)-(?!runs)|-note$")
LEAKED = "shipped-in-every-build"
GOAL = 0.98


def hunt(binary: str, fault: str, rule: str, seed: int, budget: int) -> dict[str, Any] | None:
    """Return the first failure, if it came within the budget."""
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
        command += ["--leaked-bearer", LEAKED, "--leaked-key", LEAKED, "--strict", "--fail-fast", "--no-shrink"]
        command += ["--seed", str(seed), "--jobs", "1", "--max-requests", str(budget)]
        command += ["--out", folder, "--report", "json:-"]
        report = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
    # The rules that are about a whole run are judged at its end, and have no steps.
    in_time = (found for found in report["failures"] if found["foundAfterRequests"] <= budget or not found["steps"])
    return next(in_time, None)


def huntable_faults(binary: str, patterns: list[str]) -> list[tuple[str, str]]:
    listing = subprocess.run([binary, "list", "--faults"], capture_output=True, text=True, check=True).stdout
    return [
        (fault, rule)
        for fault, rule, *_ in map(str.split, listing.splitlines())
        if not (rule in NEED_TIME or NEED_TIME_BY_NAME.search(fault) or fault in OTHER_WIRE)
        and any(fnmatch.fnmatch(fault, pattern) for pattern in patterns)
    ]


def hunt_all(binary: str, faults: list[tuple[str, str]], seed: int, budget: int, jobs: int) -> bool:
    """Print a line for each fault, and return whether the goal was met."""
    counts: list[int] = []
    missed: list[str] = []
    with ThreadPoolExecutor(jobs) as pool:
        failures = pool.map(lambda entry: hunt(binary, entry[0], entry[1], seed, budget), faults)
        for (fault, rule), failure in zip(faults, failures, strict=True):
            if failure is None:
                missed.append(fault)
                print(f"{rule:4} {fault:46} not found", flush=True)
            else:
                counts.append(failure["foundAfterRequests"])
                print(f"{rule:4} {fault:46} {counts[-1]:6}  {failure['signature']}", flush=True)
    median = statistics.median(counts or [0])
    print(f"Seed {seed}: found {len(counts)} of {len(faults)} within {budget} requests; median {median:.0f}.")
    print(f"Not found: {', '.join(missed) or 'none'}.\n", flush=True)
    return len(counts) >= GOAL * len(faults)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--faults", nargs="+", default=["*"], metavar="GLOB")
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 2, 3])
    parser.add_argument("--requests", type=int, default=20_000)
    parser.add_argument("--jobs", type=int, default=4)
    options = parser.parse_args()
    binary = str(options.binary.resolve())
    faults = huntable_faults(binary, options.faults)
    results = [hunt_all(binary, faults, seed, options.requests, options.jobs) for seed in options.seeds]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
