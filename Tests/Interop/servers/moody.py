"""A sound server of notes, which has the one mood that $MOOD names. Its profile is profiles/moody.json5."""

import itertools
import json
import os
import secrets
import threading
import time
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

MOOD = os.environ.get("MOOD", "")
API_KEY = "k-70b1c5e2a9d84f36"
REPORT = {"quarter": "fourth", "revenue": "1204.50 EUR"}

tokens: set[str] = set()
notes: list[str] = []
requests = itertools.count(1)
wrong_keys = itertools.count(1)


def later(seconds: float, work: Callable[[], object]) -> None:
    threading.Timer(seconds, work).start()


def die(last_words: str) -> None:
    print(f"\x1b[31m{last_words}\x1b[0m", flush=True)
    os._exit(7)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def serve(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        count = next(requests)
        if MOOD == "ages" and count == 40 and not Path("aged").exists():
            Path("aged").touch()
            die("out of memory")
        status, reply = (503, {"error": "pool is empty"}) if MOOD == "stalls" and count > 25 else self.answer(body)
        content = json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else content)

    do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = serve

    def answer(self, body: bytes) -> tuple[int, object]:
        route = (self.command, self.path.partition("?")[0])
        if route in (("POST", "/login"), ("GET", "/report")):
            return self.behind_key(route[1])
        if route in (("POST", "/notes"), ("GET", "/notes")) and MOOD != "lost-notes":
            return self.behind_token(body)
        if route == ("POST", "/logout"):
            tokens.discard(body.decode(errors="replace").removeprefix("token="))
            return 200, {}
        return 404, {"error": "no such route"}

    def behind_key(self, path: str) -> tuple[int, object]:
        key = self.headers.get("X-API-Key")
        if key is None and MOOD == "frail":
            later(0.02, lambda: die("the key was nothing"))
        if key != API_KEY and not (MOOD == "drowsy" and path == "/report" and next(wrong_keys) == 1):
            return 401, {"error": "who?"} | (REPORT if MOOD == "chatty" and path == "/report" else {})
        if path == "/report":
            return 200, REPORT
        token = secrets.token_hex(16)
        if MOOD == "lags":
            later(0.1, lambda: tokens.add(token))
        else:
            tokens.add(token)
        return 200, {"token": token}

    def behind_token(self, body: bytes) -> tuple[int, object]:
        try:
            text = json.loads(body)["text"] + "" if self.command == "POST" else ""
        except (ValueError, TypeError, KeyError, RecursionError):
            return 400, {"error": "no text"}
        token = self.headers.get("Authorization", "").removeprefix("Bearer ")
        if token not in tokens:
            if MOOD == "raises":
                print(f"no session has {len(token)} characters, at {time.monotonic()}", flush=True)
                return 500, {"error": "oops"}
            if MOOD == "queues":
                later(0.4, lambda: notes.append(text))
            return 401, {"error": "who?"}
        if self.command == "GET":
            return 200, {"notes": notes}
        notes.append(text)
        return 200, {"saved": True}

    def log_message(self, *_: object) -> None:
        pass


ThreadingHTTPServer.request_queue_size = 128
ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
