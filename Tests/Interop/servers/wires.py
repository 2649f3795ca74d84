"""One server for the wire of each example profile, under its own path. It verifies for real, and reads no profile.

QUIRK gives it a difference or two from what its profile says, or one hole.
"""

import base64
import email
import hmac
import json
import os
import re
import secrets
import struct
import threading
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from app_attest import QUIRK, digest, need, verify_assertion, verify_attestation
from websockets.protocol import Protocol, Side
from websockets.utils import accept_key


@dataclass
class Request:
    method: str
    path: str
    query: dict[str, str]
    headers: Message
    body: bytes

    @property
    def json(self) -> Any:
        return json.loads(self.body)


SOCKETS = ("feed", "dictation")

keys: dict[Any, Any] = {}
counters: dict[Any, int] = {}
owners: dict[Any, Any] = {}
challenges: dict[Any, Any] = {}
rooms: dict[str, str] = {}
spent: set[Any] = set()
sessions: set[str] = set()
notes: set[str] = set()
lock = threading.Lock()


def unb64(text: str) -> bytes:
    return base64.b64decode(text, validate=True)


def unb64url(text: str) -> bytes:
    return base64.urlsafe_b64decode(text + "===")


def b64url(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


def issue(challenge: str, to: object = None) -> str:
    challenges[challenge] = to
    return challenge


def spend(challenge: str, by: object = None) -> bytes:
    need(challenges.pop(challenge) == by)
    return challenge.encode()


def enrol(key_text: str, attestation: str, client_data_hash: bytes, name: object = None, owner: object = None) -> None:
    need(QUIRK != "base64url" or "=" not in key_text)
    key_id = unb64url(key_text) if QUIRK == "base64url" else unb64(key_text)
    key = verify_attestation(unb64(attestation), key_id, client_data_hash)
    need(owners.setdefault(key_id, owner) == owner)
    keys[name or key_text] = (key_id, key)


def check(name: object, assertion: str, client_data_hash: bytes) -> None:
    key_id, key = keys[name]
    counter = verify_assertion(unb64(assertion), key, client_data_hash)
    need(counter > counters.get(key_id, 0) or QUIRK == "no-counter")
    counters[key_id] = counter


def bearer_jwt(request: Request) -> Any:
    if request.path == "challenge":
        return {"challenge": issue(secrets.token_hex(32), request.query["keyId"])}
    claims = json.loads(unb64url(request.headers["Authorization"].split(".")[1]))
    if request.path == "attest":
        challenge = spend(claims["challenge"], claims["keyId"])
        return enrol(claims["keyId"], claims["attestation"], digest(challenge))
    return check(claims["keyId"], claims["assertion"], digest(request.body))


def header_envelope(request: Request) -> Any:
    if request.path == "challenge":
        return {"challenge": issue(str(uuid.uuid4()))}
    challenge = spend(request.json["challenge"])
    if request.path == "attest":
        signed = bytes.fromhex(challenge.decode().replace("-", "")) if QUIRK == "uuid" else challenge
        return enrol(request.json["keyId"], request.json["attestation"], digest(signed))
    envelope = json.loads(unb64(request.headers["Authentication"]))
    return check(envelope["keyId"], envelope["assertion"], digest(request.body))


def signed_headers(request: Request) -> Any:
    device = request.headers["X-Device"]
    need(device)
    if request.path == "challenge":
        challenges[device] = base64.b64encode(secrets.token_bytes(32)).decode()
        return {"value": challenges[device]}
    if request.path == "attest":
        challenge = unb64(challenges.pop(device))
        return enrol(request.json["keyId"], request.json["attestation"], digest(challenge), name=device, owner=device)
    named = {name: request.headers[name] for name in ("X-Resource", "X-Device")}
    text = json.dumps(named, sort_keys=True, separators=(",", ":")).replace("/", "\\/")
    return check(device, request.headers["X-Assertion"], digest(text.encode()))


def challenge_each_time(request: Request) -> Any:
    if request.path == "challenge":
        return {"challenge": issue(secrets.token_urlsafe(24))}
    if request.path == "attest":
        return enrol(request.json["keyId"], request.json["attestation"], digest(spend(request.json["challenge"])))
    client_data = spend(request.headers["X-Challenge"]) + request.body
    return check(request.headers["X-Key-Id"], request.headers["X-Assertion"], digest(client_data))


def device_handle(request: Request) -> Any:
    def transcript(domain: str, **fields: Any) -> bytes:
        return digest(f"{domain}\n{json.dumps(fields, separators=(',', ':'))}".encode())

    if request.path == "challenges":
        identifier = str(uuid.uuid4())
        return {"id": identifier, "value": issue(secrets.token_urlsafe(32), identifier)}
    body = request.json
    challenge = spend(body["challenge"], body["challenge_id"]).decode()
    if request.path == "installations":
        handle = secrets.token_hex(16)
        signed = transcript("example.enrol.v1", v=1, challenge=challenge, key_id=body["key_id"])
        enrol(body["key_id"], body["attestation"], signed, name=handle)
        return {"installation": {"handle": handle}}
    signed = transcript("example.note.v1", v=1, challenge=challenge, handle=body["handle"], note=body["note"])
    return check(body["handle"], body["assertion"], signed)


def client_hash(request: Request) -> Any:
    body = request.json
    claimed = unb64(body["clientDataHash"])
    if "attestation" in body:
        return enrol(body["keyId"], body["attestation"], claimed)
    return check(body["keyId"], body["assertion"], claimed)


def client_data_in_body(request: Request) -> Any:
    if request.path == "challenge":
        signed = b64url(b'{"alg":"HS256"}') + "." + b64url(json.dumps({"jti": secrets.token_hex(16)}).encode())
        return {"token": issue(signed + "." + b64url(hmac.digest(b"server key", signed.encode(), "sha256")))}
    body = request.json
    if request.path == "attest":
        return enrol(body["keyId"], body["attestation"], digest(spend(body["challenge"])))
    client_data = unb64(body["clientData"])
    spend(json.loads(client_data)["challenge"])
    return check(body["keyId"], body["assertion"], digest(client_data))


def enrol_with_assertion(body: Any) -> None:
    challenge, key_id = spend(body["challenge"]), unb64(body["keyId"])
    key = verify_attestation(unb64(body["attestation"]), key_id, digest(challenge))
    greeting = body["greeting"].encode()
    need(greeting == b"hello " + challenge)
    need(QUIRK == "enrolment-unsigned" or verify_assertion(unb64(body["assertion"]), key, digest(greeting)) == 1)
    keys[body["keyId"]] = (key_id, key)
    counters.setdefault(key_id, 1)


def need_photo(request: Request) -> None:
    form = email.message_from_bytes(f"Content-Type: {request.headers['Content-Type']}\r\n\r\n".encode() + request.body)
    _, caption, photo = form.walk()
    need(not form.defects and caption.get_param("name", header="Content-Disposition") == "caption")
    need((photo.get_filename(), photo.get_content_type(), photo.get_payload()) == ("cat.gif", "image/gif", "GIF89a"))


def formula_per_route(request: Request) -> Any:
    if request.path == "challenge":
        return {"challenge": issue(secrets.token_urlsafe(24))}
    if request.path == "attest":
        return enrol_with_assertion(request.json)
    if request.path == "credits":
        need("X-Assertion" not in request.headers)
        _, key, date, assertion = request.headers["Authorization"].split(" ")
    else:
        key, date, assertion = (request.headers[name] for name in ("X-Key-ID", "X-Date", "X-Assertion"))
    seconds = int(datetime.strptime(date, "%Y-%m-%dT%H:%M:%S%z").timestamp())
    need(abs(seconds - time.time()) <= 120 or QUIRK == "date-unchecked")
    if request.path == "photos":
        need_photo(request)
        signed = struct.pack(">QI", seconds, len(request.body))
    else:
        signed = f"{request.method} /formula-per-route/{request.path} {date}\n".encode()
    return check(key, assertion, digest(signed + request.body))


def bound_challenge(request: Request) -> Any:
    def intent(method: str, path: str, body_hash: str) -> object:
        return (method, path, None if QUIRK == "body-unbound" else body_hash)

    if request.path in ("challenge", "attest"):
        return challenge_each_time(request)
    if request.path == "intents":
        wanted = intent(request.json["method"], request.json["path"], request.json["digest"])
        return {"challenge": issue(secrets.token_urlsafe(24), wanted)}
    actual = intent(request.method, f"/bound-challenge/{request.path}", digest(request.body).hex())
    challenge = spend(request.headers["X-Challenge"], actual)
    return check(request.headers["X-Key-ID"], request.headers["X-Assertion"], digest(challenge))


def accounts(request: Request) -> Any:
    if request.path == "login":
        need(request.json["password"] == "correct horse")
        token = secrets.token_urlsafe(24)
        sessions.add(f"Bearer {token}")
        return {"token": token}
    need(request.path == "challenge" or request.headers["Authorization"] in sessions)
    if request.path == "attest":
        need(request.json["keyId"] not in keys)
    if request.path in ("challenge", "attest"):
        return challenge_each_time(request)
    if request.path == "settings":
        return check(request.headers["X-Key-Id"], request.headers["X-Assertion"], digest(request.body))
    if request.method == "DELETE" and QUIRK == "delete-unsigned":
        return notes.remove(request.path)
    challenge_each_time(request)
    if request.method == "DELETE":
        return notes.remove(request.path)
    need(request.path == "notes")
    note = str(uuid.uuid4())
    notes.add(f"notes/{note}")
    return {"id": note}


def enrolled_session(request: Request) -> Any:
    if request.path == "challenge":
        return challenge_each_time(request)
    if request.path == "attest":
        challenge_each_time(request)
        if QUIRK == "enrolling-resets":
            counters.pop(unb64(request.json["keyId"]), None)
        token = secrets.token_urlsafe(24)
        owners[token] = request.json["keyId"]
        sessions.add(token)
        return {"token": token}
    need(request.headers["X-Session"] in sessions)
    if request.path == "logout":
        return sessions.remove(request.headers["X-Session"])
    need(request.path == "note")
    if request.method != "PUT":
        return {"note": "hello"}
    need(owners[request.headers["X-Session"]] == request.headers["X-Key-Id"])
    return check(request.headers["X-Key-Id"], request.headers["X-Assertion"], digest(request.body))


def is_handshake(method: str, headers: Message) -> bool:
    return (
        (method, headers["Upgrade"], headers["Sec-WebSocket-Version"]) == ("GET", "websocket", "13")
        and "upgrade" in headers.get("Connection", "").lower()
        and re.fullmatch("[A-Za-z0-9+/]{22}==", headers.get("Sec-WebSocket-Key", "")) is not None
    )


def signed_sockets(request: Request) -> Any:
    if request.path not in SOCKETS:
        return challenge_each_time(request)
    need(is_handshake(request.method, request.headers))
    if f"{request.path}-unguarded" != QUIRK:
        challenge_each_time(request)
    return "upgrade"


def protocol(request: Request) -> Any:
    """The valid flows of the built-in wire, for the diagnosis tests."""
    query, parts = request.query, request.path.split("/")
    if request.path == "attest/challenge":
        return {"challenge": issue(secrets.token_urlsafe(32))}
    if request.path == "attest/register":
        challenge = spend(request.json["challenge"])
        signed = unb64url(challenge.decode()) if QUIRK == "decoded" else challenge
        return enrol(request.json["keyID"], request.json["attestation"], digest(signed))
    if parts[0] != "rooms":
        names = ("X-Body-SHA256", "X-Timestamp", "X-Nonce", "X-Device-ID", "X-Key-ID")
        lines = ["push-request-v1", "POST", "/protocol/" + request.path, *(request.headers[name] for name in names)]
        return check(request.headers["X-Key-ID"], request.headers["X-Assertion"], digest("\n".join(lines).encode()))
    if parts[2] == "register":
        return rooms.setdefault(parts[1], request.json["secret"]) and None
    key = rooms[parts[1]].encode() if "raw-key" in QUIRK else unb64url(rooms[parts[1]])
    text = "|".join([parts[1], *(query[name] for name in ("authorID", "deviceID", "timestamp", "nonce"))])
    mac = hmac.digest(key, text.encode(), "sha256")
    need(query["signature"] == (mac.hex() if "hex" in QUIRK else b64url(mac)))
    seconds = int(query["timestamp"]) / (1000 if QUIRK == "milliseconds" else 1)
    need(abs(seconds - time.time() - (900 if QUIRK == "clock" else 0)) <= 120)
    return "upgrade"


# Each wire, with the status by which it refuses.
WIRES: dict[str, tuple[Callable[[Request], Any], int]] = {
    "bearer-jwt": (bearer_jwt, 403),
    "header-envelope": (header_envelope, 401),
    "signed-headers": (signed_headers, 422),
    "challenge-each-time": (challenge_each_time, 402),
    "device-handle": (device_handle, 404),
    "client-hash": (client_hash, 401),
    "client-data-in-body": (client_data_in_body, 500),
    "formula-per-route": (formula_per_route, 401),
    "bound-challenge": (bound_challenge, 401),
    "signed-sockets": (signed_sockets, 401),
    "accounts": (accounts, 401),
    "enrolled-session": (enrolled_session, 401),
    "protocol": (protocol, 403),
}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    wbufsize = -1

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        wire, _, path = url.path[1:].partition("/")
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        handler, status = WIRES.get(wire, (protocol, 404))
        try:
            with lock:
                result = handler(Request(self.command, path, dict(parse_qsl(url.query)), self.headers, body))
            status, reply = (101, b"") if result == "upgrade" else (200, json.dumps(result or {}).encode())
        except Exception:  # noqa: BLE001 - whatever cannot be read is refused
            status, reply = 303 if QUIRK == "redirect" else status, b""
        if wire == "signed-sockets" and path in SOCKETS and is_handshake(self.command, self.headers):
            self.upgrade(is_admitted=status == 101)
            return
        self.send_response(status)
        self.send_header("Location", "/login")
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    do_POST = do_PUT = do_put = do_DELETE = do_GET

    def upgrade(self, is_admitted: bool) -> None:
        """Serve a socket that sends no message. The library answers its control frames."""
        self.send_response(101)
        self.send_header("Upgrade", "websocket")
        self.send_header("Connection", "Upgrade")
        self.send_header("Sec-WebSocket-Accept", accept_key(self.headers["Sec-WebSocket-Key"]))
        self.end_headers()
        self.close_connection = True
        socket = Protocol(Side.SERVER)
        if not is_admitted:
            socket.send_close(4401)
        while True:
            self.wfile.write(b"".join(socket.data_to_send()))
            self.wfile.flush()
            if socket.close_sent or not (data := self.connection.recv(4096)):
                return
            socket.receive_data(data)

    def log_message(self, format: str, *args: Any) -> None:
        pass


if __name__ == "__main__":
    ThreadingHTTPServer.request_queue_size = 128
    ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
