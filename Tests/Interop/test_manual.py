"""The manual's first page, run as it is written, and the manual's links."""

import os
import re
import subprocess
from pathlib import Path

from tool import BINARY, ROOT, download, shell


def blocks(page: str, language: str) -> list[str]:
    return re.findall(rf"^```{language}\n(.*?)^```$", (ROOT / page).read_text(), re.MULTILINE | re.DOTALL)


def test_getting_started_goes_from_a_real_capture_to_the_mistake_and_then_its_fix() -> None:
    page = "docs/getting-started.md"
    Path("attestcheck").symlink_to(BINARY)
    environment = {**os.environ, "PATH": f"{Path.cwd()}:{os.environ['PATH']}", "TMPDIR": str(Path.cwd())}
    script = "".join(f'{block}echo "[exit $?]"\n' for block in blocks(page, "sh"))
    result = subprocess.run(
        ["bash"], input=script, cwd=ROOT, env=environment, capture_output=True, text=True, check=False
    )
    *outputs, _ = re.split(r"\[exit \d+\]\n", result.stdout)
    assert re.findall(r"\[exit (\d+)\]", result.stdout) == list("00010"), result.stdout + result.stderr

    (shown,) = blocks(page, "text")
    assert shown in outputs[3]
    assert "BYPASS" not in outputs[4]
    assert re.search(r"(?m)^F1 .* HOLDS", outputs[4])
    (profile,) = Path().glob("*/profile.json5")
    assert blocks("docs/profiles.md", "json5")[0] == re.sub(r"(?m)^ *//.*\n", "", profile.read_text())


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def dead_ends(root: Path) -> list[str]:
    """List the links and paths of the manual in this folder that lead nowhere."""
    broken = []
    for page in [root / "README.md", root / "Vectors/README.md", *sorted(root.glob("docs/*.md"))]:
        text = page.read_text()
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", text):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
        # That page is for a clone, and says so.
        base = ROOT if page.name == "development.md" else root
        paths = re.findall(r"`((?:Sources|Tests|Corpus|Vectors|docs|\.ci)/[\w./-]*)`", text)
        broken += [f"{page.name}: {path}" for path in paths if not (base / path).exists()]
    return broken


def test_every_link_leads_somewhere() -> None:
    assert dead_ends(ROOT) == []


def test_the_download_has_each_file_that_its_manual_points_to() -> None:
    shell(f"tar -xzf '{download('attestcheck-linux-*.tar.gz')}'")
    assert dead_ends(Path("attestcheck")) == []
