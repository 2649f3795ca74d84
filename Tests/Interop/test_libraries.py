"""Minted objects and vectors, as pyattest, OpenSSL and Python read them."""

import base64
import json
import shlex
import subprocess
from pathlib import Path

import cbor2
from tool import BINARY, ROOT, call, python, report

ADAPTER = shlex.split(python("adapters/pyattest_adapter.py"))


def test_pyattest_accepts_every_valid_object_and_shows_its_known_gaps() -> None:
    run = report("harness", "--", *ADAPTER)
    files = [json.loads((ROOT / "Vectors" / name).read_text()) for name in ("attestations.json", "assertions.json")]
    valid = {vector["id"] for file in files for vector in file["vectors"] if vector["verdict"] == "accept"}
    assert valid <= run.having("pass")
    accepted = ["form/fmt", "form/trailing-bytes", "form/cose-key", "chain/system-root"]
    assert {f"attestation/{name}" for name in accepted} <= run.having("fail")
    assert {"assertion/app/other", "assertion/counter/lower"} <= run.having("fail")
    assert {"attestation/empty-x5c", "attestation/short-auth-data"} <= run.having("crash")
    assert {"attestation/chain/other-root", "attestation/nonce/one-bit", "assertion/signature/other-key"} <= run.having(
        "pass"
    )
    assert run.code == 1


def test_own_verifier_passes_the_harness() -> None:
    run = report("harness", "--strict", "--with", "receipts,policy", "--", BINARY, "verify", "--lines")
    assert (run.code, run.wrong, run.having("skip")) == (0, set(), set())


def test_refusing_everything_proves_nothing() -> None:
    script = "import sys,json\nfor l in sys.stdin: print(json.dumps({'id':json.loads(l)['id'],'verdict':'refuse'}),flush=True)"
    run = report("harness", "--", "python3", "-c", script)
    assert run.having("pass") == set()
    assert "attestation/valid" in run.having("fail")
    assert "attestation/chain/other-root" in run.having("inconclusive")


def test_adapter_that_dies_or_stalls_is_started_again() -> None:
    script = (
        "import sys,json,time\nfor l in sys.stdin:\n i=json.loads(l)['id']\n"
        " if i=='assertion/ios-27': sys.exit(3)\n if i=='assertion/macos-27': time.sleep(60)\n"
        " print('noise'); print(json.dumps({'id':i,'verdict':'accept'}),flush=True)"
    )
    run = report("harness", "--only", "S10", "--timeout", 0.5, "--", "python3", "-c", script)
    assert run.wrong == run.having("crash") == {"assertion/ios-27", "assertion/macos-27"}
    assert report("harness", "--", "false").code == 3


def test_openssl_accepts_the_chain_and_the_receipt() -> None:
    call("init")
    statement = cbor2.loads(call("mint", "attestation", "--challenge", "x", "--format", "raw").stdout)["attStmt"]
    for name, der in zip(("leaf", "issuer"), statement["x5c"], strict=True):
        Path(name).write_bytes(
            b"-----BEGIN CERTIFICATE-----\n" + base64.encodebytes(der) + b"-----END CERTIFICATE-----\n"
        )
    Path("receipt").write_bytes(statement["receipt"])
    chain = "openssl verify -no-CApath -untrusted issuer -CAfile .attestcheck/{}.pem leaf"
    receipt = "openssl cms -verify -no-CApath -purpose any -inform der -in receipt -CAfile .attestcheck/{}.pem"
    for command, right, wrong in ((chain, "root", "receipt-root"), (receipt, "receipt-root", "root")):
        assert subprocess.run(command.format(right).split(), capture_output=True, check=False).returncode == 0
        assert subprocess.run(command.format(wrong).split(), capture_output=True, check=False).returncode != 0


def test_openssl_agrees_with_the_tls_vectors() -> None:
    for vector in json.loads((ROOT / "Vectors/tls.json").read_text())["vectors"]:
        request = vector["request"]
        Path("ca").write_text(request["pinnedPEM"])
        Path("chain").write_text("".join(request["chainPEM"]))
        command = "openssl verify -no-CApath -no-CAstore -purpose sslserver -CAfile ca -untrusted chain"
        for options, verdict in (("-verify_hostname localhost", "verdict"), ("", "verdictWithoutNameCheck")):
            code = subprocess.run(f"{command} {options} chain".split(), capture_output=True, check=False).returncode
            assert (code == 0) == (vector[verdict] == "accept"), vector["id"]


def test_vectors_fit_their_schema_and_their_signatures_recompute() -> None:
    assert call("vectors", "--out", "out").returncode == 0
    assert {p.name: p.read_bytes() for p in Path("out").iterdir()} == {
        p.name: p.read_bytes() for p in (ROOT / "Vectors").iterdir()
    }
    output = subprocess.run(python("check_vectors.py", "out"), shell=True, capture_output=True, text=True, check=True)
    assert int(output.stdout.split()[0]) > 90
