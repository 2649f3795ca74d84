"""Sound push servers that differ from the built-in protocol. DESIGN chooses one, and HOLE plants one hole in it.

profiles/push-DESIGN.json5 describes each design, and test_designs.py lists the holes.
"""

import asyncio
import base64
import hmac
import json
import os
import re
import secrets
import time
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

import app_attest
import httpx
import jwt
import uvicorn
from cryptography.hazmat.primitives.asymmetric import ec
from fastapi import FastAPI, HTTPException, Request
from fastapi.responses import JSONResponse

DESIGN = os.environ["DESIGN"]
HOLE = os.environ.get("HOLE", "")
IS_UNATTESTED = DESIGN in ("unattested-relay", "list-relay")
IS_RELAY = DESIGN == "relay" or IS_UNATTESTED
HAS_ONE_ADDRESS = DESIGN in ("one-address", "inboxes", "assigned")
MAX_SKEW = int(os.environ.get("MAX_SKEW_SECONDS", "120"))
CHALLENGE_TTL = int(os.environ.get("CHALLENGE_TTL_SECONDS", "300"))
IDENTIFIER = r"[A-Za-z0-9_-]{1,128}"


class Device(NamedTuple):
    environment: str
    token: str


class Address(NamedTuple):
    game: str | None
    name: str


@dataclass
class Install:
    key: ec.EllipticCurvePublicKey
    counter: int = 0
    nonces: set[str] = field(default_factory=set)
    device: Device | None = None
    addresses: set[Address] = field(default_factory=set)


class APNs:
    def __init__(self) -> None:
        self.client = httpx.AsyncClient(timeout=3, trust_env=False)
        self.issued_at = 0

    async def send(self, device: Device, body: dict[str, Any]) -> int:
        """Return APNs's status, or 502 if it gave none."""
        environment = "production" if HOLE == "always-production" else device.environment
        url = f"{os.environ[f'APNS_{environment.upper()}_URL']}/3/device/{device.token}"
        if time.time() - self.issued_at > 3000:
            self.issued_at = int(time.time())
        for _ in range(2):
            issued_at = self.issued_at
            headers = {
                "authorization": f"bearer {provider_token(issued_at)}",
                "apns-topic": os.environ["APP_BUNDLE_ID"],
                "apns-push-type": "alert",
            }
            try:
                reply = await self.client.post(url, headers=headers, json={"aps": {"alert": "News"}, **body})
            except httpx.TimeoutException:
                break
            except httpx.TransportError:
                continue  # APNs may have closed a pooled connection.
            if "ExpiredProviderToken" in reply.text and issued_at == self.issued_at:
                self.issued_at = max(int(time.time()), issued_at + 1)
            return reply.status_code
        return 502


@cache
def provider_token(issued_at: int) -> str:
    claims = {"iss": os.environ["APP_TEAM_ID"], "iat": issued_at}
    key = os.environ["APNS_KEY_PEM"].replace("\\n", "\n")
    if HOLE == "own-apns-key":
        return jwt.encode(claims, ec.generate_private_key(ec.SECP256R1()), "ES256", headers={"kid": "0WNKEY0000"})
    return jwt.encode(claims, key, "ES256", headers={"kid": os.environ["APNS_KEY_ID"]})


app = FastAPI(redirect_slashes=False)
apns = APNs()
challenge_deadlines: dict[str, float] = {}
installs: dict[bytes, Install] = {}
game_secrets: dict[str, bytes] = {}
send_keys: dict[str, str] = {}
registrations: Counter[Device] = Counter()
silenced: set[Device] = set()


def need(condition: object, status: int = 403) -> None:
    if not condition:
        raise HTTPException(status)


async def read_json(request: Request) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(value := json.loads(await request.body()), dict):
            return value
    raise HTTPException(400)


def text(fields: Mapping[str, Any], name: str, pattern: str = IDENTIFIER) -> str:
    value = fields.get(name)
    need(isinstance(value, str) and re.fullmatch(pattern, value), 400)
    return str(value)


def entries(body: dict[str, Any], name: str) -> list[dict[str, Any]]:
    need(isinstance(body.get(name), list) and all(isinstance(entry, dict) for entry in body[name]), 400)
    return list(body[name])


def read_device(body: dict[str, Any]) -> Device:
    if DESIGN == "inboxes":
        need(isinstance(body.get("sandbox"), bool), 400)
        body = {**body, "environment": "sandbox" if body["sandbox"] else "production"}
    return Device(text(body, "environment", "sandbox|production"), text(body, "token", "[0-9a-f]{64,200}"))


def read_payload(fields: dict[str, Any]) -> dict[str, str]:
    pattern = ".*" if HOLE == "size-left-to-apns" else "[A-Za-z0-9+/=]{0,3000}"
    return {"payload": text(fields, "payload", pattern)} if "payload" in fields else {}


def read_addresses(body: dict[str, Any]) -> set[Address]:
    if HAS_ONE_ADDRESS:
        return {Address(None, text(body, "address"))}
    return {Address(text(entry, "game"), text(entry, "address")) for entry in entries(body, "addresses")}


async def signed_text(request: Request) -> bytes:
    timestamp, nonce = text(request.headers, "x-timestamp", "[0-9]{1,12}"), text(request.headers, "x-nonce")
    lines = [request.method.encode(), request.scope["raw_path"], timestamp.encode(), nonce.encode()]
    return b"\n".join([*lines, await request.body()])


async def authenticate(request: Request) -> Install:
    signed = await signed_text(request)
    try:
        install = installs[base64.b64decode(request.headers["x-key-id"], validate=True)]
        assertion = base64.b64decode(request.headers["x-assertion"], validate=True)
        counter = app_attest.verify_assertion(assertion, install.key, app_attest.digest(signed))
    except Exception as error:
        raise HTTPException(401) from error
    need(abs(time.time() - int(request.headers["x-timestamp"])) <= MAX_SKEW, 401)
    need(counter > install.counter and request.headers["x-nonce"] not in install.nonces, 401)
    install.counter = counter
    install.nonces.add(request.headers["x-nonce"])
    return install


async def challenge() -> dict[str, str]:
    fresh = secrets.token_urlsafe(32)
    challenge_deadlines[fresh] = time.time() + CHALLENGE_TTL
    return {"challenge": fresh}


async def enrol(request: Request) -> None:
    body = await read_json(request)
    answered = text(body, "challenge")
    need(challenge_deadlines.pop(answered, 0) >= time.time(), 401)
    try:
        key_id = base64.b64decode(body["keyId"], validate=True)
        attestation = base64.b64decode(body["attestation"], validate=True)
        key = app_attest.verify_attestation(attestation, key_id, app_attest.digest(answered.encode()))
    except Exception as error:
        raise HTTPException(401) from error
    installs.setdefault(key_id, Install(key))


async def register_game(game: str, request: Request) -> None:
    await authenticate(request)
    secret = base64.urlsafe_b64decode(text(await read_json(request), "secret", "[A-Za-z0-9_-]{43}") + "=")
    need(re.fullmatch(IDENTIFIER, game) and len(set(secret)) > 1, 400)
    need(hmac.compare_digest(game_secrets.setdefault(game, secret), secret), 409)


def assign_address() -> dict[str, str]:
    address = secrets.token_hex(12)
    send_keys[address] = secrets.token_urlsafe(24)
    return {"address": address, "sendKey": send_keys[address]}


async def register(request: Request) -> dict[str, str]:
    install = await authenticate(request)
    body = await read_json(request)
    assigned = assign_address() if DESIGN == "assigned" else {}
    device, addresses = read_device(body), read_addresses(assigned or body)
    if DESIGN == "inboxes":
        need(all(other is install or not other.addresses & addresses for other in installs.values()))
    install.device = device
    install.addresses |= addresses
    registrations[device] += 1
    silenced.discard(device)
    return assigned


async def unregister(request: Request) -> None:
    install = await authenticate(request)
    addresses = read_addresses(await read_json(request))
    if HOLE == "deletes-for-everybody":
        for other in installs.values():
            other.addresses -= addresses
    elif DESIGN == "inboxes":
        need(install.addresses & addresses, 404)
    if HOLE != "unregister-ignored":
        install.addresses -= addresses


def holds(install: Install, address: Address) -> bool:
    if HOLE == "addresses-unscoped":
        return any(held.name == address.name for held in install.addresses)
    return HOLE == "reaches-everybody" or address in install.addresses


def holders(address: Address) -> set[Device]:
    return {install.device for install in installs.values() if install.device and holds(install, address)} - silenced


def pushes_for(body: dict[str, Any]) -> dict[Device, dict[str, Any]]:
    """Resolve a publish into one push for each device."""
    if DESIGN == "list-relay":
        need(entries(body, "devices"), 400)
        return dict.fromkeys(map(read_device, entries(body, "devices")), read_payload(body))
    if IS_RELAY:
        return {read_device(body): read_payload(body)}
    if HAS_ONE_ADDRESS:
        nested = {"data": {"messages": [{"content": read_payload(body)}]}}
        return dict.fromkeys(holders(Address(None, text(body, "address"))), nested)
    game, kind, recipients = text(body, "game"), text(body, "kind"), entries(body, "recipients")
    pushes: dict[Device, dict[str, Any]] = {}
    for recipient in recipients:
        payload = read_payload(recipients[0] if HOLE == "first-payload-for-all" else recipient)
        for device in holders(Address(game, text(recipient, "address"))):
            pushes.setdefault(device, {"kind": kind, **payload})
    return pushes


async def send_push(device: Device, push: dict[str, Any]) -> int:
    registrations_before = registrations[device]
    status = await apns.send(device, push)
    # D9: a 410 says nothing about a registration that came after the push.
    if status == 410 and not IS_RELAY and registrations[device] == registrations_before:
        silenced.add(device)
    return status


async def deliver(request: Request) -> list[int]:
    pushes = pushes_for(await read_json(request))
    if HOLE == "stops-at-error":
        statuses = []
        for device, push in pushes.items():
            statuses.append(await send_push(device, push))
            if statuses[-1] == 429:
                break
        return statuses
    return await asyncio.gather(*(send_push(device, push) for device, push in pushes.items()))


async def guard_publish(request: Request) -> None:
    if IS_UNATTESTED:
        need(hmac.compare_digest(request.headers.get("x-api-key", "").encode(), os.environ["API_KEY"].encode()), 401)
        return
    if DESIGN == "assigned":
        address, key = text(await read_json(request), "address"), request.headers.get("x-send-key", "")
        need(key in send_keys.values() if HOLE == "key-opens-any-address" else send_keys.get(address) == key, 401)
        return
    await authenticate(request)
    if DESIGN == "per-recipient":
        game = text(await read_json(request), "game")
        need(game in game_secrets)
        mac = hmac.digest(game_secrets[game], await signed_text(request), "sha256").hex()
        need(HOLE == "game-signature-unchecked" or hmac.compare_digest(text(request.headers, "x-game-signature"), mac))


async def publish(request: Request) -> JSONResponse:
    try:
        await guard_publish(request)
    except HTTPException:
        if HOLE == "refused-is-sent":
            await deliver(request)
        raise
    statuses = await deliver(request)
    if DESIGN == "inboxes" and not statuses:
        address = Address(None, text(await read_json(request), "address"))
        need(any(holds(install, address) for install in installs.values()), 404)
    if DESIGN == "assigned" and statuses:
        return JSONResponse({"recipients": len(statuses)}, statuses[0])
    if IS_RELAY:
        return JSONResponse({"apns": statuses[0]}, 202 if DESIGN == "unattested-relay" else max(statuses))
    return JSONResponse({"recipients": len(statuses)})


app.post("/publish")(publish)
if not IS_UNATTESTED:
    app.get("/challenge")(challenge)
    app.post("/attest")(enrol)
if not IS_RELAY:
    app.post("/register")(register)
    app.post("/unregister")(unregister)
if DESIGN == "per-recipient":
    app.post("/games/{game}")(register_game)

if __name__ == "__main__":
    uvicorn.run(app, host="127.0.0.1", port=int(os.environ["PORT"]), log_level="warning")
