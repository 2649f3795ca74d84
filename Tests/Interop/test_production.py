"""`--apple-root-only`, against a reference server that plays a production deployment."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from tool import SERVE, call, report, running

APP_ID = "K7Q2M9X4TZ.org.sample.notes"
PRODUCTION = ("--apple-root-only", "--app-id", APP_ID)


@pytest.fixture(autouse=True)
def with_keys(in_empty_folder: None) -> None:
    call("init", "--app-id", APP_ID)
    call("init", "elsewhere")


def stored_rows() -> int:
    with closing(sqlite3.connect("state/reference.sqlite")) as database:
        tables = ("installs", "secrets", "addresses")
        return sum(database.execute(f"select count(*) from {name}").fetchone()[0] for name in tables)


def test_a_server_that_trusts_the_test_root_fails() -> None:
    with running(SERVE) as (port, _):
        assert report("run", f"http://127.0.0.1:{port}", *PRODUCTION).having("fail") == {"attestation/chain/test-root"}


def test_nothing_is_written_unless_that_is_allowed() -> None:
    Path("state").mkdir()
    other_root = Path("elsewhere/root.pem").read_text()
    with running(SERVE, APP_ATTEST_ROOT_CERT_PEM=other_root, STATE_DIR="state") as (port, _):
        url = f"http://127.0.0.1:{port}"
        forgeries = report("run", url, *PRODUCTION)
        assert (forgeries.code, stored_rows()) == (0, 0)
        writing = report("run", url, *PRODUCTION, "--allow-writes")
        assert stored_rows() > 0
        untrusted = report("run", url, "--only", "F1")
    unconfirmed = {"attestation/chain/test-root", "attestation/chain/golden-root", "request/unsigned"}
    assert unconfirmed <= forgeries.having("unconfirmed")
    assert forgeries.findings[3] != "holds"
    assert (writing.code, writing.findings[0], writing.findings[3]) == (0, "partial", "holds")
    assert (untrusted.code, str(Path(".attestcheck/root.pem").resolve()) in untrusted.notes) == (3, True)


@pytest.mark.parametrize("app_id", ["ATTESTCHK1.org.sample.notes", "K7Q2M9X4TZ.com.example.attestcheck", "org.sample"])
def test_a_placeholder_is_no_app_id(app_id: str) -> None:
    result = call("run", "http://127.0.0.1:9", "--apple-root-only", "--app-id", app_id)
    assert (result.returncode, b"--app-id" in result.stderr) == (2, True)


def test_a_slip_in_the_config_hides_no_open_root() -> None:
    with running(SERVE) as (port, _):
        run = report("run", f"http://127.0.0.1:{port}", *PRODUCTION, "--only", "A3", "--environment", "development")
    assert (run.code, run.having("fail")) == (1, {"attestation/chain/test-root"})


def test_it_says_when_it_could_not_have_seen_the_mistake() -> None:
    Path("typo.json").write_text('{"extends": "protocol", "operations": {"enrol": {"path": "/attest/registre"}}}')
    with running(SERVE) as (port, _):
        production = ("run", f"http://127.0.0.1:{port}", *PRODUCTION, "--only", "A3")
        assert report(*production, "--profile", "typo.json").code == 3
        assert "App ID OTHER.app" in report(*production, "--app-id", "OTHER.app").notes
        Path(".attestcheck").rename("moved")
        run = report(*production)
    assert "attestation/chain/test-root" in run.having("skip")
    assert "No test root of yours was tried" in run.notes
