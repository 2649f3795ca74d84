"""No command loses a file of the user's."""

import os
import shlex
import subprocess
from pathlib import Path

import pytest
from tool import BINARY, CAN_ISOLATE, SERVE, call, shell

RUN = ("run", "--start", f"{SERVE} --fault room-key-from-query", "--only", "R4")
MINE = '{"version": 1, "mine": true}\n'


def tree() -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("name", "command"),
    [
        *((name, ("init", ".")) for name in ("root.pem", "tls-ca.pem", "server.env", "keys.json", "config.json5")),
        *((name, ("vectors", "--out", ".")) for name in ("README.md", "schema.json", "messages.json")),
        ("package.json", (*RUN, "--report", "json:package.json")),
        ("notes.txt", (*RUN, "--write-baseline", "notes.txt")),
        ("notes.txt", ("fuzz", "--start", SERVE, "--cases", "1", "--report", "text:notes.txt")),
    ],
)
def test_a_file_in_the_way_is_named_before_anything_is_written(name: str, command: tuple[str, ...]) -> None:
    Path(name).write_text(MINE)
    result = call(*command)
    assert (result.returncode, name in result.stderr.decode()) == (2, True)
    assert tree() == {Path(name): MINE.encode()}


def test_serve_keeps_a_ca_of_the_users() -> None:
    call("init")
    Path("ca.pem").write_text(MINE)
    result = call("serve", "--tls", "--port", "0", "--ca-out", "ca.pem")
    assert (result.returncode, b"ca.pem" in result.stderr, Path("ca.pem").read_text()) == (2, True, MINE)


@pytest.mark.parametrize("kind", ["text", "json", "junit", "markdown", "html"])
def test_a_report_replaces_any_other_and_keeps_its_mode_behind_a_link(kind: str) -> None:
    Path("real").touch(0o640)
    Path("link").symlink_to("real")
    fuzz = ("fuzz", "--start", SERVE, "--cases", "1")
    pinning = ("pinning", "--only", "tls/valid", "--report", f"{kind}:link", "--", "true", "{url}")
    for command in ((*fuzz, "--report", f"{kind}:link"), pinning, (*RUN, "--report", f"{kind}:link")):
        assert call(*command).returncode != 2
    assert call(*RUN, "--report", "json:link").returncode == 1
    assert (Path("link").is_symlink(), Path("real").stat().st_mode & 0o777) == (True, 0o640)
    assert '"exitCode": 1' in Path("real").read_text()


def test_an_input_is_not_replaced_though_it_is_empty_or_has_another_name() -> None:
    Path("known").touch()
    os.link("known", "other-name")
    result = call(*RUN, "--baseline", "known", "--report", "json:other-name")
    assert (result.returncode, b"other-name" in result.stderr, Path("known").read_text()) == (2, True, "")
    assert call(*RUN, "--baseline", "known", "--write-baseline", "known").returncode == 0


def test_a_report_for_a_descriptor_keeps_what_its_file_has() -> None:
    Path("log").write_text("earlier\n")
    shell(f"{shlex.join([BINARY, *RUN])} --report markdown:/dev/stderr 2>> log || true")
    assert Path("log").read_text().startswith("earlier\n## attestcheck")


@pytest.mark.skipif(not CAN_ISOLATE, reason="`unshare` gives no namespace here")
def test_a_full_disk_leaves_the_old_report_whole() -> None:
    call(*RUN, "--report", "json:old.json")
    Path("disk").mkdir()
    script = f"""
        mount -t tmpfs -o size=128k none disk && cp old.json disk && ln -s old.json disk/link
        cat /dev/zero > disk/filler
        {shlex.join([BINARY, *RUN])} --report html:disk/link
        cmp old.json disk/old.json && ls -A disk > left
    """
    result = subprocess.run(["unshare", "-rm", "sh", "-c", script], capture_output=True, check=False)
    assert b"cannot write disk/link" in result.stderr
    assert Path("left").read_text().split() == ["filler", "link", "old.json"]


@pytest.mark.parametrize("own", [None, "build"])
def test_git_ignores_the_keys_and_nothing_of_the_users(own: str | None) -> None:
    shell("git init -q; mkdir app; touch app/server.js app/own.pem")
    if own:
        Path("app/.gitignore").write_text(own)
        shell("mkdir app/devices app/build; touch app/devices/list.json app/build/out")
    for _ in range(2):
        call("init", "app")
    assert call("mint", "attestation", "--challenge", "a", "--config", "app").returncode == 0
    seen = shell("git -c core.excludesFile=/dev/null ls-files --others --exclude-standard", "app").split()
    devices = ["devices/.gitignore", "devices/list.json"] if own else []
    assert seen == [".gitignore", "config.json5", *devices, "own.pem", "profile.json5", "server.js"]
    assert Path("app/.gitignore").read_text().count("keys.json") == 1


def test_a_reproducers_name_suits_any_file_system() -> None:
    Path("profile.json5").write_bytes(call("list", "--session-profile").stdout)
    start = f"{SERVE} --fault account-unguarded"
    call("fuzz", "--start", start, "--profile", "profile.json5", "--fail-fast", "--no-shrink", "--seed", 1)
    (name,) = os.listdir("fuzz-out")
    assert name.startswith("K1-route-account-")
