"""What the release stored still opens, and what it named is still there."""

import base64
import hashlib
import json
import re
import shutil
import time
import urllib.error
import urllib.request
from pathlib import Path

import pytest
from tool import ROOT, SERVE, call, report, running

RELEASED = ROOT / "Tests/Released"


def released(name: str) -> set[str]:
    return set((RELEASED / "names" / f"{name}.txt").read_text().splitlines())


def output(*arguments: object) -> str:
    result = call(*arguments)
    assert result.returncode == 0, result.stderr
    return result.stdout.decode()


def base64url(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


def status(url: str, body: bytes, headers: dict[str, str] | None = None) -> int:
    request = urllib.request.Request(url, body, {"Content-Type": "application/json", **(headers or {})})
    try:
        return int(urllib.request.urlopen(request).status)
    except urllib.error.HTTPError as error:
        return error.code


@pytest.mark.parametrize(
    ("name", "options"), [("checks", []), ("faults", ["--faults"]), ("deviations", ["--deviations"])]
)
def test_no_id_is_gone(name: str, options: list[str]) -> None:
    listed = {re.split("[=: ]", line.strip())[0] for line in output("list", *options).splitlines()}
    # Apple takes a JWT whose signature is DER, so that is no fault. The changelog says what replaces it.
    assert released(name) - listed <= {"jwt-signature-in-der"}


def test_no_option_is_gone() -> None:
    commands = {line.split()[0] for line in released("options")}
    options = {
        f"{command} {option}"
        for command in commands
        for option in re.findall(r"^  (--[\w-]+)", output("help", command), re.MULTILINE)
    }
    # The changelog says what replaces them.
    assert released("options") - options == {"fuzz --minimise", "run --gaps"}


def test_every_vector_keeps_its_id_and_its_request() -> None:
    output("vectors", "--out", "vectors")
    made = {
        f"{vector['id']} {hashlib.sha256(json.dumps(vector.get('request'), sort_keys=True).encode()).hexdigest()[:12]}"
        for file in Path("vectors").glob("*.json")
        for vector in json.loads(file.read_text()).get("vectors", [])
    }
    assert released("vectors") - made == set()


@pytest.mark.parametrize("profile", sorted(path.name for path in (RELEASED / "profiles").iterdir()))
def test_a_profile_gives_requests(profile: str) -> None:
    result = call("run", "--dry-run", "--profile", RELEASED / "profiles" / profile, TEST_PASSWORD="a password")
    assert result.returncode == 0, result.stderr
    assert re.search(r"^> (GET|POST) /", result.stdout.decode(), re.MULTILINE)


def test_a_workspace_its_device_and_the_servers_state_still_fit_together() -> None:
    shutil.copytree(RELEASED / "workspace", ".attestcheck")
    shutil.copytree(RELEASED / "state", "state")
    output("init")
    for name in ("keys.json", "root.pem", "config.json5", "profile.json5"):
        assert Path(".attestcheck", name).read_bytes() == (RELEASED / "workspace" / name).read_bytes()
    key = json.loads(output("mint", "attestation", "--device", "phone", "--challenge", "any"))["keyID"]

    def register_game(origin: str, secret: bytes, nonce: str, *options: object) -> int:
        body = json.dumps({"secret": base64url(secret)}).encode()
        headers = {
            "X-Body-SHA256": base64url(hashlib.sha256(body).digest()),
            "X-Timestamp": str(int(time.time())),
            "X-Nonce": nonce,
            "X-Device-ID": "phone",
            "X-Key-ID": key,
        }
        signed = "\n".join(["push-request-v1", "POST", "/games/kept/register", *headers.values()])
        minted = output("mint", "assertion", "--device", "phone", "--client-data", signed, *options)
        return status(
            f"{origin}/games/kept/register", body, {**headers, "X-Assertion": json.loads(minted)["assertion"]}
        )

    stored, other = bytes(range(32)), bytes(range(1, 33))
    with running(SERVE, STATE_DIR="state") as (port, _):
        origin = f"http://127.0.0.1:{port}"
        assert register_game(origin, stored, "a", "--counter", 1) == 403
        assert register_game(origin, other, "b") == 409
        assert register_game(origin, stored, "c") == 200
        assert status(f"{origin}/rooms/kept/register", json.dumps({"secret": base64url(other)}).encode()) == 409


def test_a_baseline_still_passes_and_a_report_keeps_its_fields() -> None:
    old = json.loads((RELEASED / "report.json").read_text())
    run = ("run", "--start", f"{SERVE} --fault room-key-from-query", "--only", "R4")
    assert report(*run, "--baseline", RELEASED / "baseline.txt").code == 0
    new = report(*run).json
    assert set(old) <= set(new)
    for section in ("checks", "findings"):
        entries = {entry["id"]: entry for entry in new[section]}
        for entry in old[section]:
            assert set(entry) <= set(entries[entry["id"]])
            assert entry["status"] == entries[entry["id"]]["status"]


def test_a_corpus_is_played_whole() -> None:
    replayed = report("replay", RELEASED / "corpus", "--start", SERVE, "--strict")
    assert len(replayed.having("pass")) == len(list((RELEASED / "corpus").iterdir()))


@pytest.mark.parametrize("fault", sorted(path.stem for path in (RELEASED / "reproducers").iterdir()))
def test_a_reproducer_fails_with_its_signature(fault: str) -> None:
    file = RELEASED / "reproducers" / f"{fault}.json"
    replayed = report("replay", file, "--start", f"{SERVE} --fault {fault}", "--timeout", 1)
    assert replayed.json["checks"][0]["reason"].startswith(json.loads(file.read_text())["signature"] + ",")
