"""Servers with wires of their own, driven by profiles alone."""

import json
from pathlib import Path

import pytest
from tool import HERE, Report, call, python, report, running

WIRES, DJANGO, PROFILES = python("servers/wires.py"), python("servers/dreiattest_site.py"), HERE / "profiles"


@pytest.mark.parametrize(
    ("wire", "holes"),
    [
        ("bearer-jwt", set()),
        ("header-envelope", set()),
        ("signed-headers", set()),
        ("challenge-each-time", set()),
        ("device-handle", set()),
        # Its server takes the hash that the client sends on trust.
        ("client-hash", {"request/body/changed", "request/body/changed/every-route"}),
        ("client-data-in-body", set()),
    ],
)
def test_example_profile(wire: str, holes: set[str]) -> None:
    profile = ("--profile", PROFILES / f"{wire}.json5", "--strict")
    with running(WIRES) as (port, _):
        run = report("run", f"http://127.0.0.1:{port}/{wire}", *profile)
    assert run.wrong == holes
    assert {"assertion/valid", "request/replayed", "attestation/chain/other-root"} <= run.having("pass")
    # No request can show what a server does with a changed body that its wire neither signs nor hashes.
    assert ("request/body/changed" in run.having("skip")) == (wire == "signed-headers")
    assert ("body-unsigned" in run.json["findings"][0].get("note", "")) == (wire == "signed-headers")
    has_challenges = "requestChallenge" in (PROFILES / f"{wire}.json5").read_text()
    assert ({"request/challenge/reused", "request/challenge/never-issued"} <= run.having("pass")) == has_challenges
    with running(WIRES, QUIRK="no-counter") as (port, _):
        assert "assertion/counter/lower" in report(
            "run", f"http://127.0.0.1:{port}/{wire}", *profile, "--only", "S4"
        ).having("fail")


def play(command: str, wire: str, *options: object, quirk: str = "") -> Report:
    with running(WIRES, QUIRK=quirk) as (port, _):
        return report(command, f"http://127.0.0.1:{port}/{wire}", "--profile", PROFILES / f"{wire}.json5", *options)


@pytest.mark.parametrize("wire", ["formula-per-route", "bound-challenge", "signed-sockets", "accounts"])
def test_a_sound_wire_is_clean(wire: str) -> None:
    run = play("run", wire, "--strict")
    assert (run.code, run.wrong) == (0, set())
    assert {"request/forged/every-route", "request/body/changed", "request/replayed"} <= run.having("pass")
    # Each socket that is no room is watched for a second, to see whether it is closed.
    fuzz = play("fuzz", wire, "--cases", 10 if wire == "signed-sockets" else 40, "--seed", 1)
    assert (fuzz.code, fuzz.json["failures"]) == (0, [])


@pytest.mark.parametrize(
    ("wire", "hole", "rule"),
    [
        ("formula-per-route", "enrolment-unsigned", "S2"),
        ("formula-per-route", "date-unchecked", "S6"),
        ("bound-challenge", "body-unbound", "S5"),
        ("accounts", "delete-unsigned", "S2"),
        ("signed-sockets", "feed-unguarded", "S1"),
        ("signed-sockets", "dictation-unguarded", "S2"),
    ],
)
def test_a_hole_breaks_its_rule(wire: str, hole: str, rule: str) -> None:
    run = play("run", wire, "--only", rule, quirk=hole)
    assert run.code == 1
    assert rule in {check["rule"] for check in run.json["checks"] if check["status"] == "fail"}


def test_the_test_root_is_tried_behind_a_login() -> None:
    call("init", "--app-id", "K7Q2M9X4TZ.org.sample.notes")
    assert play("run", "accounts", "--apple-root-only").code == 3
    assert play("run", "accounts", "--apple-root-only", "--allow-writes").having("fail") == {
        "attestation/chain/test-root"
    }


@pytest.mark.parametrize(
    ("changes", "error"),
    [
        ({"outcomes": {"refused": {"close": 4401}}}, "can match only on a socket"),
        ({"routes": {"rename": {"outcomes": {"refused": {"close": True}}}}}, "can match only on a socket"),
        ({"operations": {"requestChallenge": {"grants": {"pass": "${json('pass')}"}}}}, "can only 'capture'"),
        ({"routes": {"rename": {"multipart": {"name": "Ada"}}}}, "only one of 'body', 'form' and 'multipart'"),
    ],
)
def test_a_key_that_cannot_apply_is_an_error(changes: dict[str, object], error: str) -> None:
    Path("p.json").write_text(json.dumps({"extends": str(PROFILES / "bound-challenge.json5"), **changes}))
    result = call("run", "--profile", "p.json", "--dry-run")
    assert (result.returncode, error in result.stderr.decode()) == (2, True)


def test_a_session_that_enrolment_grants_can_be_revoked() -> None:
    run = play("run", "enrolled-session")
    assert (run.code, run.wrong) == (0, set())
    assert "credential/revoked" in run.having("pass")
    assert play("fuzz", "enrolled-session", "--cases", 100, "--seed", 1).json["failures"] == []


def replay(*steps: dict[str, object], quirk: str = "") -> Report:
    Path("scenario.json").write_text(json.dumps({"version": 1, "steps": [{"actor": "a", **step} for step in steps]}))
    with running(WIRES, QUIRK=quirk) as (port, _):
        url = f"http://127.0.0.1:{port}/enrolled-session"
        return report("replay", "scenario.json", url, "--profile", PROFILES / "enrolled-session.json5")


def test_an_unknown_method_that_is_read_as_get_is_no_bypass() -> None:
    run = replay({"do": "enrol"}, {"do": "route:write", "deviations": ["other-key", "detour=lower-case-method"]})
    assert (run.code, run.wrong) == (0, set())


def test_the_model_takes_a_reset_that_needs_the_key_for_hardening() -> None:
    enrol: dict[str, object] = {"do": "enrol"}
    high, low = ({"do": "route:write", "values": {"counter": counter}} for counter in ("9", "5"))
    run = replay(enrol, {**high}, enrol, {**low}, quirk="enrolling-resets")
    assert (run.code, [(check["rule"], check["status"]) for check in run.json["checks"]]) == (0, [("A12", "fail")])


def test_a_key_that_is_stored_wrongly_on_os_27_is_named() -> None:
    run = play("run", "client-hash", "--only", "S10,A11", quirk="key-from-the-end")
    assert [cause["title"] for cause in run.json["causes"]] == ["A device on OS 27 can enrol, and is then refused."]


def test_the_report_of_a_server_with_app_attest_alone_is_short() -> None:
    profile = ("--profile", PROFILES / "client-hash.json5", "--leaked-bearer", "none")
    with running(WIRES, QUIRK="no-counter") as (port, _):
        text = call("run", f"http://127.0.0.1:{port}/client-hash", *profile).stdout.decode()
    assert text.splitlines()[1].startswith("2 causes: 2 bypass.")
    assert len(text.splitlines()) <= 40
    assert "Push authentication" not in text


def test_redirect_as_refusal_and_outside_command() -> None:
    def run(**changes: object) -> set[str]:
        Path("p.json").write_text(json.dumps({"extends": str(PROFILES / "challenge-each-time.json5"), **changes}))
        url = f"http://127.0.0.1:{port}/challenge-each-time"
        return report("run", url, "--profile", "p.json", "--only", "S3").having("pass")

    with running(WIRES, QUIRK="redirect") as (port, _):
        # Calibration learns by itself that the redirect is a refusal.
        checks = {"assertion/app/other", "assertion/app/one-bit", "assertion/app/every-route"}
        assert run() == checks
        outcomes = {"refused": {"status": 303, "header": {"Location": "/login"}}}
        hashing = {"clientData": None, "clientDataHash": "${unhex(command('sha256sum | cut -c1-64', challenge))}"}
        assert run(outcomes=outcomes, attestation=hashing) == checks


@pytest.mark.parametrize(
    ("quirk", "named", "is_servers_fault"),
    [
        ("webauthn", "WebAuthn-style hashing", True),
        ("flags", "flags such as 0x01", True),
        ("decoded", "decoded challenge", False),
        ("base64url", "base64url key IDs", False),
        ("environment", "other environment", False),
        ("raw-key", "other form of the HMAC key", False),
        ("hex", "signature in another encoding, hex", False),
        ("raw-key hex", "signature in another encoding, hex", False),
        ("milliseconds", "milliseconds", False),
        ("clock", "clock difference", False),
    ],
)
def test_diagnosis_names_the_difference(quirk: str, named: str, is_servers_fault: bool) -> None:
    with running(WIRES, QUIRK=quirk) as (port, _):
        run = report("run", f"http://127.0.0.1:{port}/protocol", "--only", "assertion/valid,room/connect/other-secret")
    assert named in run.notes
    assert (run.code, run.having("fail")) == ((1, {"assertion/valid"}) if is_servers_fault else (3, set()))


@pytest.mark.parametrize(("profile", "login"), [("dreiattest", ""), ("dreiattest-login", "1")])
def test_dreiattest(profile: str, login: str) -> None:
    options = (
        "--profile",
        PROFILES / f"{profile}.json5",
        "--timeout",
        30,
        "--jobs",
        2,
        "--only",
        "A7,A11,S2,S3,S4,S5,S10",
    )
    run = report("run", "--start", DJANGO, "--intercept", *options, LOGIN=login, TEST_PASSWORD="open-sesame")
    assert {"attestation/valid", "assertion/valid", "assertion/ios-27", "request/body/changed"} <= run.having("pass")
    assert {"request/replayed", "assertion/counter/lower", "assertion/app/other"} <= run.having("fail")
    assert run.having("inconclusive") == set()
    assert run.findings[0] == "broken"
    assert "open-sesame" not in json.dumps(run.json)


def test_fuzzer_finds_dreiattests_replay() -> None:
    options = ("--profile", PROFILES / "dreiattest.json5", "--timeout", 30, "--jobs", 1, "--no-races", "--no-shrink")
    run = report("fuzz", "--start", DJANGO, "--intercept", *options, "--cases", 60, "--seed", 1)
    assert "fuzz/S4/request/replay" in {failure["signature"] for failure in run.json["failures"]}


@pytest.mark.parametrize(
    ("flaw", "caught"), [("", None), ("prefix", "message/mac-wrong-length"), ("nul", "message/tail-after-nul")]
)
def test_php_endpoint(flaw: str, caught: str | None) -> None:
    start = f"php -S 127.0.0.1:$PORT -t '{HERE / 'servers'}'"
    run = report(
        "run", "--start", start, "--profile", PROFILES / "php-message.json5", "--leaked-key", "old-key", FLAW=flaw
    )
    if caught:
        assert (run.code, caught in run.having("fail")) == (1, True)
    else:
        listed = call("list", "--only", "message,detour/mac,input/mac,unsigned/nonce,route/mac/other-request")
        assert (run.code, len(run.having("pass"))) == (0, len(listed.stdout.splitlines()))
