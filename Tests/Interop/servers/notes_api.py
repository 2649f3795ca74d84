"""A FastAPI backend that swaps an assertion for a JWT, which its other routes take.

UNGUARDED names routes that forget their guard. MORE_ROUTES adds that many of each kind, for the benchmark.
"""

import base64
import os
import secrets
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from typing import Annotated, Any, Literal
from uuid import UUID

import app_attest
import jwt
import uvicorn
from cryptography.hazmat.primitives.asymmetric import ec
from fastapi import Depends, FastAPI, Form, Header, HTTPException, Request
from fastapi.security import APIKeyHeader, HTTPAuthorizationCredentials, HTTPBearer
from pydantic import BaseModel, Field

SIGNING_KEY = os.environ.get("SIGNING_KEY", secrets.token_hex(32))
UNGUARDED = os.environ.get("UNGUARDED", "").split(",")

app = FastAPI()
challenges: set[str] = set()
keys: dict[bytes, ec.EllipticCurvePublicKey] = {}
counters: dict[bytes, int] = {}
notes: dict[str, list[str]] = defaultdict(list)


class Enrolment(BaseModel):
    keyId: str
    challenge: str
    attestation: str


class Author(BaseModel):
    id: UUID
    age: int = Field(gt=12, lt=120)


class Note(BaseModel):
    text: str = Field(min_length=10, max_length=200)
    colour: Literal["red", "green"]
    author: Author
    tags: list[str] = Field(min_length=2)
    due: datetime | None
    pinned: bool = False


async def install(request: Request, x_key_id: Annotated[str, Header()], x_assertion: Annotated[str, Header()]) -> str:
    signed = f"{request.method} {request.url.path}\n".encode() + await request.body()
    try:
        key_id = base64.b64decode(x_key_id, validate=True)
        assertion = base64.b64decode(x_assertion, validate=True)
        counter = app_attest.verify_assertion(assertion, keys[key_id], app_attest.digest(signed))
        app_attest.need(counter > counters[key_id])
    except Exception as error:
        raise HTTPException(401) from error
    counters[key_id] = counter
    return key_id.hex()


async def subject(bearer: Annotated[HTTPAuthorizationCredentials, Depends(HTTPBearer())]) -> str:
    try:
        return str(jwt.decode(bearer.credentials, SIGNING_KEY, algorithms=["HS256"])["sub"])
    except jwt.InvalidTokenError as error:
        raise HTTPException(401) from error


async def api_key(key: Annotated[str, Depends(APIKeyHeader(name="X-API-Key"))]) -> None:
    if not secrets.compare_digest(key.encode(), os.environ["API_KEY"].encode()):
        raise HTTPException(401)


@app.get("/challenge")
async def challenge() -> dict[str, str]:
    challenges.add(fresh := secrets.token_urlsafe(32))
    return {"challenge": fresh}


@app.post("/attest")
async def attest(body: Enrolment) -> None:
    try:
        challenges.remove(body.challenge)
        key_id = base64.b64decode(body.keyId, validate=True)
        attestation = base64.b64decode(body.attestation, validate=True)
        keys[key_id] = app_attest.verify_attestation(attestation, key_id, app_attest.digest(body.challenge.encode()))
    except Exception as error:
        raise HTTPException(401) from error
    counters.setdefault(key_id, 0)


@app.post("/session")
async def session(key: Annotated[str, Depends(install)]) -> dict[str, str]:
    claims = {"sub": key, "exp": datetime.now(UTC) + timedelta(hours=1)}
    return {"access_token": jwt.encode(claims, SIGNING_KEY, algorithm="HS256")}


@app.post("/notes")
async def add_note(note: Note, owner: Annotated[str, Depends(subject)]) -> None:
    notes[owner].append(note.text)


@app.get("/notes")
async def list_notes(owner: Annotated[str, Depends(subject)], limit: int) -> list[str]:
    return notes[owner][-limit:]


@app.delete("/notes")
async def delete_notes(owner: Annotated[str, Depends(subject)]) -> None:
    notes[owner].clear()


@app.put("/folders/{folder}", dependencies=[Depends(subject)])
async def rename_folder(folder: UUID, title: Annotated[str, Form()]) -> dict[str, str]:
    return {"folder": str(folder), "title": title}


async def nothing() -> None:
    """Serve a route that does no work of its own."""


def add_route(name: str, guard: Any) -> None:
    app.post(f"/{name}", dependencies=[] if name in UNGUARDED else [Depends(guard)])(nothing)


add_route("status", api_key)
for number in range(int(os.environ.get("MORE_ROUTES", "0"))):
    add_route(f"token{number}", subject)
    add_route(f"signed{number}", install)

if __name__ == "__main__":
    uvicorn.run(app, host="127.0.0.1", port=int(os.environ["PORT"]), log_level="warning")
