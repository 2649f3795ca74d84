"""The manual's first page, run as it is written, and the manual's links."""

import re
import shutil
import subprocess
from pathlib import Path

from tool import EXAMPLES, ROOT, download

PAGES = [ROOT / "README.md", ROOT / "Vectors/README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page: str, language: str) -> list[str]:
    return re.findall(rf"^```{language}\n(.*?)^```$", (ROOT / page).read_text(), re.MULTILINE | re.DOTALL)


def test_getting_started_goes_from_a_real_capture_to_the_mistake_and_then_its_fix() -> None:
    page = "docs/getting-started.md"
    shutil.copy(download("attestcheck-linux-*.tar.gz"), "attestcheck-linux-x86_64.tar.gz")
    script = "".join(f'{block}echo "[exit $?]"\n' for block in blocks(page, "sh"))
    result = subprocess.run(["bash"], input=script, capture_output=True, text=True, check=False)
    *outputs, _ = re.split(r"\[exit \d+\]\n", result.stdout)
    assert re.findall(r"\[exit (\d+)\]", result.stdout) == list("0000100"), result.stdout + result.stderr

    (shown,) = blocks(page, "text")
    assert shown in outputs[4]
    assert "BYPASS" not in outputs[6]
    assert blocks(page, "json5") == [re.sub(r"(?m)^ *//.*\n", "", Path("profile.json5").read_text())]


def test_the_workflow_in_the_manual_is_the_one_that_is_linted() -> None:
    assert blocks("docs/ci.md", "yaml") == [(EXAMPLES / "attestcheck.yml").read_text()]


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere() -> None:
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []
