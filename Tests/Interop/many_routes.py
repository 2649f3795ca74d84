"""A profile for the routes that MORE_ROUTES adds to the FastAPI backend."""

import json
from pathlib import Path

from tool import HERE


def write_profile(pairs: int) -> Path:
    """It has the four routes of the example, and this many pairs: one takes a token, the other an assertion."""
    routes: dict[str, object] = {}
    for number in range(pairs):
        bearer = {"assertion": False, "headers": {"Authorization": "Bearer ${access}"}}
        routes[f"token{number}"] = {"path": f"/token{number}", "body": {"n": 1}, **bearer}
        routes[f"signed{number}"] = {"path": f"/signed{number}", "body": {"n": 1}}
    path = Path(f"routes-{pairs}.json")
    path.write_text(json.dumps({"extends": str(HERE / "profiles/session-token.json5"), "routes": routes}))
    return path
