"""Validates the vectors against their schema, and recomputes every HMAC and its verdict: check_vectors.py FOLDER"""

import base64
import hashlib
import hmac
import json
import sys
from datetime import datetime
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import jsonschema


def sign(secret: str, *fields: str) -> str:
    mac = hmac.digest(base64.urlsafe_b64decode(secret + "="), "|".join(fields).encode(), "sha256")
    return base64.urlsafe_b64encode(mac).decode().rstrip("=")


def query_of(request: dict[str, Any]) -> dict[str, str]:
    return dict(parse_qsl(urlsplit(request["target"]).query, keep_blank_values=True))


def room_opens(request: dict[str, Any]) -> bool:
    query, now = query_of(request), datetime.fromisoformat(request["now"]).timestamp()
    fields = [
        request["target"].split("/")[2],
        *(query[name] for name in ("authorID", "deviceID", "timestamp", "nonce")),
    ]
    is_fresh = query["timestamp"].isdigit() and abs(int(query["timestamp"]) - now) <= request["maxSkewSeconds"]
    return bool(
        request["storedSecret"] and is_fresh and query.get("signature") == sign(request["storedSecret"], *fields)
    )


def publish_passes(request: dict[str, Any]) -> bool:
    headers = request["headers"]
    body_hash = base64.urlsafe_b64encode(hashlib.sha256(request["body"].encode()).digest()).decode().rstrip("=")
    expected = sign(request["storedSecret"], body_hash, headers["X-Timestamp"], headers["X-Nonce"])
    return bool(headers.get("X-Game-Signature") == expected)


def message_passes(request: dict[str, Any]) -> bool:
    query = query_of(request)
    expected = hmac.digest(request["key"].encode(), f"{query['nonce']}|{query['msg']}".encode(), "sha256").hex()
    return "|" not in query["nonce"] and query.get("hmac") == expected


def main(folder: Path) -> None:
    schema, recomputed = json.loads((folder / "schema.json").read_text()), 0
    for path in sorted(set(folder.glob("*.json")) - {folder / "schema.json"}):
        file = json.loads(path.read_text())
        jsonschema.validate(file, schema)
        judge = {"rooms": room_opens, "publishes": publish_passes, "messages": message_passes}.get(file["kind"])
        if judge is None:
            continue
        for vector in file["vectors"]:
            assert judge(vector["request"]) == (vector["verdict"] == "accept"), vector["id"]
            if steps := vector["intermediates"] if "mac" in vector["intermediates"] else None:
                mac = hmac.digest(bytes.fromhex(steps["macKey"]), steps["macInput"].encode(), "sha256")
                assert mac.hex() == steps["mac"], vector["id"]
            recomputed += 1
    print(f"{recomputed} signatures recomputed")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
