"""Runs a program that prints `Serving URL`, and calls it."""

import json
import os
import ssl
import subprocess
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

SHOP = Path(__file__).parent / "models" / "shop.bpmn"


def environment(token: str | None = None) -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items() if name != "SIGNALBOX_TOKEN"}
    return kept | ({"SIGNALBOX_TOKEN": token} if token else {})


def serve_command(store: Path, *arguments: str | Path, port: int = 0) -> list[str | Path]:
    return [os.environ["SIGNALBOX"], "serve", "--store", store, "--port", str(port), *arguments]


@dataclass
class Serving:
    process: subprocess.Popen[str]
    url: str

    def call(self, path: str, token: str, body: object = None, trust: Path | None = None) -> Any:
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(self.url + path, data)
        request.add_header("Authorization", f"Bearer {token}")
        tls = urllib.request.HTTPSHandler(context=ssl.create_default_context(cafile=trust))
        with urllib.request.build_opener(urllib.request.ProxyHandler({}), tls).open(request) as got:
            return json.loads(got.read() or "null")


@contextmanager
def serving(
    command: list[str | Path], token: str | None = None, folder: Path | None = None
) -> Iterator[Serving]:
    pipe = subprocess.PIPE
    with subprocess.Popen(
        command, cwd=folder, env=environment(token), stdin=pipe, stdout=pipe, text=True
    ) as process:
        try:
            assert process.stdout
            yield Serving(process, process.stdout.readline().removeprefix("Serving ").strip())
        finally:
            process.kill()
