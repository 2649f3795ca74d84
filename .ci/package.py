"""Makes the downloads in dist/ from a binary: package.py BINARY

The tarball, the wheel and the npm package all carry the same binary, libraries and licences.
"""

from __future__ import annotations

import base64
import hashlib
import json
import platform
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
DIST = ROOT / "dist"
NIGHTLY = ROOT / ".ci/attestcheck-nightly"
# The manual, and the files that it points to.
MANUAL = ("README.md", "docs", "Vectors", "Corpus/seeds", "Tests/Interop/profiles", "Tests/Interop/adapters")
SUMMARY = "A conformance suite and fuzzer for servers that verify Apple's App Attest"
SIZE_LIMIT = 30_000_000
IS_MAC = sys.platform == "darwin"
# What `uname -s` and `uname -m` say, by which the action finds its download.
PLATFORM = f"{sys.platform}-{platform.machine()}"
RUNTIMES = re.compile(r"lib(c|m|dl|rt|pthread|stdc\+\+|gcc_s)\.so\.\d+|ld-linux.*")

LAUNCHER = '''"""Hands the process over to the attestcheck binary."""

import os
import sys


def main() -> None:
    binary = os.path.join(os.path.dirname(__file__), "bin", "attestcheck")
    os.execv(binary, [binary, *sys.argv[1:]])
'''


def output(*command: object) -> str:
    return subprocess.run([str(word) for word in command], stdout=subprocess.PIPE, text=True, check=True).stdout


def carry_linux_libraries(binary: Path) -> None:
    """Put beside the binary what could not be linked into it. SwiftPM has told it to look there."""
    for name, path in re.findall(r"(\S+) => (/\S+)", output("ldd", binary)):
        if not RUNTIMES.fullmatch(name):
            shutil.copy(path, binary.with_name(name))


def carry_mac_libraries(file: Path) -> None:
    """Put Homebrew's libraries beside the file, and make it and them look there."""
    for path in re.findall(r"^\t(/(?!usr/lib/|System/)\S+)", output("otool", "-L", file), re.MULTILINE):
        copy = file.with_name(Path(path).name)
        if not copy.exists():
            shutil.copyfile(path, copy)
            carry_mac_libraries(copy)
        output("install_name_tool", "-change", path, f"@loader_path/{copy.name}", file)
    output("codesign", "--force", "--sign", "-", file)


def licences() -> dict[str, Path]:
    if IS_MAC:
        files = {"openssl@3": "LICENSE.txt", "libcbor": "LICENSE.md", "libnghttp2": "COPYING", "libyaml": "License"}
        files |= {"minizip": "LICENSE"}
        return {name: Path(output("brew", "--prefix", name).strip(), file) for name, file in files.items()}
    runtime = Path(json.loads(output("swiftc", "-print-target-info"))["paths"]["runtimeResourcePath"])
    packages = {"openssl": "libssl-dev", "libcbor": "libcbor-dev", "nghttp2": "libnghttp2-dev"}
    packages |= {"sqlite": "libsqlite3-dev", "libyaml": "libyaml-dev"}
    packages |= {"minizip": "libminizip-dev", "zlib": "zlib1g-dev"}
    return {
        **{name: Path("/usr/share/doc", package, "copyright") for name, package in packages.items()},
        "swift": runtime.parent.parent / "share/swift/LICENSE.txt",
        "Apache-2.0": Path("/usr/share/common-licenses/Apache-2.0"),
    }


def gather(built: Path, folder: Path) -> None:
    """Fill a new folder with all that the binary needs."""
    (folder / "licences").mkdir(parents=True)
    for name, path in licences().items():
        shutil.copyfile(path, folder / "licences" / f"{name}.txt")
    binary = Path(shutil.copy(built, folder / "attestcheck"))
    output("strip", binary)
    (carry_mac_libraries if IS_MAC else carry_linux_libraries)(binary)
    if (size := binary.stat().st_size) >= SIZE_LIMIT:
        sys.exit(f"The binary has {size} bytes, and the limit is {SIZE_LIMIT}. Does a file import Foundation?")


def wheel_platform(folder: Path) -> str:
    """Name the oldest system on which these files run."""
    if IS_MAC:
        # Homebrew builds each library for the system that it is installed on.
        return f"macosx_{platform.mac_ver()[0].split('.')[0]}_0_{platform.machine()}"
    symbols = output("objdump", "--private-headers", *(path for path in folder.iterdir() if path.is_file()))
    minor = max(map(int, re.findall(r"GLIBC_2\.(\d+)", symbols)))
    return f"manylinux_2_{minor}_{platform.machine()}"


def write_tarball(folder: Path) -> None:
    with tarfile.open(DIST / f"attestcheck-{PLATFORM}.tar.gz", "w:gz", compresslevel=6) as tarball:
        tarball.add(folder, "attestcheck", filter=without_owner)
        tarball.add(NIGHTLY, f"attestcheck/{NIGHTLY.name}", filter=without_owner)
        for name in MANUAL:
            tarball.add(ROOT / name, f"attestcheck/{name}", filter=without_caches)
    with tarfile.open(DIST / "attestcheck-vectors.tar.gz", "w:gz") as tarball:
        tarball.add(ROOT / "Vectors", "Vectors", filter=without_owner)


def without_owner(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    entry.uid = entry.gid = 0
    entry.uname = entry.gname = ""
    return entry


def without_caches(entry: tarfile.TarInfo) -> tarfile.TarInfo | None:
    return None if entry.name.endswith("/__pycache__") else without_owner(entry)


def write_wheel(folder: Path, version: str) -> None:
    name = f"attestcheck-{version}"
    tag = f"py3-none-{wheel_platform(folder)}"
    copied = {f"attestcheck/bin/{path.relative_to(folder)}": path for path in folder.rglob("*") if path.is_file()}
    copied[f"{name}.data/scripts/{NIGHTLY.name}"] = NIGHTLY
    written = {
        "attestcheck/__init__.py": LAUNCHER,
        f"{name}.dist-info/METADATA": f"Metadata-Version: 2.1\nName: attestcheck\nVersion: {version}\nSummary: {SUMMARY}\n",
        f"{name}.dist-info/WHEEL": f"Wheel-Version: 1.0\nGenerator: attestcheck\nRoot-Is-Purelib: false\nTag: {tag}\n",
        f"{name}.dist-info/entry_points.txt": "[console_scripts]\nattestcheck = attestcheck:main\n",
    }
    with zipfile.ZipFile(DIST / f"{name}-{tag}.whl", "w", zipfile.ZIP_DEFLATED) as wheel:
        for member, path in sorted(copied.items()):
            wheel.write(path, member)
        for member, text in written.items():
            wheel.writestr(member, text)
        record = [record_line(member, wheel.read(member)) for member in wheel.namelist()]
        wheel.writestr(f"{name}.dist-info/RECORD", "".join(record) + f"{name}.dist-info/RECORD,,\n")


def record_line(member: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
    return f"{member},sha256={digest},{len(content)}\n"


def write_npm_package(folder: Path, version: str) -> None:
    manifest = {
        "name": "attestcheck",
        "version": version,
        "description": SUMMARY,
        "bin": {name: f"bin/{name}" for name in ("attestcheck", NIGHTLY.name)},
        "os": [sys.platform],
        "cpu": ["x64" if platform.machine() == "x86_64" else "arm64"],
        **({} if IS_MAC else {"libc": ["glibc"]}),
    }
    path = folder.with_name("package.json")
    path.write_text(json.dumps(manifest, indent=2) + "\n")
    with tarfile.open(DIST / f"attestcheck-npm-{PLATFORM}.tgz", "w:gz", compresslevel=6) as package:
        package.add(path, "package/package.json", filter=without_owner)
        package.add(folder, "package/bin", filter=without_owner)
        package.add(NIGHTLY, f"package/bin/{NIGHTLY.name}", filter=without_owner)


def main(built: Path) -> None:
    shutil.rmtree(DIST, ignore_errors=True)
    DIST.mkdir()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "bin")
        gather(built, folder)
        version = output(folder / "attestcheck", "--version").split()[1]
        write_tarball(folder)
        write_wheel(folder, version)
        write_npm_package(folder, version)
    for path in sorted(DIST.iterdir()):
        print(f"{path.stat().st_size / 1e6:5.1f} MB  dist/{path.name}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
