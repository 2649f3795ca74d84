"""The binary as a shell uses it."""

import base64
import json
import os
import re
import shlex
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import cbor2
import junitparser
import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec
from tool import BINARY, SERVE, call, report, running

FAULTY = ("--start", SERVE + " --fault room-key-from-query", "--only", "R4")


@pytest.mark.parametrize(
    ("words", "hint"),
    [
        ("rnu", "Did you mean 'run'?"),
        ("run --strat x", "Did you mean '--start'?"),
        ("explain room/connect/secret-in-qeury", "Did you mean 'room/connect/secret-in-query'?"),
        ("serve --fault legacy-baerer", "Did you mean 'legacy-bearer'?"),
        ("run", "nothing has a default target"),
        ("run localhost:1", "must start with http://"),
        ("fuzz http://server.invalid", "--allow-remote"),
        ("run --start true --report json:/dev/null/x", "/dev/null"),
        ("mint assertion --challenge x", "attestcheck init"),
        ("run --start true --require=", "--require is empty"),
        ("run --start true --report json:r --report html:./r", "would replace the other"),
    ],
)
def test_bad_usage(words: str, hint: str) -> None:
    result = call(*words.split())
    assert result.returncode == 2
    assert hint in result.stderr.decode()


def test_every_command_has_help_with_an_example() -> None:
    commands = [line.split()[0] for line in call("--help").stdout.decode().split("\n\n")[2].splitlines()]
    assert len(commands) == 18
    for command in commands:
        assert f"attestcheck {command}" in call(command, "--help").stdout.decode().split("Example:")[1]


def test_version() -> None:
    assert re.fullmatch(rb"attestcheck \d+\.\d+\.\d+\n", call("--version").stdout)


@pytest.mark.parametrize(("setting", "is_coloured"), [("", True), ("1", False)])
def test_no_color_on_a_terminal(setting: str, is_coloured: bool) -> None:
    screen, terminal = os.openpty()
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": setting}
    subprocess.run([BINARY, "run", *FAULTY], stdout=terminal, env=environment, check=False)
    shown = os.read(screen, 1 << 16)
    os.close(terminal)
    os.close(screen)
    assert (b"BROKEN" in shown, b"\x1b[" in shown) == (True, is_coloured)


def test_the_reference_server_keeps_what_it_acknowledged_through_sigkill() -> None:
    run = report("run", "--start", SERVE, "--slow", "--strict", "--only", "T1,T2")
    assert (run.code, len(run.having("pass"))) == (0, 10)


def test_init_keeps_its_keys_private_and_never_replaces_them() -> None:
    call("init")
    keys = Path(".attestcheck/keys.json").read_bytes()
    assert call("init").returncode == 0
    assert call("init", "--app-id", "OTHER.app").returncode == 2
    assert Path(".attestcheck/keys.json").read_bytes() == keys
    assert {Path(".attestcheck", name).stat().st_mode & 0o777 for name in ("keys.json", "server.env")} == {0o600}


def test_mint_is_a_device_that_remembers() -> None:
    call("init")
    lines = [
        call("mint", kind, "--challenge", "abc").stdout for kind in ("attestation", "assertion", "assertion", "receipt")
    ]
    minted = [json.loads(line) for line in lines]
    assert len({item["keyID"] for item in minted}) == 1
    assert [item.get("counter") for item in minted] == [None, 1, 2, None]
    Path("attestation.json").write_bytes(lines[0])
    assert call("verify", "--challenge", "abc", "--public-key", "attestation.json", stdin=lines[1]).returncode == 0
    broken = call("mint", "assertion", "--challenge", "abc", "--with", "other-key").stdout
    answers = call("verify", "--lines", stdin=b"".join([*lines, broken, b"junk\n"])).stdout.splitlines()
    assert [json.loads(line)["verdict"] for line in answers] == ["accept"] * 4 + ["refuse", "skip"]


def test_verify_reads_pasted_objects_and_names_mix_ups() -> None:
    call("init")
    raw = call("mint", "attestation", "--client-data-base64", "c2VjcmV0", "--format", "raw").stdout
    wrapped = base64.encodebytes(raw).replace(b"\n", b"\r\n")
    escaped = json.dumps(wrapped.decode()).replace("/", "\\/").encode()
    for form in (
        raw,
        raw.hex().encode(),
        base64.urlsafe_b64encode(raw),
        b"\xef\xbb\xbf" + wrapped,
        escaped,
        wrapped.decode().encode("utf-16"),
    ):
        assert call("verify", "--challenge", "secret", stdin=form).returncode == 0
    assert b"[1204] App ID: ATTESTCHK1.com.example.attestcheck" in call("inspect", stdin=raw).stdout
    result = call("verify", "--challenge", "c2VjcmV0", stdin=raw)
    assert result.returncode == 1
    assert b"decoded bytes (base64), not its text" in result.stdout


def test_inspect_says_what_an_input_is() -> None:
    def inspect(data: bytes) -> str:
        return call("inspect", stdin=data).stdout.decode()

    call("init")
    mint = ("mint", "attestation", "--challenge", "a", "--format", "raw")
    sound = call(*mint).stdout
    assert "!" not in inspect(sound)
    assert "! not the COSE key's SHA-256" in inspect(call(*mint, "--with", "credential-id=flip:0").stdout)
    assert "! not the SHA-256 of the leaf's App ID" in inspect(call(*mint, "--with", "rp-id-hash=flip:0").stdout)
    assert inspect(json.dumps({"attestationObject": base64.b64encode(sound).decode()}).encode()) == inspect(sound)
    wrapped = inspect(cbor2.dumps({"blob": sound}))
    assert wrapped.startswith("a CBOR map") and "aaguid" in wrapped
    root = Path(".attestcheck/root.pem").read_bytes()
    assert inspect(root).startswith("certificate")
    assert b"is a certificate" in call("verify", "--challenge", "a", stdin=root).stderr


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b"\x81" * 100_000, b"nests"), (b"\x9a\x10\0\0\0", b"declares a length"), (b"\x30\x80" * 100_000, b"nests")],
    ids=["cbor-depth", "cbor-length", "asn1-depth"],
)
def test_hostile_objects_are_refused_by_name(data: bytes, cause: bytes) -> None:
    for command in ("verify", "inspect"):
        result = call(command, stdin=data)
        assert (result.returncode, cause in result.stdout + result.stderr) == (1, True)


def test_junit() -> None:
    assert call("run", *FAULTY, "--report", "junit:out/r.xml").returncode == 1
    cases = [case for suite in junitparser.JUnitXml.fromfile("out/r.xml") for case in suite]
    assert (len(cases), sum(not case.is_passed for case in cases)) == (4, 2)


def test_fuzz_baseline_and_explain() -> None:
    options = ("--start", SERVE + " --fault counter-unchecked", "--cases", 100, "--seed", 1, "--jobs", 1, "--no-shrink")
    found = report("fuzz", *options, "--write-baseline", "known")
    signature = found.json["failures"][0]["signature"]
    assert (found.code, signature in Path("known").read_text()) == (0, True)
    assert b"S4 (must" in call("explain", signature).stdout
    assert b"COSE" in call("explain", "other-cose-key").stdout


def test_a_started_servers_output_shows_no_secret_and_commands_no_runner() -> None:
    Path("start.sh").write_text(
        'echo "no mail for $SMTP_PASS at $DATABASE_URL"; echo "login as ${DATABASE_URL#*app:}"; echo ::error::mine; exit 1'
    )
    secrets = {"SMTP_PASS": "sesame one", "DATABASE_URL": "mysql://app:sesametwo@db/x"}
    for command in ("run", "fuzz"):
        output = call(command, "--start", "OWN_TOKEN=sesame3 sh start.sh", stdin=b"", **secrets).stdout.decode()
        assert "no mail for <hidden> at mysql://app:<hidden>@db/x" in output
        assert "sesame" not in output
        assert not any(line.strip().startswith("::") for line in output.splitlines())


def test_a_finding_holds_without_the_checks_that_a_profile_has_no_part_in() -> None:
    Path("p.json").write_text('{"extends": "protocol", "operations": {"unregister": null}}')
    options = ("--start", SERVE, "--profile", "p.json", "--only", "F1", "--leaked-bearer", "old-secret")
    assert report("run", *options).findings[0] == "holds"


def test_halves_apart_and_ipv6() -> None:
    with running(SERVE) as (push, _), running(SERVE) as (rooms, _):
        both = report("run", f"http://127.0.0.1:{push}", "--room-url", f"ws://127.0.0.1:{rooms}", "--only", "F2,F4")
        alone = report("run", "--room-url", f"http://127.0.0.1:{rooms}")
    assert (both.findings[1], both.findings[3]) == ("holds", "holds")
    assert (alone.code, alone.findings[:4]) == (0, ["not-checked"] * 3 + ["holds"])
    server = subprocess.Popen([BINARY, "serve", "--listen", "::1", "--port", "0"], stdout=subprocess.PIPE, text=True)
    try:
        if not (line := server.stdout.readline() if server.stdout else ""):
            pytest.skip("this machine has no IPv6 loopback")
        assert report("run", line.split()[-1], "--only", "F4").findings[3] == "holds"
    finally:
        server.kill()
        server.wait()


def test_dry_run_sends_nothing() -> None:
    output = call("run", "--start", "touch started", "--dry-run")
    assert (output.returncode, Path("started").exists()) == (0, False)
    assert b"> POST /attest/register" in output.stdout
    assert b'signed clientData: "push-request-v1\\nPOST' in output.stdout


@pytest.mark.parametrize("folder", ["plain", "Ada's $app", "both ' and \" #1"])
def test_a_shell_and_node_read_what_init_writes(folder: str) -> None:
    call("init", folder)
    root = Path(folder, "root.pem").resolve()
    show = "console.log(JSON.stringify([process.env.APP_ATTEST_ROOT_CERT_FILE, process.env.APP_ATTEST_ROOT_CERT_PEM]))"
    readers = [["sh", "-c", '. "./$1/server.sh" && node -e "$2"', "sh", folder, show]]
    if b"--env-file" in subprocess.check_output(["node", "--help"]):
        readers.append(["node", f"--env-file={folder}/server.env", "-e", show])
    for reader in readers:
        assert json.loads(subprocess.check_output(reader)) == [str(root), root.read_text()]


@pytest.mark.parametrize(
    ("words", "remark"),
    [
        ("--timeout 1 --timeout 2", "only the last counts"),
        ("--skip=", "--skip is empty"),
        ("--dry-run --strict", "--strict has no effect with --dry-run"),
    ],
)
def test_an_option_without_effect_is_named(words: str, remark: str) -> None:
    assert remark in call("run", *FAULTY, *words.split()).stderr.decode()


def test_a_printed_command_holds_no_secret_and_is_refused_as_it_stands() -> None:
    Path("p.json").write_text('{"extends": "protocol", "headers": {"X-Key": "${env(\'KEY\')}"}}')
    options = ("--profile", "p.json", "--leaked-bearer", "shipped-in-every-build", "--only", "request/bearer")
    for command in ("run", "fuzz"):
        start = ("--start", f"KEY=sesame {SERVE} --fault legacy-bearer,counter-unchecked")
        rest = options if command == "run" else (*options[:4], "--seed", 1, "--fail-fast")
        output = call(command, *start, *rest, KEY="sesame").stdout.decode()
        again = re.findall(r"again +attestcheck (.*)", output)[0]
        assert "sesame" not in output and "shipped-in" not in output
        result = call(*shlex.split(again), KEY="sesame")
        assert (result.returncode, b"placeholder" in result.stderr) == (2, True)


def test_verify_reads_a_key_as_a_jwk() -> None:
    call("init")
    for kind, data in [("attestation", "--challenge"), ("assertion", "--client-data")]:
        Path(kind).write_bytes(call("mint", kind, data, "a", "--format", "base64").stdout)
    scalar = base64.b64decode(json.loads(next(Path(".attestcheck/devices").glob("*.json")).read_text())["key"])
    key = ec.derive_private_key(int.from_bytes(scalar), ec.SECP256R1()).public_key()
    jwk = jwt.algorithms.ECAlgorithm.to_jwk(key, as_dict=True)
    for curve, code in [("P-256", 0), ("secp256k1", 2)]:
        Path("key.json").write_text(json.dumps({**jwk, "crv": curve}, indent=2), encoding="utf-8-sig")
        assert call("verify", "assertion", "--client-data", "a", "--public-key", "key.json").returncode == code


@pytest.mark.parametrize(("key", "value"), [("environment", "Production"), ("generation", "iOS-27")])
def test_a_device_file_that_is_nearly_right_is_refused(key: str, value: str) -> None:
    call("init")
    call("mint", "attestation", "--challenge", "a", "--device", "phone")
    file = Path(".attestcheck/devices/phone.json")
    file.write_text(json.dumps({**json.loads(file.read_text()), key: value}))
    result = call("mint", "attestation", "--challenge", "a", "--device", "phone")
    assert (result.returncode, f"Did you mean '{value.lower()}'" in result.stderr.decode()) == (2, True)


def test_junits_root_has_only_what_its_schema_allows() -> None:
    root = ElementTree.fromstring(call("run", "--start", SERVE, "--only", "A3", "--report", "junit:-").stdout)
    assert set(root.attrib) == {"name", "time", "tests", "failures", "errors"}
    assert sum(int(suite.attrib["skipped"]) for suite in root) > 0
