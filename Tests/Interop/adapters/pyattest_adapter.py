"""pyattest behind the library harness: attestcheck harness -- python pyattest_adapter.py"""

import asyncio
import json
import sys
from base64 import b64decode
from typing import Any

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.serialization import load_pem_public_key
from pyattest.assertion import Assertion
from pyattest.attestation import Attestation
from pyattest.configs.apple import AppleConfig
from pyattest.exceptions import PyAttestException


def verify(case: dict[str, Any]) -> None:
    if case["op"] == "attestation":
        is_production = case["environment"] == "production"
        config = AppleConfig(b64decode(case["keyID"]), case["appID"], is_production, case["rootPEM"].encode())
        asyncio.run(Attestation(b64decode(case["attestation"]), b64decode(case["challenge"]), config).verify())
    else:
        # pyattest takes no previous counter. Comparing it here would test the adapter, not the library.
        key = load_pem_public_key(case["publicKeyPEM"].encode())
        config = AppleConfig(b"", case["appID"], True)
        Assertion(b64decode(case["assertion"]), b64decode(case["clientDataHash"]), key, config).verify()


for line in sys.stdin:
    case = json.loads(line)
    answer = {"id": case["id"], "verdict": "accept"}
    try:
        verify(case)
    except (PyAttestException, InvalidSignature) as refusal:
        answer.update(verdict="refuse", reason=type(refusal).__name__)
    except Exception as stray:  # noqa: BLE001 - any other exception is the crash that the harness asks about
        answer.update(verdict="crash", reason=repr(stray))
    print(json.dumps(answer), flush=True)
