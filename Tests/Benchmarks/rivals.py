"""Two general fuzzers, set up to send HMAC-signed requests for some seconds: rivals.py NAME PORT SECONDS"""

import hmac
import os
import sys
import threading
from typing import Any

KEY = b"benchmark"


def run_boofuzz(port: int) -> None:
    import boofuzz

    def checksum(data: bytes) -> bytes:
        return hmac.digest(KEY, data, "sha256").hex().encode()

    def read_reply(target: Any, *args: Any, **kwargs: Any) -> None:
        target.recv(4096)

    # Only the message is mutated, so that the connection stays usable.
    message = boofuzz.RandomData("text", default_value=b"hello", min_length=1, max_length=60, max_mutations=10**7)
    request = boofuzz.Request(
        "message",
        children=(
            boofuzz.Static("start", default_value=b"GET /message?msg="),
            boofuzz.Block("signed", children=(message,), encoder=lambda data: data.hex().encode()),
            boofuzz.Static("name", default_value=b"&hmac="),
            boofuzz.Checksum("mac", block_name="signed", algorithm=checksum, length=64, fuzzable=False),
            boofuzz.Static("end", default_value=b" HTTP/1.1\r\nHost: bench\r\n\r\n"),
        ),
    )
    session = boofuzz.Session(
        target=boofuzz.Target(connection=boofuzz.TCPSocketConnection("127.0.0.1", port)),
        fuzz_loggers=[],
        web_port=None,
        db_filename=":memory:",
        fuzz_db_keep_only_n_pass_cases=1,
        reuse_target_connection=True,
        post_test_case_callbacks=[read_reply],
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

    send()


if __name__ == "__main__":
    threading.Timer(float(sys.argv[3]), os._exit, [0]).start()
    {"boofuzz": run_boofuzz, "schemathesis": run_schemathesis}[sys.argv[1]](int(sys.argv[2]))
