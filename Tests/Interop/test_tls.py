"""Pinning clients, and the catalogue over TLS."""

import subprocess
import sys
from pathlib import Path

from tool import SERVE, call, python, report, running

FORGED = {
    f"tls/{name}"
    for name in (
        *("other-ca", "other-ca-same-name", "self-signed", "pinned-ca-appended", "expired", "not-yet-valid"),
        *("leaf-as-issuer", "missing-intermediate", "wrong-host", "system-root"),
    )
}
CURL = ("curl", "--silent", "--noproxy", "*")


def test_curl_that_pins_passes() -> None:
    Path("empty").mkdir()
    run = report("pinning", "--", *CURL, "--cacert", "{ca}", "--capath", "empty", "{url}")
    assert (run.code, len(run.having("pass"))) == (0, 12)


def test_curl_that_checks_nothing_fails_every_forged_chain() -> None:
    assert report("pinning", "--", *CURL, "-k", "{url}").having("fail") == FORGED


def test_adding_the_ca_to_the_default_store_is_not_pinning() -> None:
    script = (
        "import http.client,ssl,sys; c=ssl.create_default_context(); c.load_verify_locations(sys.argv[2]);"
        "http.client.HTTPSConnection(sys.argv[1].split('/')[2], context=c).request('GET','/')"
    )
    assert report("pinning", "--", sys.executable, "-c", script, "{url}", "{ca}").wrong == {"tls/system-root"}


def test_client_that_never_connects_proves_nothing() -> None:
    run = report("pinning", "--only", "tls/expired", "--", "true", "{url}")
    assert (run.code, run.having("pass")) == (3, set())


def test_catalogue_over_tls_and_refusal_of_another_ca() -> None:
    with running(SERVE + " --tls") as (port, _):
        run = report(
            "run", f"https://localhost:{port}", "--ca", ".attestcheck/tls-ca.pem", "--strict", "--leaked-bearer", "none"
        )
        other = call("run", f"https://localhost:{port}", "--ca", ".attestcheck/root.pem", "--verbose")
    assert (run.wrong, run.findings[:4]) == (set(), ["holds"] * 4)
    assert (other.returncode, other.stderr) == (3, b"")
    assert b"the chain check" in other.stdout


def test_catalogue_through_nginx_with_tls() -> None:
    command = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=lan.invalid -keyout key -out ca"
    )
    subprocess.run(command.split(), capture_output=True, check=True)
    start = (
        "--start",
        python("behind_nginx.py", SERVE, Path("ca").resolve(), Path("key").resolve()),
        "--ca",
        "ca",
    )
    run = report("run", *start, "--any-host", "--strict", "--leaked-bearer", "none")
    assert (run.wrong, run.findings[:4]) == (set(), ["holds"] * 4)
    assert "the name check" in report("run", *start).notes
    assert call("run", "https://127.0.0.1:1", "--any-host").returncode == 2
