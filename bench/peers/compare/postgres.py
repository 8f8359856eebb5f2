"""A private PostgreSQL server on loopback."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

HOST = "127.0.0.1"
SETTINGS = {
    "listen_addresses": HOST,
    "unix_socket_directories": "",
    "max_connections": str(8 * (os.cpu_count() or 1) + 20),
    # The durability that Signalbox gives.
    "fsync": "on",
    "synchronous_commit": "on",
    # All the data stays in memory, no checkpoint falls into a run, and plans prefer indexes.
    "shared_buffers": "1GB",
    "max_wal_size": "8GB",
    "checkpoint_timeout": "1h",
    "random_page_cost": "1.1",
    "jit": "off",
}


def program(name: str) -> Path:
    """Debian keeps the server's programs off the PATH, in a folder for each version."""
    versions = Path("/usr/lib/postgresql").glob(f"*/bin/{name}")
    found = max(versions, key=lambda path: float(path.parts[-3]), default=shutil.which(name))
    if not found:
        raise RuntimeError(f"expected PostgreSQL's {name} on the PATH, found none")
    return Path(found)


def free_port() -> int:
    with socket.create_server((HOST, 0)) as listener:
        return int(listener.getsockname()[1])


def hand_over(folder: Path) -> dict[str, Any]:
    """Returns how to run a program as the folder's owner. PostgreSQL refuses to run as root."""
    if os.geteuid() != 0:
        return {"cwd": folder}
    shutil.chown(folder, "postgres", "postgres")
    return {"cwd": folder, "user": "postgres", "group": "postgres", "extra_groups": []}


def wait_until_ready(server: subprocess.Popen[bytes], port: int, log: Path) -> None:
    ask = [str(program("pg_isready")), "--quiet", f"--host={HOST}", f"--port={port}"]
    deadline = time.monotonic() + 60
    while subprocess.run(ask, check=False).returncode != 0:
        if server.poll() is not None or time.monotonic() > deadline:
            raise RuntimeError(f"PostgreSQL did not start:\n{log.read_text()}")
        time.sleep(0.1)


@contextmanager
def serve(parent: Path) -> Iterator[tuple[str, str]]:
    """Yields the JDBC URL and password of an empty database, then stops and removes it."""
    with tempfile.TemporaryDirectory(prefix="signalbox-postgres-", dir=parent) as name:
        folder = Path(name)
        owner = hand_over(folder)
        password = secrets.token_hex()
        (folder / "password").write_text(password)
        (folder / "password").chmod(0o644)  # the folder keeps others out
        create = [str(program("initdb")), "--username=peers", "--pwfile=password", "--no-sync"]
        create += ["--auth=scram-sha-256", "--encoding=UTF8", "--locale=C", "data"]
        subprocess.run(create, check=True, stdout=subprocess.DEVNULL, **owner)

        port = free_port()
        start = [str(program("postgres")), "-D", "data", "-p", str(port)]
        start += [f"--{setting}={value}" for setting, value in SETTINGS.items()]
        log = folder / "log"
        with log.open("w") as output, subprocess.Popen(start, stderr=output, **owner) as server:
            try:
                wait_until_ready(server, port, log)
                yield f"jdbc:postgresql://{HOST}:{port}/postgres?user=peers", password
            finally:
                server.send_signal(signal.SIGQUIT)
                server.wait()
