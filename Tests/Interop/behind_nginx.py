"""Starts a server behind nginx, which listens on $PORT: behind_nginx.py COMMAND [CERTIFICATE KEY]"""

import os
import random
import socket
import subprocess
import sys
import time
from pathlib import Path

TEMPORARY = " ".join(f"{kind}_temp_path .;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))


def free_port() -> int:
    """Return a port below the range of outgoing connections, so that none of those takes it first."""
    while True:
        with socket.socket() as probe:
            try:
                probe.bind(("127.0.0.1", random.randrange(10000, 20000)))
            except OSError:
                continue
            return int(probe.getsockname()[1])


def wait_for(port: int) -> None:
    for _ in range(1500):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.02)
    raise TimeoutError(f"nothing listens on port {port}")


def nginx_command(folder: Path, server: str) -> list[str]:
    """Return the command for one nginx process in the foreground, with this server block."""
    (folder / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; error_log stderr crit; events { worker_connections 4096; }"
        f"http {{ {TEMPORARY} access_log off; map $http_upgrade $upgrading {{ default upgrade; '' close; }}"
        f"log_format times $msec; server {{ {server} }} }}"
    )
    return [
        "/usr/sbin/nginx" if Path("/usr/sbin/nginx").exists() else "nginx",
        "-p",
        str(folder),
        "-e",
        "stderr",
        "-c",
        "nginx.conf",
    ]


if __name__ == "__main__":
    backend = free_port()
    subprocess.Popen(sys.argv[1], shell=True, env={**os.environ, "PORT": str(backend)})
    wait_for(backend)
    tls = f"ssl; ssl_certificate {sys.argv[2]}; ssl_certificate_key {sys.argv[3]}" if len(sys.argv) > 2 else ""
    command = nginx_command(
        Path(os.environ["STATE_DIR"]),
        f"listen 127.0.0.1:{os.environ['PORT']} {tls};"
        f"location / {{ proxy_pass http://127.0.0.1:{backend}; proxy_http_version 1.1;"
        "proxy_set_header Upgrade $http_upgrade; proxy_set_header Connection $upgrading; }",
    )
    os.execvp(command[0], command)
