"""Measures each speed and memory ratio in one run: bench.py ATTESTCHECK [PEER_SERVER]

Linux only. All traffic goes to servers that it starts on loopback.
"""

import asyncio
import base64
import hashlib
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import httpx

HERE = Path(__file__).resolve().parent
os.environ["ATTESTCHECK_BINARY"] = str(Path(sys.argv[1]).resolve())
sys.path.insert(0, str(HERE.parent / "Interop"))
import tool
from behind_nginx import free_port
from many_routes import write_profile

PEER = f"node {shlex.quote(str(Path(sys.argv[2]).resolve()))}" if len(sys.argv) > 2 else None
SERVER_NAME = "peer" if PEER else "reference"
ROUNDS = 3


@dataclass
class Cost:
    seconds: float
    cpu: float
    megabytes: float


def measure(*arguments: object, code: int = 0) -> Cost:
    start = time.monotonic()
    process = subprocess.Popen([tool.BINARY, *map(str, arguments)], stdout=subprocess.DEVNULL)
    # The peak that `wait4` gives would include this script's own memory, from before the `exec`.
    ended, kilobytes = 0, 0
    while not ended:
        time.sleep(0.01)
        if peak := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text()):
            kilobytes = int(peak[1])
        ended, status, usage = os.wait4(process.pid, os.WNOHANG)
    if os.waitstatus_to_exitcode(status) != code:
        raise RuntimeError(f"{arguments} ended with status {status}")
    return Cost(time.monotonic() - start, usage.ru_utime + usage.ru_stime, kilobytes / 1024)


def beside(server: subprocess.Popen[bytes], *arguments: object) -> tuple[Cost, float]:
    """Return the cost of a command, and the CPU time that the server has used meanwhile."""

    def server_cpu() -> float:
        return sum(map(int, Path(f"/proc/{server.pid}/stat").read_text().split()[13:15])) / os.sysconf("SC_CLK_TCK")

    before = server_cpu()
    return measure(*arguments), server_cpu() - before


def show(name: str, figures: str, ratio: float, goal: str) -> None:
    print(f"{name:34}{figures:44}{ratio:8.2f}   goal: {goal}", flush=True)


def minting() -> None:
    speeds = subprocess.run(
        ["openssl", "speed", "-seconds", "2", "ecdsap256", "ecdsap384"], capture_output=True, text=True, check=True
    )
    p256, p384 = (float(line.split()[-2]) for line in speeds.stdout.splitlines()[-2:])
    attestations, assertions = map(
        float, subprocess.check_output([Path(tool.BINARY).with_name("MintBenchmark")]).split()
    )
    show("attestations / openssl P-384", f"{attestations:.0f}/s against {p384:.0f}/s", attestations / p384, ">= 0.6")
    show("assertions / openssl P-256", f"{assertions:.0f}/s against {p256:.0f}/s", assertions / p256, ">= 0.4")


def fuzzing() -> None:
    with tool.running(PEER or tool.SERVE) as (port, server):
        fuzz, theirs = beside(server, "fuzz", f"http://127.0.0.1:{port}")
    show(
        f"fuzz's CPU / {SERVER_NAME} server's", f"{fuzz.cpu:.1f} s against {theirs:.1f} s", fuzz.cpu / theirs, "<= 0.5"
    )
    show("that server's CPU / time", f"{theirs:.1f} s in {fuzz.seconds:.1f} s", theirs / fuzz.seconds, ">= 0.85")


def rivals() -> None:
    """The tools take turns, each with a new server, to which all send the same kind of request."""

    def rate(name: str) -> float:
        key = "benchmark"
        with tool.running(PEER or tool.SERVE, MESSAGE_KEY=key) as (port, _):
            if name != "fuzz":
                rival = [sys.executable, str(HERE / "rivals.py"), name, str(port), key, "10"]
                return float(
                    subprocess.run(rival, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True).stderr
                )
            options = ("--profile", HERE / "messages.json5", "--message-key", key, "--time", 10)
            fuzz = tool.report("fuzz", f"http://127.0.0.1:{port}", *options)
            return float(fuzz.json["requests"] / fuzz.json["seconds"])

    rounds = [{name: rate(name) for name in ("fuzz", "boofuzz", "schemathesis")} for _ in range(ROUNDS)]
    own = median(rates["fuzz"] for rates in rounds)
    for rival, goal in (("boofuzz", ">= 2, and then 3"), ("schemathesis", "none")):
        other = median(rates[rival] for rates in rounds)
        show(f"fuzz / {rival}", f"{own:.0f}/s against {other:.0f}/s", own / other, goal)


def failing() -> None:
    """The CPU time of runs against a server that accepts everything, so that most checks fail."""

    def cpu(reply_bytes: int, *options: object, code: int = 1) -> float:
        with tool.running(f"node {shlex.quote(str(HERE / 'open_server.mjs'))}", REPLY_BYTES=str(reply_bytes)) as (
            port,
            _,
        ):
            run = ("run", f"http://127.0.0.1:{port}", "--profile", tool.EXAMPLES / "notes_profile.json5", *options)
            return median(measure(*run, code=code).cpu for _ in range(ROUNDS))

    small, large = cpu(100), cpu(90_000)
    show("CPU, 90 kB replies / small ones", f"{large:.2f} s against {small:.2f} s", large / small, "<= 3")
    ids = [line.split()[0] for line in tool.call("list").stdout.decode().splitlines()]
    # Half of them name a check. The others are out of date, and each gets a suggestion.
    forms = ["{}*", "*{}", "{}/gone*", "*old-{}"]
    globs = (forms[number % 4].format(ids[number % len(ids)][number // len(ids) :]) for number in range(5000))
    Path("globs.txt").write_text("\n".join(globs))
    listed = cpu(100, "--baseline", "globs.txt")
    show("CPU, 5,000 baseline globs / none", f"{listed:.2f} s against {small:.2f} s", listed / small, "<= 2")


def delay(port: int, target: int, seconds: float) -> None:
    """Forward each connection, holding every chunk back for this long in each direction."""

    async def pipe(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        loop = asyncio.get_running_loop()
        try:
            while data := await reader.read(1 << 20):
                loop.call_later(seconds, lambda chunk: None if writer.is_closing() else writer.write(chunk), data)
        except OSError:
            pass
        loop.call_later(seconds + 0.002, writer.close)

    async def forward(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        back_reader, back_writer = await asyncio.open_connection("127.0.0.1", target)
        await asyncio.gather(pipe(reader, back_writer), pipe(back_reader, writer))

    async def serve() -> None:
        await (await asyncio.start_server(forward, "127.0.0.1", port)).serve_forever()

    threading.Thread(target=asyncio.run, args=[serve()], daemon=True).start()
    time.sleep(0.2)


def catalogue() -> None:
    with tool.running(PEER or tool.SERVE) as (port, server):
        run, theirs = beside(server, "run", f"http://127.0.0.1:{port}")
        figures = f"{run.cpu:.1f} s against {theirs:.1f} s, in {run.seconds:.1f} s"
        show(f"run's CPU / {SERVER_NAME} server's", figures, run.cpu / theirs, "<= 0.5")
        show("run's memory / 100 MB", f"{run.megabytes:.0f} MB", run.megabytes / 100, "< 1")
        delay(slow := free_port(), port, 0.025)
        one, eight = (measure("run", f"http://127.0.0.1:{slow}", "--jobs", jobs).seconds for jobs in (1, 8))
        show("8 jobs / 1 job, 50 ms away", f"{eight:.0f} s against {one:.0f} s", one / eight, ">= 5")


def corpus() -> None:
    """Time and memory to load and play a corpus as a run leaves it, and one of ten times that size."""
    with tool.running(tool.SERVE) as (port, _):
        fuzz = ("fuzz", f"http://127.0.0.1:{port}", "--seed", 1, "--corpus")
        grown = measure(*fuzz, "usual", "--cases", 500)
        show("fuzz's memory / 100 MB", f"{grown.megabytes:.0f} MB", grown.megabytes / 100, "< 1")
        for copy in range(10):
            shutil.copytree("usual", f"large/{copy}")
        size = len(list(Path("usual").iterdir()))
        usual, large = measure(*fuzz, "usual", "--cases", size), measure(*fuzz, "large", "--cases", size * 10)
        show(
            "time, corpus x 10",
            f"{large.seconds:.0f} s against {usual.seconds:.1f} s ({size} entries)",
            large.seconds / usual.seconds,
            "<= 10",
        )
        show(
            "memory, corpus x 10",
            f"{large.megabytes:.0f} MB against {usual.megabytes:.0f} MB",
            large.megabytes / usual.megabytes,
            "<= 10",
        )


def routes() -> None:
    """Time a whole run against a FastAPI server with 10 routes and with 50."""
    os.environ["API_KEY"] = "k-4c1d9e0b7a52f3"
    with tool.running(tool.python("servers/notes_api.py"), MORE_ROUTES="23") as (port, _):
        run = ("run", f"http://127.0.0.1:{port}", "--profile")
        few, many = (median(measure(*run, write_profile(pairs)).seconds for _ in range(3)) for pairs in (3, 23))
    show("time, routes x 5", f"{many:.1f} s against {few:.1f} s", many / few, "<= 5")


def copying() -> None:
    """What `--copy` adds to a run, on 500 MB: npm's own modules many times over, and a few large binaries."""
    modules = Path(subprocess.check_output(["npm", "root", "--global"], text=True).strip(), "npm")
    source = modules if modules.exists() else Path("/usr/share/nodejs")

    def size() -> int:
        return sum(path.stat().st_size for path in Path("app").rglob("*") if path.is_file())

    while (total := size()) < 350e6:
        shutil.copytree(source, f"app/node_modules/{total}", ignore_dangling_symlinks=True)
    while (total := size()) < 500e6:
        shutil.copy(tool.BINARY, f"app/{total}.bin")
    run = ("run", "--start", tool.SERVE, "--only", "attestation/valid")

    def plain_copy() -> float:
        start = time.monotonic()
        subprocess.run(["cp", "-r", "app", "plain"], check=True)
        seconds = time.monotonic() - start
        shutil.rmtree("plain")
        return seconds

    rounds = [(plain_copy(), measure(*run), measure(*run, "--copy", "app")) for _ in range(3)]
    plain = median(seconds for seconds, _, _ in rounds)
    added = median(copied.seconds - alone.seconds for _, alone, copied in rounds)
    files = sum(path.is_file() for path in Path("app").rglob("*"))
    show("--copy / cp -r", f"{added:.1f} s against {plain:.1f} s ({files} files)", added / plain, "<= 5")
    peak = max(copied.megabytes for _, _, copied in rounds)
    show("--copy's memory / 200 MB", f"{peak:.0f} MB", peak / 200, "< 1")


def learning() -> None:
    """A request has 30 values. The app signs three members of its body, of which nothing suggests that they matter."""

    def entry(path: str, headers: dict[str, str], body: object) -> dict[str, object]:
        request = {
            "method": "POST",
            "url": f"https://api.example{path}",
            "headers": [{"name": name, "value": value} for name, value in headers.items()],
            "postData": {"text": json.dumps(body)},
        }
        return {"request": request, "response": {"status": 200, "content": {"text": "{}"}}}

    with tool.simulator() as url, httpx.Client(base_url=url) as device:
        key = device.post("/generateKey").json()["keyID"]

        def sign(action: str, text: str) -> dict[str, str]:
            digest = base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
            return dict(device.post(action, json={"keyID": key, "clientDataHash": digest}).json())

        def request(number: int) -> dict[str, object]:
            body = {f"field{index}": f"value{index}of{number}" for index in range(26)}
            signed = sign("/generateAssertion", ":".join(body[f"field{index}"] for index in (24, 13, 19)))
            return entry("/orders", {"X-Key-ID": key, "X-Assertion": signed["assertion"]}, body)

        entries = [entry("/enrol", {}, {"key": key, **sign("/attestKey", key)}), *map(request, range(10_000))]

    def seconds(count: int) -> float:
        Path("app.har").write_text(json.dumps({"log": {"entries": entries[: count + 1]}}))
        return median(measure("learn", "app.har", "--out", "/dev/null").seconds for _ in range(3))

    few, some, many = seconds(3), seconds(1000), seconds(10_000)
    show("learn, three of 30 values / 5 s", f"{few:.1f} s", few / 5, "<= 1")
    show("learn, 10,000 entries / 1,000", f"{many:.1f} s against {some:.1f} s", many / some, "<= 10")


if __name__ == "__main__":
    parts = {
        part.__name__: part
        for part in (minting, fuzzing, rivals, failing, catalogue, corpus, routes, copying, learning)
    }
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in os.environ.get("BENCH", ",".join(parts)).split(","):
            parts[name]()
