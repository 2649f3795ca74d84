"""The shell steps of the GitHub Action, against a release on a loopback server."""

import os
import re
import shutil
import subprocess
import threading
from collections.abc import Callable, Iterator
from functools import partial
from hashlib import sha256
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest
import yaml
from tool import EXAMPLES, ROOT, download

ACTION = ROOT / ".github/actions/attestcheck"
STEPS = {step.get("id"): step for step in yaml.safe_load((ACTION / "action.yml").read_text())["runs"]["steps"]}
RELEASE = Path("site/owner/attestcheck/releases/download/v0.1.0")
Step = Callable[..., subprocess.CompletedProcess[str]]


@pytest.fixture
def step() -> Iterator[Step]:
    """Publish the tarball, and give a function that runs one step as a runner does."""
    RELEASE.mkdir(parents=True)
    tarball = Path(shutil.copy(download("attestcheck-linux-*.tar.gz"), RELEASE))
    (RELEASE / "SHA256SUMS").write_text(f"{sha256(tarball.read_bytes()).hexdigest()}  {tarball.name}\n")
    files = {name: Path(name).resolve() for name in ("GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_STEP_SUMMARY")}
    for file in files.values():
        file.touch()
    Path("runner temp").mkdir()
    site = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory="site"))
    threading.Thread(target=site.serve_forever).start()

    def run(name: str, ref: str = "v0.1.0", **inputs: str) -> subprocess.CompletedProcess[str]:
        assert inputs.keys() <= STEPS[name].get("env", {}).keys()
        source = Path.cwd() / "_actions/owner/attestcheck" / ref
        if not source.exists():
            source.parent.mkdir(parents=True, exist_ok=True)
            source.symlink_to(ROOT)
        environment: dict[str, str | Path] = {
            **os.environ,
            **files,
            **dict.fromkeys(STEPS[name].get("env", {}), ""),
            **inputs,
            "PATH": ":".join([*files["GITHUB_PATH"].read_text().splitlines(), os.environ["PATH"]]),
            "GITHUB_ACTION_PATH": source / ACTION.relative_to(ROOT),
            # As they are inside another composite action.
            "GITHUB_ACTION_REPOSITORY": "owner/outer",
            "GITHUB_ACTION_REF": "v2.0.0",
            "GITHUB_SERVER_URL": f"http://127.0.0.1:{site.server_port}",
            "RUNNER_TEMP": Path("runner temp").resolve(),
        }
        command = ["bash", "-eo", "pipefail", "-c", STEPS[name]["run"]]
        return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)

    yield run
    site.shutdown()


def fetch(step: Step, ref: str = "v0.1.0", version: str = "") -> subprocess.CompletedProcess[str]:
    return step("download", ref, VERSION=version)


def test_the_release_is_the_actions_own_unless_one_is_named(step: Step) -> None:
    assert not re.search(r"github\.action_(ref|repository)", (ACTION / "action.yml").read_text())
    for ref in ("main", "topic/v0.1.0", "0" * 40):
        assert "names no release" in fetch(step, ref).stdout
    assert "The release v9.9.9 has no" in fetch(step, version="v9.9.9").stdout
    assert Path("GITHUB_PATH").read_text() == ""

    assert fetch(step, "0" * 40, version="v0.1.0").returncode == 0
    assert Path(Path("GITHUB_PATH").read_text().strip(), "attestcheck").exists()


def test_the_example_workflow_makes_the_readmes_run_and_a_slow_one_at_night() -> None:
    workflow = yaml.safe_load((EXAMPLES / "attestcheck.yml").read_text())
    command = "attestcheck run --start '{SERVER_START}' {SERVER_OPTIONS}\n".format_map(workflow["env"])
    assert command in re.sub(r"\\\n *", "", (ROOT / "README.md").read_text())

    _, checks, fuzzing = workflow["jobs"]["attestcheck"]["steps"]
    assert "'schedule' && '--slow'" in checks["with"]["options"]
    assert fuzzing["with"]["command"] == "nightly"
    inputs = yaml.safe_load((ACTION / "action.yml").read_text())["inputs"]
    assert {*checks["with"], *fuzzing["with"]} <= inputs.keys()


def test_the_released_binary_runs_with_quoted_options(step: Step) -> None:
    assert fetch(step).returncode == 0
    assert Path("GITHUB_OUTPUT").read_text() == ""
    options = """--only F4\n  --report 'json:my $(touch ran) report.json' --report "junit:it's.xml" """
    result = step("run", COMMAND="run", START="attestcheck serve --fault 'room-key-from-query'", OPTIONS=options)
    assert result.returncode == 1, result.stderr
    assert Path("my $(touch ran) report.json").exists() and Path("it's.xml").exists() and not Path("ran").exists()
    assert "room/connect/secret-in-query" in Path("GITHUB_STEP_SUMMARY").read_text()

    assert "quote" in step("run", COMMAND="run", OPTIONS="--only 'F4").stderr
    assert "give the server's URL" in step("run", COMMAND="run").stderr


def test_a_red_night_leaves_its_corpus_and_reproducers(step: Step) -> None:
    fetch(step)
    start = "attestcheck serve --fault zero-counter-skips-check"
    result = step("run", COMMAND="nightly", START=start, OPTIONS="--fail-fast --no-shrink --seed 1 --time 60")
    assert result.returncode == 1, result.stdout + result.stderr
    assert list(Path("runner temp/attestcheck-corpus").glob("*.json"))
    assert list(Path("fuzz-out").glob("shard-*/*.json"))
    assert "counter" in Path("GITHUB_STEP_SUMMARY").read_text()

    assert "chooses --corpus" in step("run", COMMAND="nightly", START=start, OPTIONS="--corpus=mine").stderr


@pytest.mark.parametrize("sums", ["0" * 64 + "  attestcheck-linux-x86_64.tar.gz\n", "", None])
def test_a_download_that_cannot_be_checked_is_not_used(step: Step, sums: str | None) -> None:
    (RELEASE / "SHA256SUMS").unlink()
    if sums is not None:
        (RELEASE / "SHA256SUMS").write_text(sums)
    result = fetch(step)
    assert result.returncode == 1 and "SHA256SUMS" in result.stderr
    assert Path("GITHUB_PATH").read_text() == Path("GITHUB_OUTPUT").read_text() == ""


def test_without_a_release_it_is_built(step: Step) -> None:
    for ref in ("main", "v9.9.9"):
        assert "built from source" in fetch(step, ref).stdout
    first, second = Path("GITHUB_OUTPUT").read_text().splitlines()
    assert first == second and first.startswith("build=attestcheck-")

    assert step("build").returncode == 0
    assert step("run", COMMAND="run", START="attestcheck serve", OPTIONS="--only F4 --require F4").returncode == 0
