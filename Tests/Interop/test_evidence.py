"""What was seen is reported, wherever it was seen, and exit 0 is earned."""

import json
from pathlib import Path
from typing import Any

import pytest
from tool import HERE, Report, python, report

OPTIONS = ("--start", python("servers/moody.py"), "--profile", HERE / "profiles/moody.json5")


def run(mood: str, *options: object) -> Report:
    return report("run", *OPTIONS, *options, MOOD=mood)


def fuzz(mood: str) -> Report:
    return report("fuzz", *OPTIONS, "--cases", 60, "--seed", 1, "--no-shrink", MOOD=mood)


def guards(result: Report) -> dict[str, str]:
    return {guard["route"]: guard["status"] for guard in result.json["guards"]}


def example(result: Report) -> dict[str, Any]:
    """Return the check that the report shows for its one cause."""
    (cause,) = result.json["causes"]
    return dict(next(check for check in result.json["checks"] if check["id"] == cause["example"]))


@pytest.mark.parametrize("mood", ["", "lags"])
def test_a_sound_server_has_every_guard_checked(mood: str) -> None:
    result = run(mood)
    assert (result.code, result.wrong) == (0, set())
    assert guards(result) == dict.fromkeys(["login", "report", "addNote", "listNotes"], "checked")
    assert ("lags" in result.notes) == (mood == "lags")


def test_a_logout_may_answer_alike_for_a_token_that_was_never_issued(tmp_path: Path) -> None:
    logout = {"assertion": False, "path": "/logout", "form": {"token": "${session}"}, "revokes": "session"}
    profile = tmp_path / "logout.json"
    profile.write_text(json.dumps({"extends": str(OPTIONS[3]), "routes": {"logout": logout}}))
    result = report("run", *OPTIONS[:3], profile)
    assert (result.code, result.wrong) == (0, set())
    assert "K5" in {check["rule"] for check in result.json["checks"] if check["status"] == "pass"}
    assert report("fuzz", *OPTIONS[:3], profile, "--cases", 20, "--seed", 1).json["failures"] == []


def test_a_declared_route_that_is_missing_has_no_verdict() -> None:
    result = run("lost-notes")
    assert (result.code, guards(result)["addNote"], guards(result)["report"]) == (3, "unchecked", "checked")
    assert fuzz("lost-notes").code == 3


def test_a_guard_that_the_user_took_out_is_unchecked_and_no_exit_3() -> None:
    result = run("", "--skip", "K1", "--skip", "G6")
    assert (result.code, guards(result)["report"]) == (0, "unchecked")


def test_a_forgery_that_only_a_probe_got_through_fails_its_check() -> None:
    result = run("drowsy")
    assert (result.code, guards(result)["report"], example(result)["routes"]) == (1, "broken", ["report"])
    assert fuzz("drowsy").code == 1


def test_a_refusal_that_holds_the_routes_data_is_a_bypass() -> None:
    result = run("chatty")
    assert (result.code, result.json["causes"][0]["who"], example(result)["routes"]) == (1, "anyone", ["report"])
    assert "revenue" in example(result)["got"]


def test_a_refusal_that_takes_effect_late_fails() -> None:
    result = run("queues")
    assert (result.code, example(result)["routes"]) == (1, ["addNote"])


def test_a_death_after_the_reply_is_traced_to_its_request() -> None:
    result = run("frail")
    death = example(result)
    assert (result.code, death["status"], death["output"]) == (1, "crash", "the key was nothing")
    assert "exited with 7" in death["got"]
    assert "credential/missing" in result.having("crash")
    assert "the key was nothing" in [failure.get("output") for failure in fuzz("frail").json["failures"]]


def test_a_death_that_no_request_repeats_is_still_a_failure() -> None:
    result = run("ages")
    assert (result.code, "server/stays-up" in result.having("crash")) == (1, True)


def test_a_5xx_is_quoted_with_the_output_of_that_request_alone() -> None:
    result = run("raises", "--only", "K1")
    outputs = [check["output"] for check in result.json["checks"] if check["status"] == "crash"]
    assert outputs and all(output.startswith("no session has") and "\n" not in output for output in outputs)


def test_a_lasting_503_is_no_verdict_and_no_cause() -> None:
    result = run("stalls")
    assert (result.code, result.json["causes"]) == (3, [])
    assert "pool is empty" in result.notes
