"""`attestcheck sink`, against real APNs clients and against traffic that is no client's."""

import asyncio
import base64
import json
import os
import re
import resource
import socket
import ssl
import subprocess
import time
import uuid
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

import aioapns
import h2.connection
import h2.events
import httpx
import pytest
from asn1crypto import core
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from standing_in import TOKEN, Sink, standing_in
from tool import HERE, call, shell

PATH = f"/3/device/{TOKEN}"
ALERT = {"aps": {"alert": "Hello"}}
SHUTDOWN = '{"reason":"Shutdown"}'
OTHER_KEY = (
    ec.generate_private_key(ec.SECP256R1())
    .private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    .decode()
)


@pytest.fixture
def sink() -> Iterator[Sink]:
    with standing_in() as started:
        yield started


def address(sink: Sink) -> tuple[str, int]:
    return "127.0.0.1", httpx.URL(sink.url()).port or 0


def test_aioapns(sink: Sink, caplog: pytest.LogCaptureFixture) -> None:
    class ToSink(aioapns.connection.APNsProductionClientProtocol):
        APNS_SERVER, APNS_PORT = address(sink)

    async def send() -> None:
        client = aioapns.APNs(
            key=sink.settings["APNS_KEY_PEM"],
            key_id=sink.settings["APNS_KEY_ID"],
            team_id=sink.settings["APP_TEAM_ID"],
            topic=sink.settings["APP_BUNDLE_ID"],
            ssl_context=ssl.create_default_context(cafile=sink.settings["APNS_CA_FILE"]),
        )
        client.pool.protocol_class = ToSink

        async def push() -> aioapns.common.NotificationResult:
            return await client.send_notification(aioapns.NotificationRequest(TOKEN, ALERT, time_to_live=60))

        assert (await push()).is_successful
        assert all(result.is_successful for result in await asyncio.gather(*(push() for _ in range(50))))
        sink.choose(410)
        gone = await push()
        assert (gone.status, gone.description) == ("410", "Unregistered")
        assert abs((gone.timestamp or 0) / 1000 - time.time()) < 60
        sink.choose("goaway")
        connections = len(client.pool.connections)
        assert (await push()).is_successful
        while len(client.pool.connections) == connections:
            await asyncio.sleep(0.01)
        assert (await push()).is_successful
        client.pool.close()

    asyncio.run(asyncio.wait_for(send(), 60))
    assert SHUTDOWN in caplog.text
    assert {(each["protocol"], each["tls"]) for each in sink.requests()} == {("HTTP/2", True)}


def test_httpx(sink: Sink) -> None:
    with sink.client("sandbox") as client:
        client.headers.update(sink.headers())
        first = client.post(PATH, json=ALERT)
        assert (first.http_version, first.status_code, first.content) == ("HTTP/2", 200, b"")
        assert uuid.UUID(first.headers["apns-id"]) != uuid.UUID(first.headers["apns-unique-id"])
        sink.choose("Unregistered")
        gone = client.post(PATH, json=ALERT)
        assert (gone.status_code, gone.json()["reason"]) == (410, "Unregistered")
        assert gone.extensions["network_stream"] is first.extensions["network_stream"]
        sink.choose("goaway")
        # Where it reads the reply and the GOAWAY together, httpx reports only the latter.
        try:
            assert client.post(PATH, json=ALERT).status_code == 200
        except httpx.RemoteProtocolError as error:
            assert "ConnectionTerminated error_code:0" in str(error)
        after = client.post(PATH, json=ALERT)
        assert after.status_code == 200
        assert after.extensions["network_stream"] is not first.extensions["network_stream"]


def test_a_jwt_is_taken_in_each_form_that_apple_takes(sink: Sink) -> None:
    def push(key_pem: str, encode: Callable[[bytes], bytes]) -> httpx.Response:
        header = {"alg": "ES256", "kid": sink.settings["APNS_KEY_ID"]}
        claims = {"iss": sink.settings["APP_TEAM_ID"], "iat": int(time.time()), "note": "???>>>"}
        signed = b".".join(encode(json.dumps(part).encode()) for part in (header, claims))
        key = serialization.load_pem_private_key(key_pem.encode(), None)
        assert isinstance(key, ec.EllipticCurvePrivateKey)
        token = signed + b"." + encode(key.sign(signed, ec.ECDSA(hashes.SHA256())))
        with sink.client() as client:
            return client.post(
                PATH, json=ALERT, headers={**sink.headers(), "authorization": f"bearer {token.decode()}"}
            )

    for encode in (base64.b64encode, base64.urlsafe_b64encode):
        assert push(sink.settings["APNS_KEY_PEM"], encode).status_code == 200
    refused = push(OTHER_KEY, base64.b64encode)
    assert (refused.status_code, refused.headers["content-type"]) == (403, "application/json")


def test_a_client_certificate_takes_the_place_of_the_jwt(sink: Sink) -> None:
    shell("openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=pusher -keyout key.pem -out certificate.pem")
    context = ssl.create_default_context(cafile=sink.settings["APNS_CA_FILE"])

    def push() -> int:
        with httpx.Client(http2=True, verify=context, trust_env=False) as client:
            topic = {"apns-topic": sink.settings["APP_BUNDLE_ID"]}
            return client.post(sink.url() + PATH, json=ALERT, headers=topic).status_code

    assert push() == 403
    context.load_cert_chain("certificate.pem", "key.pem")
    assert push() == 200


def test_node_http2(sink: Sink) -> None:
    def push() -> dict[str, object]:
        headers = json.dumps({":path": PATH, **sink.headers()})
        command = ["node", str(HERE / "clients/push.cjs"), sink.url(), sink.settings["APNS_CA_FILE"], headers]
        return dict(json.loads(subprocess.check_output(command, timeout=60)))

    assert push() == {"status": 200, "body": ""}
    sink.choose(410)
    assert re.fullmatch(r'\{"reason":"Unregistered","timestamp":\d{13}\}', str(push()["body"]))
    sink.choose("goaway")
    assert push() == {"status": 200, "body": "", "goaway": {"code": 0, "data": SHUTDOWN}}


@pytest.mark.parametrize("scheme", ["https", "http"])
def test_nghttp(sink: Sink, scheme: str) -> None:
    def push(*more: str) -> str:
        Path("alert.json").write_text(json.dumps(ALERT))
        headers = [f"--header={name}: {value}" for name, value in sink.headers().items()]
        urls = [sink.url().replace("https", scheme) + path for path in (PATH, *more)]
        return subprocess.check_output(["nghttp", "-v", "--no-dep", "-d", "alert.json", *headers, *urls], text=True)

    delivered = push()
    assert ":status: 200" in delivered
    assert "recv DATA" not in delivered
    assert re.findall(r"MAX_CONCURRENT_STREAMS\(0x03\):(\d+)", delivered)[1:] == ["1", "1000"]
    sink.choose(410)
    assert re.search(r':status: 410.*"reason":"Unregistered"', push(), re.DOTALL)
    # nghttp leaves as soon as it has its replies, so a late one keeps it listening.
    sink.choose("goaway", token="cd" * 32)
    sink.choose(200, seconds=0.2)
    assert re.search(rf"recv GOAWAY.*\n.*NO_ERROR.*{re.escape(SHUTDOWN)}", push("/3/device/" + "cd" * 32))


def test_requests_are_validated_as_apple_documents(sink: Sink) -> None:
    def bearer(token: str) -> dict[str, str]:
        return {"authorization": f"bearer {token}"}

    bundle = sink.settings["APP_BUNDLE_ID"]
    cases: list[tuple[Mapping[str, str | None], int, str | None]] = [
        ({"apns-id": str(uuid.uuid4()).upper(), "apns-priority": "1", "apns-expiration": "0"}, 200, None),
        ({"apns-push-type": "voip", "apns-topic": bundle + ".voip", "apns-collapse-id": "x" * 64}, 200, None),
        ({"authorization": None}, 403, "MissingProviderToken"),
        (bearer("a.b.c"), 403, "InvalidProviderToken"),
        (bearer(sink.provider_token(APNS_KEY_PEM=OTHER_KEY)), 403, "InvalidProviderToken"),
        (bearer(sink.provider_token(APNS_KEY_ID="OTHERKEY00")), 403, "InvalidProviderToken"),
        (bearer(sink.provider_token(APP_TEAM_ID="OTHERTEAM0")), 403, "InvalidProviderToken"),
        (bearer(sink.provider_token(age=-86400)), 403, "InvalidProviderToken"),
        (bearer(sink.provider_token(age=3700)), 403, "ExpiredProviderToken"),
        ({"apns-topic": None}, 400, "MissingTopic"),
        ({"apns-topic": "com.example.other"}, 400, "TopicDisallowed"),
        ({"apns-push-type": "liveactivity"}, 400, "BadTopic"),
        ({"apns-push-type": "silent"}, 400, "InvalidPushType"),
        ({"apns-priority": "high"}, 400, "BadPriority"),
        ({"apns-priority": "10", "apns-push-type": "background"}, 400, "BadPriority"),
        ({"apns-expiration": "1800000000000"}, 400, "BadExpirationDate"),
        ({"apns-id": uuid.uuid4().hex}, 400, "BadMessageId"),
        ({"apns-collapse-id": "x" * 65}, 400, "BadCollapseId"),
    ]
    for headers, status, reason in cases:
        with sink.client() as client:
            sent = {name: value for name, value in {**sink.headers(), **headers}.items() if value}
            reply = client.post(PATH, json=ALERT, headers=sent)
        assert (reply.status_code, reply.json()["reason"] if reason else None) == (status, reason), headers
        assert "apns-id" in reply.headers

    with sink.client() as client:
        client.headers.update(sink.headers())
        twice = [("apns-priority", "5"), ("apns-priority", "5")]
        for reply, status, reason in [
            (client.get(PATH), 405, "MethodNotAllowed"),
            (client.post("/3/devices", json=ALERT), 404, "BadPath"),
            (client.post("/3/device/", json=ALERT), 400, "MissingDeviceToken"),
            (client.post("/3/device/" + "g" * 64, json=ALERT), 400, "BadDeviceToken"),
            (client.post(PATH, json=ALERT, headers=twice), 400, "DuplicateHeaders"),
            (client.post(PATH), 400, "PayloadEmpty"),
            (client.post(PATH, content=b" " * 4097), 413, "PayloadTooLarge"),
            (client.post(PATH, content=b" " * 200_000), 413, "PayloadTooLarge"),
        ]:
            assert (reply.status_code, reply.json()["reason"]) == (status, reason)
        assert client.post(PATH, content=json.dumps(ALERT).ljust(4096)).status_code == 200
        renewals = [client.post(PATH, json=ALERT, headers=bearer(sink.provider_token())) for _ in range(2)]
        assert [reply.status_code for reply in renewals] == [200, 429]


def test_a_test_reads_and_steers_it(sink: Sink) -> None:
    assert sink.process.stdout
    with sink.client() as client:
        client.headers.update(sink.headers())
        client.post(PATH, json=ALERT)
        line = sink.process.stdout.readline()
        assert sink.requests() == [json.loads(line)]
        assert json.loads(line).items() >= {"token": TOKEN, "environment": "production", "payload": ALERT}.items()
        assert b"bearer" not in line

        sink.choose("stall")
        with pytest.raises(httpx.ReadTimeout):
            client.post(PATH, json=ALERT, timeout=0.3)
        sink.choose("close")
        with pytest.raises(httpx.TransportError):
            client.post(PATH, json=ALERT)
        sink.choose("TooManyRequests", seconds=0.2)
        late = client.post(PATH, json=ALERT)
        assert (late.status_code, late.elapsed.total_seconds() >= 0.2) == (429, True)
        assert "Did you mean 'Unregistered'" in sink.control("PUT", f"replies/{TOKEN}", {"status": "Unregisterd"}).text
        for _ in range(3):
            sink.choose("ExpiredProviderToken")
            assert client.post(PATH, json=ALERT).status_code == 403
            client.headers.update(sink.headers())
        sink.control("DELETE", "replies")
        sink.control("DELETE", "requests")

        # Nobody reads its output from here on.
        assert {client.post(PATH, json={"n": number}).status_code for number in range(1300)} == {200}
    kept = sink.control("GET", "requests").json()
    assert (len(kept["requests"]), kept["dropped"], kept["requests"][-1]["payload"]) == (1000, 300, {"n": 1299})


@pytest.mark.parametrize("headers", [{"Origin": "null"}, {"Host": "rebound.invalid"}, {"Host": "127.0.0.1.invalid:80"}])
def test_a_web_page_can_neither_read_nor_steer_it(sink: Sink, headers: dict[str, str]) -> None:
    with sink.client() as client:
        assert client.post(PATH, json=ALERT, headers={**sink.headers(), **headers}).status_code == 200
    for method in ("GET", "DELETE"):
        url = f"{sink.settings['APNS_SANDBOX_URL']}/sink/requests"
        assert httpx.request(method, url, headers=headers, trust_env=False).status_code == 403
    assert len(sink.requests()) == 1


def test_it_takes_a_key_of_the_users() -> None:
    Path("AuthKey.p8").write_text("\ufeff" + OTHER_KEY.replace("\n", "\r\n"))
    with standing_in("--apns-key", "AuthKey.p8", "--apns-key-id", "OWNKEY1234") as sink, sink.client() as client:
        assert "APNS_KEY_PEM" not in sink.settings
        sink.settings["APNS_KEY_PEM"] = OTHER_KEY
        assert client.post(PATH, json=ALERT, headers=sink.headers()).status_code == 200


def receipt_fields(receipt: bytes, root: str) -> dict[int, bytes]:
    """OpenSSL verifies the receipt, and asn1crypto reads it."""

    class Fields(core.SetOf):
        _child_spec = core.Sequence

    command = ["openssl", "cms", "-verify", "-inform", "DER", "-CAfile", root, "-purpose", "any"]
    payload = subprocess.run(command, input=receipt, capture_output=True, check=True).stdout
    return {field[0].native: field[2].native for field in Fields.load(payload)}


def test_a_receipt_is_refreshed() -> None:
    def minted(*options: str) -> bytes:
        return call("mint", "receipt", "--challenge", "a", "--format", "base64", *options).stdout

    call("init")
    with standing_in("--risk-metric", "7") as sink:

        def exchange(receipt: bytes, environment: str = "production", **changes: str) -> httpx.Response:
            with sink.client(environment) as client:
                headers = {"Authorization": sink.provider_token(0, **changes)}
                return client.post("/v1/attestationData", content=receipt, headers=headers)

        root = sink.settings["APP_ATTEST_RECEIPT_ROOT_CERT_FILE"]
        first = minted()
        refreshed = exchange(first).content
        before, after = (receipt_fields(base64.b64decode(each), root) for each in (first, refreshed))
        assert (after[6], after[17], after[2], after[3]) == (b"RECEIPT", b"7", before[2], before[3])
        assert after[12] < after[19] < after[21]
        for reply, status, text in [
            (exchange(refreshed), 304, ""),
            (exchange(first, "sandbox"), 400, "Incorrect Environment"),
            (exchange(b"not a receipt"), 400, "Bad Payload"),
            (exchange(minted("--with", "receipt-tampered")), 400, "Bad Payload"),
            (exchange(minted("--with", "receipt-other-root")), 400, "Bad Payload"),
            (exchange(first, APNS_KEY_PEM=OTHER_KEY), 401, "Unauthorized"),
            (exchange(minted("--app-id", "OTHERTEAM0.com.example.app")), 401, "Unauthorized"),
            (exchange(minted("--at", str(int(time.time()) - 31 * 86400))), 404, "No Data Found"),
        ]:
            assert (reply.status_code, reply.text and reply.json()["reason"]) == (status, text)
        assert exchange(minted("--at", str(int(time.time()) - 29 * 86400))).status_code == 200
        sink.control("PUT", "receipts", {"status": 503}).raise_for_status()
        assert exchange(first).status_code == 503
        sink.control("PUT", "receipts", {"metric": 40}).raise_for_status()
        assert receipt_fields(base64.b64decode(exchange(first).content), root)[17] == b"40"


def send_endless_body(sink: Sink) -> list[object]:
    """Sends 20 MB of a body that never ends, and returns the events that came back."""
    events: list[object] = []
    session = h2.connection.H2Connection()
    session.initiate_connection()
    pseudo = {":method": "POST", ":scheme": "http", ":authority": "sink", ":path": PATH}
    session.send_headers(1, list({**pseudo, **sink.headers()}.items()))
    with socket.create_connection(address(sink), timeout=30) as connection:
        sent = 0
        while sent < 20_000_000:
            while (room := min(session.local_flow_control_window(1), 16384)) > 0:
                session.send_data(1, b"x" * room)
                sent += room
            connection.sendall(session.data_to_send())
            events += session.receive_data(connection.recv(65536))
    return events


def send_until_refused(sink: Sink, start: bytes, unit: bytes) -> None:
    with socket.create_connection(address(sink), timeout=30) as connection, pytest.raises(ConnectionError):
        connection.sendall(start)
        deadline = time.monotonic() + 30
        while time.monotonic() < deadline:
            connection.sendall(unit)


def test_it_outlasts_traffic_that_is_no_clients(sink: Sink) -> None:
    preface = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"
    send_until_refused(sink, b"\x16\x03\x01\x00\x20", os.urandom(65536))
    send_until_refused(sink, preface, b"\xff" * 65536)
    send_until_refused(sink, preface + b"\0\0\0\4\0\0\0\0\0", b"\0\0\1\0\0\0\0\0\0x" * 5000)
    chunked = f"POST {PATH} HTTP/1.1\r\nHost: sink\r\nTransfer-Encoding: chunked\r\n\r\n".encode()
    send_until_refused(sink, chunked, b"8000\r\n" + b"x" * 0x8000 + b"\r\n")
    replies = [event.headers for event in send_endless_body(sink) if isinstance(event, h2.events.ResponseReceived)]
    assert (b":status", b"413") in replies[0]

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 2048)), hard))
    idle = [socket.create_connection(address(sink)) for _ in range(1000)]
    for connection in idle[::2]:
        connection.sendall(preface)
    with sink.client() as client:
        assert client.post(PATH, json=ALERT, headers=sink.headers(), timeout=30).status_code == 200
    kilobytes = int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(sink.process.pid)]))
    for connection in idle:
        connection.close()
    assert kilobytes < 200_000
