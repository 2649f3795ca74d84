"""Two general fuzzers on their default settings, which send HMAC-signed messages: rivals.py NAME PORT KEY SECONDS

Each prints its requests a second, counted from its first.
"""

import hmac
import os
import sys
import threading
import time
from typing import Any

KEY = sys.argv[3].encode()
times: list[float] = []


def finish() -> None:
    print(len(times) / (times[-1] - times[0]), file=sys.stderr, flush=True)
    os._exit(0)


def run_boofuzz(port: int) -> None:
    import boofuzz

    def checksum(data: bytes) -> bytes:
        return hmac.digest(KEY, data + b"|hello", "sha256").hex().encode()

    # Only the nonce is mutated, so that every request reaches the check of the MAC.
    nonce = boofuzz.RandomData("nonce", default_value=b"n", min_length=8, max_length=30, max_mutations=10**7)
    signed = boofuzz.Block("signed", children=(nonce,), encoder=lambda data: data.hex().encode())
    request = boofuzz.Request(
        "message",
        children=(
            boofuzz.Static("start", default_value=b"GET /message?msg=hello&nonce="),
            signed,
            boofuzz.Static("name", default_value=b"&hmac="),
            boofuzz.Checksum("mac", block_name="signed", algorithm=checksum, length=64, fuzzable=False),
            boofuzz.Static("end", default_value=b" HTTP/1.1\r\nHost: bench\r\n\r\n"),
        ),
    )
    session = boofuzz.Session(
        target=boofuzz.Target(connection=boofuzz.TCPSocketConnection("127.0.0.1", port)),
        post_test_case_callbacks=[lambda *args, **kwargs: times.append(time.monotonic())],
    )
    session.connect(request)
    session.fuzz()


def run_schemathesis(port: int) -> None:
    import hypothesis
    import requests
    import schemathesis

    parameters = [
        {"name": name, "in": "query", "required": True, "schema": {"type": "string"}} for name in ("msg", "nonce")
    ]
    paths = {"/message": {"get": {"parameters": parameters, "responses": {"200": {"description": "ok"}}}}}
    schema = schemathesis.openapi.from_dict({"openapi": "3.0.0", "info": {"title": "", "version": ""}, "paths": paths})
    session = requests.Session()
    session.trust_env = False

    @schemathesis.hook
    def before_call(context: Any, case: Any, kwargs: Any) -> None:
        text = f"{case.query['nonce']}|{case.query['msg']}".encode(errors="replace")
        case.query["hmac"] = hmac.digest(KEY, text, "sha256").hex()

    @hypothesis.settings(
        max_examples=10**6, deadline=None, database=None, suppress_health_check=list(hypothesis.HealthCheck)
    )
    @hypothesis.given(case=schema["/message"]["GET"].as_strategy())
    def send(case: Any) -> None:
        case.call(base_url=f"http://127.0.0.1:{port}", session=session)
        times.append(time.monotonic())

    send()


if __name__ == "__main__":
    threading.Timer(float(sys.argv[4]), finish).start()
    {"boofuzz": run_boofuzz, "schemathesis": run_schemathesis}[sys.argv[1]](int(sys.argv[2]))
