"""A server in each runtime, with Apple's root fixed in it, under `--intercept`, `--copy` and `--port`."""

import json
import os
import re
import shlex
import shutil
import signal
import ssl
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import pytest
from isolating import CHAIN, NEEDS_ISOLATION, RELAY, ROOT, isolated
from tool import BINARY, HERE, SERVE, Report, call, shell

pytestmark = NEEDS_ISOLATION

ROOT_BASE64 = re.sub(r"-----[A-Z ]+-----|\s", "", ROOT)
TOOLS = Path(sys.executable).parent
BUN = shutil.which("bun", path=f"{os.environ['PATH']}:{TOOLS.parent}/bun/bin")
DENO = f"DENO_NO_UPDATE_CHECK=1 {shlex.quote(str(TOOLS / 'deno'))} run --no-config"
SCRIPT_RUNTIMES = [
    pytest.param("node", "Node", id="node"),
    pytest.param(f"{DENO} -A", "Deno", id="deno"),
    pytest.param(
        f"{BUN} --no-install", "Bun", id="bun", marks=pytest.mark.skipif(not BUN, reason="Bun is not installed")
    ),
]
APP = Path("app")


@pytest.fixture(autouse=True)
def with_app(in_empty_folder: None) -> None:
    shutil.copytree(HERE / "servers/rooted", APP, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(HERE / "servers/apple_bound.cjs", APP)
    joined = " +\n  ".join(map(json.dumps, ROOT.splitlines(keepends=True)))
    (APP / "root.mjs").write_text(f"export const ROOT = {joined};\n")
    (APP / "root.cjs").write_text(f"module.exports = `{ROOT}`;")
    (APP / "root.pem").write_text(ROOT)
    (APP / "root.go").write_text(f"package main\n\nconst rootPEM = `{ROOT}`\n")


def contents(folder: Path) -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def enrolling(start: str, *options: object, **environment: str) -> Report:
    """The run must pass, and leave the server's folder with nothing new but a store that holds Apple's own root."""
    before = contents(APP)
    run = isolated("run", start, *CHAIN, *options, **environment)
    assert (run.code, len(run.having("pass"))) == (0, 2), run.notes
    changes = {path: content for path, content in contents(APP).items() if before.get(path) != content}
    assert changes in ({}, {APP / "stored-root": ROOT_BASE64.encode()})
    return run


def delivers(start: str, *options: object) -> bool:
    run = isolated("run", start, *RELAY, "--only", "E2", *options)
    return (run.code, run.wrong) == (0, set()) and bool(run.having("pass"))


@pytest.mark.parametrize(("runtime", "name"), SCRIPT_RUNTIMES)
def test_intercept_reaches_webcrypto_and_fetch(runtime: str, name: str) -> None:
    start = f"cd app && {runtime} host.mjs"
    assert f"by the test root, in {name}" in enrolling(start, "--intercept").notes
    assert (APP / "stored-root").read_text() == ROOT_BASE64
    assert delivers(start, "--intercept")


@pytest.mark.parametrize(("runtime", "name"), SCRIPT_RUNTIMES)
def test_intercept_reaches_node_crypto_and_http2(runtime: str, name: str) -> None:
    start = f"cd app && {runtime} apple_bound.cjs"
    assert f"by the test root, in {name}" in enrolling(start, "--intercept").notes
    assert delivers(start, "--intercept")


def test_intercept_needs_no_permission_of_denos() -> None:
    run = enrolling(f"cd app && {DENO} --allow-net --allow-env host.mjs", "--intercept")
    assert "replaced nothing" not in run.notes


def test_a_preload_that_ends_the_server_or_does_not_run_is_named() -> None:
    flag = "--permission" if "--permission " in shell("node --help") else "--experimental-permission"
    ended = isolated("run", f"cd app && node {flag} --allow-fs-read=$PWD/ host.mjs", *CHAIN, "--intercept")
    assert (ended.code, "The preload of --intercept seems to have ended it" in ended.notes) == (3, True)
    escaped = isolated("run", "cd app && NODE_OPTIONS= node host.mjs", *CHAIN, "--intercept")
    assert (escaped.code, "The preload did not run" in escaped.notes, "--copy" in escaped.notes) == (3, True, True)


@pytest.mark.parametrize("way", ["issuer", "key", "policy", "pyopenssl", "pyopenssl-file", "pyattest"])
def test_intercept_reaches_each_python_verifier(way: str) -> None:
    run = enrolling(f"cd app && {shlex.quote(sys.executable)} rooted.py {way}", "--intercept")
    assert "by the test root, in Python" in run.notes
    assert (APP / "stored-root").read_text() == ROOT_BASE64


def test_a_copy_serves_a_worker_at_a_fixed_port() -> None:
    options = ("--copy", APP, "--port", 3000)
    run = enrolling("node host.mjs 3000", *options)
    assert not (APP / "stored-root").exists()
    assert all(name in run.notes for name in ["root.mjs", "worker.mjs", "api.push.apple.com"])
    assert delivers("node host.mjs 3000", *options)


def test_a_copy_serves_a_go_binary() -> None:
    shell('test -z "$(gofmt -l main.go)" && go vet *.go && go build -o server *.go && rm *.go', APP, CGO_ENABLED="0")
    assert re.search(r"App Attest root and .* in server\b", enrolling("./server", "--copy", APP).notes)
    assert delivers("./server", "--copy", APP)


def test_a_copy_serves_a_jar_with_its_root_in_an_inner_one() -> None:
    shell("javac -Xlint:all -Werror Rooted.java", APP)
    with zipfile.ZipFile("trust.jar", "w", zipfile.ZIP_DEFLATED) as inner:
        inner.writestr("apple.der", ssl.PEM_cert_to_DER_cert(ROOT))
    with zipfile.ZipFile(APP / "api.jar", "w", zipfile.ZIP_DEFLATED) as outer:
        outer.write(APP / "Rooted.class", "Rooted.class")
        outer.write("trust.jar", "lib/trust.jar", zipfile.ZIP_STORED)
    run = enrolling(
        'cp api.jar "$KEPT" && java -cp api.jar Rooted', "--copy", APP, KEPT=str(Path("kept.jar").resolve())
    )
    assert "api.jar!/lib/trust.jar!/apple.der" in run.notes
    assert zipfile.ZipFile("kept.jar").getinfo("lib/trust.jar").compress_type == zipfile.ZIP_STORED


def test_nothing_that_is_written_in_a_copy_reaches_the_users_files() -> None:
    outside = Path("outside").resolve()
    (outside / "data").mkdir(parents=True)
    (outside / "notes.txt").write_text("mine")
    links = {"data": "../outside/data", "notes": outside / "notes.txt", "later": "../outside/later"}
    for name, target in (links | {"own": (APP / "root.pem").resolve(), "loop": "."}).items():
        (APP / name).symlink_to(str(target))
    os.link(outside / "notes.txt", APP / "hard")
    before = (contents(outside), (APP / "root.pem").read_text())
    caches = dict.fromkeys(["GOCACHE", "CARGO_TARGET_DIR", "XDG_CACHE_HOME", "DENO_DIR"], str(outside))
    places = ["data/x", "notes", "later", "hard", "loop/own", *(f'"${name}/x"' for name in caches)]
    writes = "".join(f"echo twin >> {place} && " for place in places)
    start = f'grep -q mine notes && mkdir -p "$CARGO_TARGET_DIR" && {writes} grep -q twin root.pem && node host.mjs'
    assert isolated("run", start, *CHAIN, "--copy", APP, **caches).code == 0
    assert (contents(outside), (APP / "root.pem").read_text()) == before


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_the_copy_goes_however_the_run_ends(number: signal.Signals) -> None:
    note = Path("where").resolve()
    start = f"mkdir -p locked/in && chmod 500 locked && pwd > {note}.new && mv {note}.new {note} && exec {SERVE}"
    command = [BINARY, "run", "--start", start, "--copy", "app", "--rate", "5", "--only", "A3"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while not note.exists() and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(number)
    copy, deadline = Path(note.read_text().strip()), time.monotonic() + 20
    while copy.exists() and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not copy.exists()


def test_a_folder_with_no_root_is_the_first_thing_that_the_diagnosis_says() -> None:
    Path("empty").mkdir()
    run = isolated("run", f"cd {APP.resolve()} && node host.mjs", *CHAIN, "--copy", "empty")
    assert (run.code, ". --copy found no App Attest root of Apple's in the folder empty." in run.notes) == (3, True)


def test_a_folder_that_is_missing_or_too_large_is_refused() -> None:
    assert b"needs a folder" in call("run", "--start", "true", "--copy", "nowhere").stderr
    with (APP / "huge").open("wb") as sparse:
        sparse.truncate(5 << 30)
    result = call("run", "--start", "true", "--copy", APP)
    assert (result.returncode, b"4 GiB" in result.stderr) == (2, True)
