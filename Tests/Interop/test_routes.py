"""Routes, session tokens and `init --openapi`, against FastAPI and PyJWT."""

import json
import subprocess
from pathlib import Path

import jwt
import pytest
from many_routes import write_profile
from tool import HERE, Report, call, python, report, running

SERVER = python("servers/notes_api.py")
PROFILE = HERE / "profiles/session-token.json5"
API_KEY = "k-4c1d9e0b7a52f3"
SIGNING_KEY = "9d2f" * 16


def blamed(run: Report) -> set[str]:
    return {route for check in run.json["checks"] if check["status"] == "fail" for route in check["routes"]}


def test_a_sound_session_server_is_clean() -> None:
    run = report("run", "--start", SERVER, "--profile", PROFILE, "--strict", API_KEY=API_KEY)
    assert (run.code, run.wrong) == (0, set())
    assert {"credential/jwt/alg-none", "credential/in-refusal", "assertion/counter/lower"} <= run.having("pass")
    fuzz = report("fuzz", "--start", SERVER, "--profile", PROFILE, "--cases", 60, "--seed", 1, API_KEY=API_KEY)
    assert (fuzz.code, fuzz.json["failures"]) == (0, [])


@pytest.mark.parametrize("route", ["token17", "signed22"])
def test_one_unguarded_route_among_fifty_is_named(route: str) -> None:
    options = ("--start", SERVER, "--profile", write_profile(23), "--only", "K1,S1,S2,S4,S5")
    run = report("run", *options, MORE_ROUTES="23", UNGUARDED=route, API_KEY=API_KEY)
    assert (run.code, blamed(run), run.having("inconclusive")) == (1, {route}, set())
    assert API_KEY not in json.dumps(run.json)


def test_a_draft_from_fastapis_own_document_runs() -> None:
    settings = {"API_KEY": API_KEY, "SIGNING_KEY": SIGNING_KEY}
    with running(SERVER, **settings) as (port, _):
        subprocess.run(["curl", "-sO", f"http://127.0.0.1:{port}/openapi.json"], check=True)
    said = call("init", "--openapi", "openapi.json").stdout.decode()
    assert "Drafted 7 of 8 routes, of which 4 are secured." in said
    assert "DELETE /notes: commented out" in said
    assert "PUT /folders/{folder}: the value of folder in its path is made up" in said

    # All that is left to do for the secured routes is to give the two credentials.
    profile = Path(".attestcheck/profile.json5")
    token = jwt.encode({"sub": "someone"}, SIGNING_KEY)
    text = profile.read_text().replace("to-do-credentialAPIKeyHeader", API_KEY)
    profile.write_text(text.replace("to-do-credentialHTTPBearer", token))
    run = report("run", "--start", SERVER, "--only", "K1", **settings)
    assert (run.code, run.wrong) == (0, set())
    assert {"credential/missing", "credential/jwt/alg-none"} <= run.having("pass")
    assert blamed(report("run", "--start", SERVER, "--only", "K1", UNGUARDED="status", **settings)) == {"postStatus"}
