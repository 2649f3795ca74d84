"""Room and push servers whose designs are not the built-in protocol's: sound ones are clean, and holes are found."""

import json
from pathlib import Path

import pytest
from tool import HERE, Report, python, report

# For each design, its holes and the rule that each breaks.
ROOM_HOLES = {"signature-unchecked": "R3", "nonce-unchecked": "R6", "rooms-leak": "R9"}
REFUSED_SOCKET_HOLES = {"refused-hears": "R3", "refused-is-heard": "R3"}
ADDRESS_HOLES = {"always-production": "E2", "reaches-everybody": "P3", "unregister-ignored": "P7"}
HOLES = {
    "room-envelope": ROOM_HOLES,
    "room-first-message": {**ROOM_HOLES, **REFUSED_SOCKET_HOLES, "hears-before-first-message": "R3"},
    "room-closing": {**ROOM_HOLES, **REFUSED_SOCKET_HOLES, "second-secret-stored": "R1", "refused-gets-history": "R9"},
    "room-assigned": {"secret-prefix-compared": "R3", "rooms-leak": "R9"},
    "room-granted": {"deletion-ignored": "K5"},
    "room-silent": {**ROOM_HOLES, **REFUSED_SOCKET_HOLES},
    "room-ticket": {**ROOM_HOLES, "ticket-opens-any-room": "K3", "second-secret-stored": "R1"},
    "room-roles": {"guest-unchecked": "R3", "rooms-leak": "R9"},
    "push-assigned": {"key-opens-any-address": "K3", "reaches-everybody": "P3"},
    "push-one-address": {**ADDRESS_HOLES, "refused-is-sent": "S8"},
    "push-inboxes": {**ADDRESS_HOLES, "deletes-for-everybody": "P7"},
    "push-relay": {"always-production": "E2", "refused-is-sent": "S2"},
    "push-unattested-relay": {"always-production": "E2", "refused-is-sent": "K1"},
    "push-list-relay": {"stops-at-error": "D5"},
    "push-per-recipient": {
        **ADDRESS_HOLES,
        "game-signature-unchecked": "P2",
        "addresses-unscoped": "P3",
        "first-payload-for-all": "D2",
        "refused-is-sent": "P2",
    },
}


VERDICTS = {
    "room-envelope": {"F1": "absent", "F4": "holds"},
    "room-first-message": {"F4": "holds"},
    "room-closing": {"F4": "holds"},
    "room-silent": {"F4": "holds"},
    "room-ticket": {"F4": "holds"},
    "push-one-address": {"F2": "holds", "F3": "absent"},
    "room-assigned": {"F4": "holds"},
    "room-granted": {"F4": "absent"},
    "room-roles": {"F4": "holds"},
    "push-assigned": {"F2": "holds", "F3": "holds"},
    "push-inboxes": {"F2": "holds"},
    "push-relay": {"F2": "holds", "F3": "absent"},
    "push-unattested-relay": {"F1": "absent", "F2": "holds", "F3": "absent"},
    "push-list-relay": {"F2": "holds"},
    "push-per-recipient": {"F2": "holds", "F3": "holds"},
}


def play(command: str, name: str, *options: object, hole: str = "") -> Report:
    family, design = name.split("-", 1)
    target = ("--start", python(f"servers/{family}_designs.py"), "--profile", HERE / f"profiles/{name}.json5")
    return report(command, *target, *options, DESIGN=design, HOLE=hole, API_KEY="k-7be05a1c94d2f6")


def verdicts(run: Report) -> dict[str, str]:
    return {
        finding["id"]: "absent" if finding.get("note", "").startswith("absent by design") else finding["status"]
        for finding in run.json["findings"]
    }


@pytest.mark.parametrize("name", HOLES)
def test_a_sound_design_is_clean(name: str) -> None:
    run = play("run", name, "--strict")
    assert (run.code, run.wrong) == (0, set())
    assert VERDICTS[name].items() <= verdicts(run).items()
    fuzz = play("fuzz", name, "--cases", 40, "--seed", 1, "--corpus", "corpus")
    assert (fuzz.code, fuzz.json["failures"]) == (0, [])
    assert play("fuzz", name, "--cases", 1, "--corpus", "corpus").json["corpus"] == len(list(Path("corpus").iterdir()))


@pytest.mark.parametrize(
    ("name", "hole", "rule"), [(name, hole, rule) for name, holes in HOLES.items() for hole, rule in holes.items()]
)
def test_a_hole_breaks_its_rule(name: str, hole: str, rule: str) -> None:
    run = play("run", name, "--only", rule, hole=hole)
    assert run.code == 1
    assert rule in {check["rule"] for check in run.json["checks"] if check["status"] == "fail"}


def test_a_socket_that_never_authenticates_is_named() -> None:
    run = play("run", "room-first-message", "--only", "R3", hole="hears-before-first-message")
    assert "A socket that never authenticates takes part in the room." in [
        cause["title"] for cause in run.json["causes"]
    ]


@pytest.mark.parametrize("hole", ["refused-hears", "refused-is-heard"])
def test_a_socket_that_outlives_its_close_is_one_cause(hole: str) -> None:
    run = play("run", "room-closing", hole=hole)
    assert [cause["title"] for cause in run.json["causes"]] == [
        "A caller who is refused still hears the room, or is heard in it."
    ]


def test_a_broken_frame_is_sent_on_a_refused_socket_too() -> None:
    connect = {"path": "/${roomID}", "headers": {"X-Pass": "${credential('k-0e6b41f7c92a')}"}}
    Path("p.json5").write_text(json.dumps({"version": 1, "operations": {"connect": connect}}))
    start = f"NODE_PATH=/usr/share/nodejs node {HERE / 'servers/late_listener.cjs'}"
    run = report("run", "--start", start, "--profile", "p.json5", "--only", "input/room/odd-messages")
    assert [cause["title"] for cause in run.json["causes"]] == ["A request ends the server's process."]


def test_the_grant_of_an_earlier_address_is_not_sent_for_the_new_one() -> None:
    first, second = ({"do": "register", "actor": "a", "addresses": [{"address": term}]} for term in ("{x}", "{y}"))
    publish = {**first, "do": "publish"}
    steps = [
        {"do": "enrol", "actor": "a"},
        first,
        publish,
        second,
        {**publish, "deviations": ["credential:sendKey=again"]},
    ]
    assert replay("push-assigned", steps).having("pass") == {"scenario.json"}


def replay(name: str, steps: object, *options: str, hole: str = "") -> Report:
    Path("scenario.json").write_text(json.dumps({"version": 1, "steps": steps}))
    return play("replay", name, "scenario.json", *options, hole=hole)


def test_the_model_lets_anyone_into_a_room_with_no_guard() -> None:
    room = {"actor": "a", "values": {"roomID": "{r}"}}
    silent = {**room, "do": "connect", "deviations": ["no-first-message"]}
    for steps in ([{**room, "do": "connect"}], [{**room, "do": "registerRoom"}, silent]):
        assert replay("room-public", steps).having("pass") == {"scenario.json"}


def test_the_model_does_not_judge_a_token_that_the_profile_cannot_decode() -> None:
    text = (HERE / "profiles/push-list-relay.json5").read_text()
    Path("p.json5").write_text(text.replace("${token}", "${hex(unhex(token))}"))
    steps = [{"do": "publish", "actor": "a", "values": {"token": "{a}f"}, "addresses": [{"address": "{x}"}]}]
    assert replay("push-list-relay", steps, "--profile", "p.json5").having("pass") == {"scenario.json"}


@pytest.mark.parametrize("then", ["send", "connect"])
def test_the_model_lets_a_room_with_roles_end_when_one_leaves(then: str) -> None:
    host, guest = (
        {"do": "connect", "actor": role, "values": {"roomID": "{r}", "role": role}} for role in ("host", "guest")
    )
    steps = [
        {"do": "registerRoom", "actor": "host", "values": {"roomID": "{r}"}},
        host,
        guest,
        *[{"do": "send", "actor": "guest"}] * 4,
        {"do": "close", "actor": "guest"},
        host if then == "connect" else {"do": "send", "actor": "host"},
    ]
    assert replay("room-roles", steps, hole="ends-with-guest").having("pass") == {"scenario.json"}


def test_the_jwt_of_a_server_with_its_own_apns_key_is_not_judged() -> None:
    run = play("run", "push-relay", "--only", "D1", hole="own-apns-key")
    assert (run.wrong, run.having("skip")) == (set(), {"push/jwt/signature", "push/jwt/claims"})


@pytest.mark.parametrize(("name", "code"), [("push-relay", 0), ("push-unattested-relay", 1)])
def test_a_long_push_is_refused_only_if_the_caller_hears_of_it(name: str, code: int) -> None:
    assert play("run", name, "--only", "push/payload/too-long", hole="size-left-to-apns").code == code


def test_a_ticket_for_another_room_breaks_the_finding_about_rooms() -> None:
    assert verdicts(play("run", "room-ticket", hole="ticket-opens-any-room"))["F4"] == "broken"
