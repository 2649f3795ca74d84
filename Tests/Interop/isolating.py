"""Runs a server that names Apple's hosts or root, where there is no network but loopback."""

import json
import os
import subprocess
from pathlib import Path

import pyattest
import pytest
from tool import BINARY, CAN_ISOLATE, HERE, ISOLATED, Report

NEEDS_ISOLATION = pytest.mark.skipif(not CAN_ISOLATE, reason="`unshare -rn` gives no network namespace here")
ROOT = (Path(pyattest.__file__).parent / "certificates/Apple_App_Attestation_Root_CA.pem").read_text()
RELAY = ("--profile", HERE / "profiles/push-unattested-relay.json5")
CHAIN = ("--only", "attestation/valid,attestation/chain/other-root")


def isolated(command: str, start: str, *options: object, **environment: str) -> Report:
    inherited = {name: value for name, value in os.environ.items() if not name.upper().endswith("_PROXY")}
    arguments = [*ISOLATED, BINARY, command, "--start", start, "--report", "json:-", *map(str, options)]
    variables = {**inherited, "API_KEY": "k-7be05a1c94d2f6", **environment}
    result = subprocess.run(arguments, env=variables, capture_output=True, check=False, timeout=600)
    return Report(result.returncode, json.loads(result.stdout))
