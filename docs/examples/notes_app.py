"""Does what the app of notes_server.py would do on an iPhone, with `attestcheck simulator` as its App Attest service."""

import json
import sys
import time
from base64 import b64encode
from hashlib import sha256
from typing import Any
from urllib.error import URLError
from urllib.request import Request, urlopen

SERVER = sys.argv[1]
DEVICE = "http://127.0.0.1:8790"


def call(url: str, body: bytes | None = None, headers: dict[str, str] | None = None) -> Any:
    request = Request(url, body, {"Content-Type": "application/json", **(headers or {})})
    # What it talks to may still be starting.
    for _ in range(120):
        try:
            with urlopen(request) as reply:
                return json.load(reply)
        except URLError:
            time.sleep(0.5)
    sys.exit(f"{url} gave no answer")


def sign(action: str, client_data: bytes) -> Any:
    request = {"keyID": key_id, "clientDataHash": b64encode(sha256(client_data).digest()).decode()}
    return call(f"{DEVICE}/{action}", json.dumps(request).encode())


key_id = call(f"{DEVICE}/generateKey", b"")["keyID"]
challenge = call(f"{SERVER}/challenge")["challenge"]
attestation = sign("attestKey", challenge.encode())["attestation"]
call(f"{SERVER}/attest", json.dumps({"keyId": key_id, "challenge": challenge, "attestation": attestation}).encode())
for text in ["hello", "again"]:
    note = json.dumps({"text": text}).encode()
    assertion = sign("generateAssertion", b"POST /notes\n" + note)["assertion"]
    print(call(f"{SERVER}/notes", note, {"X-Key-ID": key_id, "X-Assertion": assertion}))
