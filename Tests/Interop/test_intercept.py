"""`--intercept`, on servers that name Apple's hosts and root. Each runs where there is no network but loopback."""

import shlex
import sys
import textwrap
from pathlib import Path

import pytest
from isolating import CHAIN, NEEDS_ISOLATION, RELAY, ROOT, isolated
from tool import HERE, SERVE, Report, call, python

pytestmark = NEEDS_ISOLATION

NODE = f"node {shlex.quote(str(HERE / 'servers/apple_bound.cjs'))}"
PYTHON = python("servers/apple_bound.py")


@pytest.fixture(autouse=True)
def with_root_as_constant(in_empty_folder: None) -> None:
    Path("root.cjs").write_text(f"module.exports = `{ROOT}`;")


def printed_by(program: str, *options: object, **environment: str) -> tuple[str, Report]:
    """Runs a program under `--intercept`, just before the reference server."""
    run = isolated("run", f"({program}) > out.txt 2>&1; exec {SERVE}", "--intercept", *CHAIN, *options, **environment)
    return Path("out.txt").read_text().strip(), run


def script(name: str, text: str) -> str:
    Path(name).write_text(textwrap.dedent(text))
    return shlex.join([sys.executable if name.endswith(".py") else "node", name])


def test_a_node_server_with_the_root_as_a_constant_enrols_a_device() -> None:
    run = isolated("run", NODE, *CHAIN, "--intercept")
    assert (run.code, len(run.having("pass"))) == (0, 2)
    assert "replaced Apple's App Attest root by the test root, in Node" in run.notes
    plain = isolated("run", NODE, *CHAIN)
    assert (plain.code, "add --intercept" in plain.notes) == (3, True)


def test_dreiattest_enrols_a_device() -> None:
    options = (python("servers/dreiattest_site.py"), "--profile", HERE / "profiles/dreiattest.json5", *CHAIN)
    run = isolated("run", *options, "--intercept")
    assert (run.code, len(run.having("pass"))) == (0, 2)
    assert "by the test root, in Python" in run.notes
    assert "add --intercept" in isolated("run", *options).notes


@pytest.mark.parametrize(
    ("start", "environment"),
    [
        (NODE, {}),
        (PYTHON, {"SENDER": "aioapns"}),
        (PYTHON, {"SENDER": "aioapns", "LOOP": "uvloop"}),
        (PYTHON, {"SENDER": "httpx", "HTTPS_PROXY": "http://127.0.0.1:9"}),
        (PYTHON, {"SENDER": "curl"}),
    ],
    ids=["node", "aioapns", "uvloop", "httpx-beside-a-proxy", "curl"],
)
def test_pushes_to_apples_hosts_reach_the_sink(start: str, environment: dict[str, str]) -> None:
    options = (*RELAY, "--only", "F2,D1,D7", "--intercept")
    run = isolated("run", start, *options, **environment)
    assert (run.code, run.findings[1]) == (0, "holds")
    assert "api.push.apple.com" in run.notes
    assert isolated("run", start, *options, HOLE="1", **environment).findings[1] == "broken"


def test_fuzz_and_replay_intercept_too() -> None:
    found = isolated("fuzz", NODE, *RELAY, "--intercept", "--cases", 100, "--fail-fast", "--seed", 1, HOLE="1")
    # The server takes any text for a token, which breaks the should rule D6.
    assert {failure["rule"] for failure in found.json["failures"]} - {"D6"} == {"E2"}
    assert isolated("replay", NODE, "fuzz-out", *RELAY, "--intercept", HOLE="1").code == 1
    assert isolated("replay", NODE, "fuzz-out", *RELAY, "--intercept").code == 0


@pytest.mark.parametrize(("start", "sender"), [(NODE, ""), (PYTHON, "aioapns")], ids=["node", "aioapns"])
def test_the_report_suggests_it(start: str, sender: str) -> None:
    run = isolated("run", start, *RELAY, "--only", "F2", "--timeout", 2, SENDER=sender)
    assert run.code == 3
    assert "add --intercept" in run.notes


@pytest.mark.parametrize(
    ("command", "limit", "escaping", "tried"),
    [("run", (), "*", 1), ("run", (), "api.push.apple.com", 2), ("fuzz", ("--cases", 20), "*", 1)],
)
def test_publishing_stops_when_a_push_escapes(
    command: str, limit: tuple[object, ...], escaping: str, tried: int
) -> None:
    options = (*RELAY, "--intercept", "--timeout", 2, *limit)
    run = isolated(command, PYTHON, *options, SENDER="curl", CURL_OPTIONS=f"--noproxy {escaping}")
    assert run.code == 3
    assert "publishing was stopped" in run.notes
    assert len(Path("pushes.log").read_text().split()) == tried


def test_the_proxy_forwards_nothing() -> None:
    fetch = "curl -s -o /dev/null -w '%{http_connect} %{http_code} '"
    hosts = ["other.invalid", "198.51.100.7:8443", "data.appattest.apple.com/v1/attestationData"]
    output, run = printed_by("; ".join(f"{fetch} https://{host}" for host in hosts))
    assert output == "200 502 200 502 200 405"
    assert "The server called 198.51.100.7, other.invalid, and the sink answered with 502" in run.notes


CALLERS = {
    "call.mjs": """
        import https from 'node:https';
        for (const url of process.argv.slice(2)) {
          const reply = await fetch(url, { method: 'POST', body: 'x'.repeat(200_000) }).catch(() => {});
          const own = await new Promise((done) => https.get(url, { ca: [] }, done).on('error', () => done()));
          own?.resume();
          console.log(reply?.status === own?.statusCode && reply ? (await reply.json()).answer ?? reply.status : 'none');
        }
    """,
    "proxied.py": """
        import sys, httpx
        for url in sys.argv[1:]:
            try:
                reply = httpx.post(url, content="x" * 200_000)
                print(reply.json().get("answer", reply.status_code))
            except httpx.ConnectError:
                print("none")
    """,
    "direct.py": """
        import sys, httpx, uvloop
        async def main():
            for url in sys.argv[1:]:
                try:
                    plain = httpx.get(url, trust_env=False)
                    async with httpx.AsyncClient(trust_env=False, http2=True) as client:
                        reply = await client.post(url, content="x" * 200_000)
                    print(plain.text == reply.text and reply.json().get("answer", reply.status_code))
                except httpx.ConnectError:
                    print("none")
        uvloop.run(main())
    """,
}


@pytest.mark.parametrize("caller", CALLERS)
def test_every_outside_host_ends_at_the_sink(caller: str) -> None:
    Path("answer.json").write_text('{"answer": "stubbed"}')
    hosts = ["Model.invalid", "paid.invalid", "198.51.100.7", "db.inside.invalid", "outside-inside.invalid"]
    program = " ".join([script(caller, CALLERS[caller]), *(f"https://{host}/v1" for host in hosts)])
    stubs = ("--stub", "model.invalid=answer.json", "--stub", "unused.invalid=answer.json")
    output, run = printed_by(program, *stubs, NO_PROXY=".inside.invalid", HTTPS_PROXY="http://127.0.0.1:9")
    assert output.split() == ["stubbed", "502", "502", "none", "502"]
    assert "called 198.51.100.7, outside-inside.invalid, paid.invalid, and the sink answered with 502" in run.notes
    assert "called model.invalid, and --stub answered" in run.notes
    assert "No call to unused.invalid" in run.notes


@pytest.mark.parametrize("stub", ["model.invalid", "https://model.invalid=a", "api.push.apple.com=a", "m.invalid=none"])
def test_a_stub_that_could_not_answer_is_refused(stub: str) -> None:
    Path("a").write_text("{}")
    assert call("run", "--start", "true", "--intercept", "--stub", stub).returncode == 2


def test_the_users_own_settings_keep_working() -> None:
    Path("own").mkdir()
    Path("own/sitecustomize.py").write_text("import builtins; builtins.OWN = 'site'")
    Path("own/preload.cjs").write_text("globalThis.OWN = 'preload';")
    in_python = script("show.py", "import os; print(OWN, os.environ['NO_PROXY'][:14])")
    own = {"PYTHONPATH": "own", "NODE_OPTIONS": "--require ./own/preload.cjs", "NO_PROXY": "inside.invalid"}
    output, _ = printed_by(f"{in_python}; node -p OWN", **own)
    assert output.split() == ["site", "inside.invalid", "preload"]


def test_a_server_refreshes_a_receipt_at_apples_host() -> None:
    program = """
        const url = 'https://data-development.appattest.apple.com/v1/attestationData';
        console.log(await (await fetch(url, { method: 'POST' })).text());
    """
    output, run = printed_by(script("refresh.mjs", program))
    assert output == '{"reason":"Unauthorized"}'
    assert "refused the server's request for a receipt with 401 Unauthorized, since the JWT does not have" in run.notes


def test_it_needs_a_started_server() -> None:
    result = call("run", "http://127.0.0.1:9", "--intercept")
    assert (result.returncode, b"--intercept goes with --start" in result.stderr) == (2, True)
    assert b"--stub goes with --intercept" in call("run", "--start", "true", "--stub", "a.invalid=a").stderr
    assert call("run", "--start", "true", "--intercept", "--apple-root-only").returncode == 2
