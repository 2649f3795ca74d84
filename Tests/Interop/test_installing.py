"""The installed binary, the tarball, and the package as a dependency."""

import shutil
import subprocess
from pathlib import Path

from tool import HERE, ROOT


def shell(command: str, folder: Path | str = ".") -> str:
    result = subprocess.run(command, shell=True, cwd=folder, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout[-3000:] + result.stderr[-3000:]
    return result.stdout


def test_installed_and_unpacked_binaries_stand_alone() -> None:
    shell(f"make install dist PREFIX='{Path.cwd()}/prefix'", ROOT)
    shell(f"tar -xzf '{ROOT}'/dist/attestcheck-linux-*.tar.gz")
    for binary in ("prefix/bin/attestcheck", "attestcheck/attestcheck"):
        libraries = shell(f"ldd {binary}")
        assert "swift" not in libraries.lower()
        assert str(ROOT) not in libraries
        assert shell(f"env -i ./{binary} demo").count("HOLDS") == 4
        shell(f"env -i ./{binary} run --start './{binary} serve' --only F4 --require F4")


def test_another_package_can_depend_on_this_one() -> None:
    for name in ("Sources", "Tests"):
        shutil.copytree(ROOT / name, Path("attestcheck", name))
    shutil.copy(ROOT / "Package.swift", "attestcheck")
    shell(
        "git init -q && git add . && git -c user.name=test -c user.email=test@example.invalid commit -qm copy && git tag 0.1.0",
        "attestcheck",
    )
    shutil.copytree(HERE / "Downstream", "Downstream")
    output = shell(
        f"ATTESTCHECK_GIT_URL='file://{Path.cwd()}/attestcheck' SERVER='{ROOT}/.build/release/attestcheck serve' swift test",
        "Downstream",
    )
    assert "2 tests" in output
