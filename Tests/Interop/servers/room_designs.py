"""Sound room servers that differ from the built-in protocol. DESIGN chooses one, and HOLE plants one hole in it.

profiles/room-DESIGN.json5 describes each design, and test_designs.py lists the holes.
"""

import asyncio
import base64
import hmac
import json
import os
import re
import secrets
import time
from collections import defaultdict, deque
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import uvicorn
from fastapi import FastAPI, Request, WebSocket, WebSocketDisconnect
from fastapi.responses import JSONResponse
from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol
from websockets.frames import Close, Frame, Opcode

DESIGN = os.environ["DESIGN"]
HOLE = os.environ.get("HOLE", "")
MAX_SKEW = int(os.environ.get("MAX_SKEW_SECONDS", "120"))
MESSAGE_LIMIT = float(os.environ.get("MESSAGE_LIMIT", "inf"))
IDENTIFIER = r"[A-Za-z0-9_-]{1,128}"
ROOM_ID = r"[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}" if DESIGN == "envelope" else IDENTIFIER
UNAUTHORISED = 4401


class Refusal(Exception):
    def __init__(self, status: int) -> None:
        self.status = status


@dataclass(eq=False)
class Peer:
    """A socket. It has its own outbox, so that one that stops reading holds up no other."""

    socket: WebSocket
    room: str
    author: str = ""
    role: str = ""
    messages_sent: int = 0
    outbox: asyncio.Queue[str | bytes | None] = field(default_factory=asyncio.Queue)

    def send(self, message: str | bytes) -> None:
        self.outbox.put_nowait(message)

    def close(self) -> None:
        self.outbox.put_nowait(None)

    async def write(self) -> None:
        with suppress(WebSocketDisconnect, RuntimeError):
            while (message := await self.outbox.get()) is not None:
                await (self.socket.send_text(message) if isinstance(message, str) else self.socket.send_bytes(message))
            await self.socket.close()

    async def read(self) -> str | bytes:
        event = await self.socket.receive()
        if event["type"] == "websocket.disconnect":
            raise WebSocketDisconnect
        message: str | bytes = event["bytes"] if event.get("text") is None else event["text"]
        return message


app = FastAPI(redirect_slashes=False)
room_secrets: dict[str, bytes] = {}
spent_nonces: set[tuple[str, str]] = set()
ticket_rooms: dict[str, str] = {}
ended_rooms: set[str] = set()
listeners: set[Peer] = set()
history: dict[str, deque[str]] = defaultdict(lambda: deque(maxlen=5))


def need(condition: object, status: int = 403) -> None:
    if not condition:
        raise Refusal(status)


def parse(data: str | bytes) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(value := json.loads(data), dict):
            return value
    raise Refusal(400)


def text(fields: Mapping[str, Any], name: str, pattern: str = IDENTIFIER) -> str:
    value = fields.get(name)
    need(isinstance(value, str) and re.fullmatch(pattern, value), 400)
    return str(value)


def prove_secret(room: str, fields: Mapping[str, Any], role: str = "") -> str:
    """Check a signature under the room's secret, spend its nonce, and return its author."""
    author, device, nonce = (text(fields, name) for name in ("authorID", "deviceID", "nonce"))
    timestamp = text(fields, "timestamp", r"[0-9]{1,12}")
    need(room in room_secrets and abs(time.time() - int(timestamp)) <= MAX_SKEW)
    seat = f"{room}|{role}" if role else room
    mac = hmac.digest(room_secrets[room], f"{seat}|{author}|{device}|{timestamp}|{nonce}".encode(), "sha256")
    is_unchecked = HOLE == "signature-unchecked" or (HOLE == "guest-unchecked" and role == "guest")
    need(is_unchecked or hmac.compare_digest(text(fields, "signature"), mac.hex()))
    need(HOLE == "nonce-unchecked" or (room, nonce) not in spent_nonces)
    spent_nonces.add((room, nonce))
    return author


@app.exception_handler(Refusal)
async def refuse_request(request: Request, refusal: Refusal) -> JSONResponse:
    return JSONResponse({"ok": False, "error": "refused"}, 200 if DESIGN == "closing" else refusal.status)


@app.post("/rooms/{room}")
async def register(room: str, request: Request) -> dict[str, bool]:
    need(re.fullmatch(ROOM_ID, room), 400)
    secret = base64.urlsafe_b64decode(text(parse(await request.body()), "secret", r"[A-Za-z0-9_-]{43}") + "=")
    need(len(set(secret)) > 1, 400)
    first = room_secrets.setdefault(room, secret)
    if HOLE == "second-secret-stored":
        room_secrets[room] = secret
    need(hmac.compare_digest(first, secret), 409)
    return {"ok": True}


@app.post("/rooms")
async def create() -> dict[str, str]:
    need(DESIGN in ("assigned", "granted", "public"), 404)
    room = secrets.token_hex(8)
    room_secrets[room] = secrets.token_bytes(24)
    return {"id": room, "secret": room_secrets[room].hex()}


def show_secret(room: str, shown: str) -> None:
    need(room in room_secrets)
    secret = room_secrets[room].hex()
    need(secret.startswith(shown) if HOLE == "secret-prefix-compared" else secret == shown)


@app.delete("/rooms/{room}")
async def delete(room: str, request: Request) -> dict[str, bool]:
    need(DESIGN == "granted", 404)
    show_secret(room, request.headers.get("x-room-secret", ""))
    if HOLE != "deletion-ignored":
        del room_secrets[room]
    return {"ok": True}


@app.post("/rooms/{room}/tickets")
async def grant_ticket(room: str, request: Request) -> dict[str, str]:
    need(DESIGN == "ticket", 404)
    prove_secret(room, request.query_params)
    ticket = secrets.token_urlsafe(24)
    ticket_rooms[ticket] = room
    return {"ticket": ticket}


def spend_ticket(room: str, ticket: str) -> None:
    need(ticket in ticket_rooms and (HOLE == "ticket-opens-any-room" or ticket_rooms[ticket] == room))
    del ticket_rooms[ticket]


async def read_first_message(peer: Peer) -> dict[str, Any]:
    if HOLE == "hears-before-first-message":
        listeners.add(peer)
    try:
        message = await asyncio.wait_for(peer.read(), 10)
    except TimeoutError as error:
        raise Refusal(401) from error
    finally:
        listeners.discard(peer)
    await asyncio.sleep(0.05)  # As if the secret came from a database.
    return parse(message)


async def authenticate(peer: Peer) -> None:
    if DESIGN == "public":
        return
    if DESIGN == "ticket":
        spend_ticket(peer.room, text(peer.socket.query_params, "ticket"))
    elif DESIGN in ("assigned", "granted"):
        show_secret(peer.room, peer.socket.headers.get("x-room-secret", ""))
    elif DESIGN == "roles":
        peer.role = text(peer.socket.query_params, "role", "host|guest")
        peer.author = prove_secret(peer.room, peer.socket.query_params, peer.role)
        need(peer.room not in ended_rooms, 410)
        need(all((other.room, other.role) != (peer.room, peer.role) for other in listeners), 409)
    elif DESIGN == "first-message":
        peer.author = prove_secret(peer.room, await read_first_message(peer))
    else:
        peer.author = prove_secret(peer.room, peer.socket.query_params)


def broadcast(room: str, message: str | bytes, but: Peer | None = None) -> None:
    for peer in listeners:
        if peer is not but and (peer.room == room or HOLE == "rooms-leak"):
            peer.send(message)


def relay(peer: Peer, message: str | bytes) -> None:
    if DESIGN == "roles" and isinstance(message, str):
        return
    peer.messages_sent += 1
    if peer.messages_sent > MESSAGE_LIMIT:
        peer.send(json.dumps({"type": "notice", "text": "slow down"}))
        return
    if DESIGN != "envelope":
        history[peer.room].append(str(message))
        broadcast(peer.room, message, but=peer)
        return
    try:
        envelope = parse(message)
        need(envelope.get("type") == "say" and isinstance(envelope.get("text"), str))
    except Refusal:
        peer.send(json.dumps({"type": "error", "error": "not an envelope"}))
        return
    said = json.dumps({"type": "said", "from": peer.author, "at": time.time(), "message": {"text": envelope["text"]}})
    history[peer.room].append(said)
    broadcast(peer.room, said)


def welcome(peer: Peer) -> None:
    for old in [other for other in listeners if (other.room, other.author) == (peer.room, peer.author)]:
        listeners.remove(old)
        old.close()
    for said in history[peer.room]:
        peer.send(said)
    broadcast(peer.room, json.dumps({"type": "joined", "author": peer.author}))


async def serve_admitted(peer: Peer) -> None:
    if DESIGN == "envelope":
        welcome(peer)
    listeners.add(peer)
    try:
        while True:
            message = await peer.read()
            if peer in listeners:
                relay(peer, message)
    finally:
        if HOLE == "ends-with-guest" and peer.role == "guest" and peer.messages_sent > 3:
            ended_rooms.add(peer.room)
            for other in [other for other in listeners if other.room == peer.room]:
                other.close()
        if DESIGN == "envelope" and peer in listeners:
            broadcast(peer.room, json.dumps({"type": "left", "author": peer.author}), but=peer)


async def serve_refused(peer: Peer) -> None:
    for said in history[peer.room] if HOLE == "refused-gets-history" else []:
        await peer.socket.send_text(said)
    if DESIGN == "closing":
        await peer.socket.send_json({"type": "error", "error": "refused"})
    if DESIGN != "silent":
        if HOLE not in ("refused-hears", "refused-is-heard"):
            await peer.socket.close(UNAUTHORISED)
            return
        # The library would stop the traffic after its own close frame, so this one goes past it.
        frame = Frame(Opcode.CLOSE, Close(UNAUTHORISED, "").serialize())
        peer.socket.state.transport.write(frame.serialize(mask=False))
    if HOLE == "refused-hears":
        listeners.add(peer)
    while True:
        message = await peer.read()
        if HOLE == "refused-is-heard":
            relay(peer, message)


@app.websocket("/rooms/{room}/socket")
async def connect(room: str, socket: WebSocket) -> None:
    peer = Peer(socket, room)
    upgrades_first = DESIGN in ("first-message", "closing", "silent")
    writer = asyncio.create_task(peer.write())
    try:
        with suppress(WebSocketDisconnect, RuntimeError):
            if upgrades_first:
                await socket.accept()
            try:
                await authenticate(peer)
            except Refusal:
                await (serve_refused(peer) if upgrades_first else socket.close())
                return
            if not upgrades_first:
                await socket.accept()
            await serve_admitted(peer)
    finally:
        listeners.discard(peer)
        writer.cancel()


class ProtocolSharingTransport(WebSocketsSansIOProtocol):
    """Gives each socket its transport, as `state.transport`."""

    async def run_asgi(self) -> None:
        self.scope["state"]["transport"] = self.transport
        await super().run_asgi()


if __name__ == "__main__":
    port = int(os.environ["PORT"])
    uvicorn.run(app, host="127.0.0.1", port=port, log_level="warning", ws=ProtocolSharingTransport, ws_max_size=65536)
