"""Fails if the public API of AttestKit breaks that of a commit: public_api.py COMMIT

SwiftPM compares `package` declarations too, which no user can see. So its baseline is made once, those are taken out
of it, and the comparison is run against what is left.
"""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

FOLDER = Path(".build/public-api")


def keep_public(node: dict[str, Any]) -> None:
    for key in ("children", "accessors"):
        if key in node:
            node[key] = [child for child in node[key] if not child.get("isInternal")]
            for child in node[key]:
                keep_public(child)


def main(commit: str) -> int:
    found = subprocess.run(["git", "rev-parse", "--verify", "--quiet", commit], capture_output=True, check=False)
    if found.returncode != 0:
        print(f"Skipped the comparison of the public API: this copy has no git history back to {commit}.")
        return 0
    command = ["swift", "package", "diagnose-api-breaking-changes", commit, "--products", "AttestKit"]
    command += ["--baseline-dir", str(FOLDER.resolve())]
    baselines = FOLDER / found.stdout.decode().strip()
    if not baselines.exists():
        subprocess.run(command, capture_output=True, check=False)
    for file in baselines.glob("*.json"):
        module = json.loads(file.read_text())
        keep_public(module["ABIRoot"])
        file.write_text(json.dumps(module))
    return subprocess.run(command, check=False).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
