"""What `make dist` builds, used as a download is."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from tool import ROOT, SERVE, download, running, shell

RUNTIMES = {"libc.so.6", "libm.so.6", "libstdc++.so.6", "libgcc_s.so.1"}


@pytest.fixture
def bare_root() -> Path:
    """A root with a shell, the C and C++ runtimes, and the unpacked tarball."""
    if subprocess.run(["unshare", "-rm", "true"], capture_output=True, check=False).returncode != 0:
        pytest.skip("a bare root needs `unshare -rm`")
    root = Path("root").resolve()
    for folder in ("proc", "dev", "tmp"):
        (root / folder).mkdir(parents=True)
    shell(f"tar -xzf '{download('attestcheck-linux-*.tar.gz')}'", root)
    libraries = map(Path, re.findall(r"(/\S+) \(0x", shell("ldd root/attestcheck/attestcheck")))
    for file in [Path("/bin/sh"), *(path for path in libraries if path.name in RUNTIMES or "ld-linux" in path.name)]:
        (root / file.parent.relative_to("/")).mkdir(parents=True, exist_ok=True)
        shutil.copy(file, root / file.relative_to("/"))
    return root


def inside(root: Path, command: str) -> subprocess.CompletedProcess[str]:
    enter = 'mount --rbind /proc "$1/proc" && mount --rbind /dev "$1/dev" && exec chroot "$1" /bin/sh -c "$2"'
    words = ["unshare", "-rm", "sh", "-c", enter, "sh", str(root), f"PATH=/attestcheck; {command}"]
    return subprocess.run(
        words, env={"PATH": "/usr/sbin:/usr/bin:/sbin:/bin"}, capture_output=True, text=True, check=False
    )


def test_the_tarball_runs_in_a_bare_root(bare_root: Path) -> None:
    folder = bare_root / "attestcheck"
    assert (folder / "attestcheck").stat().st_size < 30_000_000
    assert [path.name.split(".")[0] for path in folder.glob("lib*")] == ["libcbor"]
    licences = {path.stem for path in folder.glob("licences/*")}
    assert {"openssl", "libcbor", "nghttp2", "sqlite", "libyaml", "swift"} <= licences

    demo = inside(bare_root, "attestcheck demo")
    assert demo.stdout.count("HOLDS") == 4, demo.stderr
    run = inside(bare_root, "attestcheck run --start 'attestcheck serve' --only F2,F4 --require F2,F4")
    assert run.returncode == 0, run.stdout + run.stderr


@pytest.mark.parametrize(
    "bundle",
    [
        "etc/ssl/certs/ca-certificates.crt",
        "etc/pki/tls/certs/ca-bundle.crt",
        "etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
    ],
)
def test_the_tarball_finds_the_systems_roots(bare_root: Path, bundle: str) -> None:
    with running(f"{SERVE} --tls") as (port, _):
        command = f"attestcheck run https://127.0.0.1:{port} --only room/connect/other-secret"
        assert "one of the system's roots" in inside(bare_root, command).stdout
        (bare_root / bundle).parent.mkdir(parents=True)
        shutil.copy(".attestcheck/tls-ca.pem", bare_root / bundle)
        assert inside(bare_root, command).returncode == 0


def test_the_manual_states_the_oldest_glibc() -> None:
    stated = re.findall(r"glibc 2\.(\d+)", (ROOT / "docs/installing.md").read_text())[0]
    if "bookworm" not in Path("/etc/os-release").read_text():
        pytest.skip("the release is built on Debian 12")
    assert f"manylinux_2_{stated}_" in download("*.whl").name


def assert_works(command: str, **environment: str) -> None:
    Path("elsewhere").mkdir(exist_ok=True)
    assert shell(f"{command} demo", "elsewhere", **environment).count("HOLDS") == 4
    shell(f"{command} run --start '{command} serve' --only F4 --require F4", "elsewhere", **environment)


def test_the_wheel_runs_under_pipx() -> None:
    home = {"PIPX_HOME": f"{Path.cwd()}/pipx", "PIPX_BIN_DIR": f"{Path.cwd()}/bin", "PIPX_MAN_DIR": f"{Path.cwd()}/man"}
    pipx = f"{sys.executable} -m pipx"
    shell(f"{pipx} install {download('*.whl')}", **home)
    assert_works(f"{Path.cwd()}/bin/attestcheck")
    assert "kept" in shell("bin/attestcheck-nightly --start 'bin/attestcheck serve' --cases 3")
    assert shell(f"{pipx} run --spec {download('*.whl')} attestcheck --version", **home).startswith("attestcheck ")


def test_the_npm_package_runs_under_npx() -> None:
    package = download("attestcheck-npm-*.tgz")
    settings = {"npm_config_cache": f"{Path.cwd()}/cache", "npm_config_offline": "true"}
    Path("package.json").write_text("{}")
    shell(f"npm install --no-audit --save-optional {package}", **settings)
    assert json.loads(Path("node_modules/attestcheck/package.json").read_text())["libc"] == ["glibc"]
    assert_works("npx attestcheck", **settings)
    assert "kept" in shell("npx attestcheck-nightly --start 'npx attestcheck serve' --cases 3", **settings)
