"""`signalbox serve` and the sample, as programs."""

import os
import shlex
import shutil
import socket
import subprocess
import tempfile
import unittest
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

from serving import SHOP, environment, serve_command, serving

FETCH = "/engine-rest/external-task/fetchAndLock"


def fetch_as(worker: str) -> object:
    topics = [{"topicName": "charge-card", "lockDuration": 600_000}]
    return {"workerId": worker, "maxTasks": 1, "topics": topics}


class Program(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.store = self.folder / "store"

    def refusal(self, *arguments: str | Path, port: int = 0) -> str:
        command = serve_command(self.store, *arguments, port=port)
        ran = subprocess.run(command, env=environment(), capture_output=True, text=True, timeout=60)
        self.assertEqual(ran.returncode, 2)
        return ran.stderr

    def test_the_token_is_made_once_for_its_owner_and_sigterm_stops_cleanly(self) -> None:
        with serving(serve_command(self.store, SHOP)) as server:
            self.assertTrue(server.url.startswith("http://127.0.0.1:"))
            self.assertEqual((self.store / "token").stat().st_mode & 0o777, 0o600)
            token = (self.store / "token").read_text().strip()
            server.call("/api/instances", token, {"definitionKey": "order"})
            server.process.terminate()
            self.assertEqual(server.process.wait(), 0)
        with serving(serve_command(self.store, SHOP)) as server:
            self.assertEqual(server.call("/api/instances/count", token), {"count": 1})
            self.assertEqual(server.call("/api/deployments/count", token), {"count": 1})
        (self.store / "token").chmod(0o644)
        self.assertIn("chmod 600", self.refusal())

    def test_what_was_answered_survives_a_kill_with_its_locks_and_types(self) -> None:
        start = {"variables": {"cents": {"type": "Long", "value": 5}}}
        with serving(serve_command(self.store, SHOP), "given") as server:
            server.call("/engine-rest/process-definition/key/charge/start", "given", start)
            [task] = server.call(FETCH, "given", fetch_as("first"))
            self.assertFalse((self.store / "token").exists())
        with serving(serve_command(self.store), "given") as server:
            self.assertEqual(server.call(FETCH, "given", fetch_as("second")), [])
            complete = f"/engine-rest/external-task/{task['id']}/complete"
            server.call(complete, "given", {"workerId": "first"})
            variables = f"/engine-rest/process-instance/{task['processInstanceId']}/variables"
            self.assertEqual(server.call(variables, "given")["cents"]["type"], "Long")

    def test_a_restart_deploys_its_files_only_if_the_last_start_had_others(self) -> None:
        def deployments_after_starting_with(file: Path) -> object:
            with serving(serve_command(self.store, file), "given") as server:
                return server.call("/api/deployments/count", "given")["count"]

        edited = self.folder / SHOP.name
        edited.write_text(SHOP.read_text() + "<!-- edited -->")
        part = f'Content-Disposition: form-data; name="file"; filename="{SHOP.name}"'
        form = f"--cut\r\n{part}\r\n\r\n{SHOP.read_text()}<!-- hot fix -->\r\n--cut--\r\n"
        headers = {
            "Authorization": "Bearer given",
            "Content-Type": "multipart/form-data; boundary=cut",
        }
        with serving(serve_command(self.store, SHOP), "given") as server:
            request = Request(server.url + "/api/deployments", form.encode(), headers)
            build_opener(ProxyHandler({})).open(request).close()
        self.assertEqual(deployments_after_starting_with(SHOP), 2)
        self.assertEqual(deployments_after_starting_with(edited), 3)
        self.assertEqual(deployments_after_starting_with(SHOP), 4)

    def test_tls(self) -> None:
        certificate, key = self.folder / "certificate.pem", self.folder / "key.pem"
        make = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=test"
        names = "-addext subjectAltName=IP:127.0.0.1"
        files: list[str | Path] = ["-out", certificate, "-keyout", key]
        subprocess.run([*make.split(), *names.split(), *files], check=True, capture_output=True)
        command = serve_command(self.store, "--tls-cert", certificate, "--tls-key", key, SHOP)
        with serving(command, "given") as server:
            self.assertTrue(server.url.startswith("https://"))
            large = {"definitionKey": "order", "variables": {"text": "x" * 200_000}}
            order = server.call("/api/instances", "given", large, certificate)
            path = f"/api/instances/{order['id']}/variables"
            self.assertEqual(server.call(path, "given", trust=certificate), large["variables"])
            with self.assertRaisesRegex(HTTPError, "401"):
                server.call(path, "wrong", trust=certificate)
        make = "openssl genpkey -algorithm ed448 -out"
        subprocess.run([*make.split(), key], check=True, capture_output=True)
        self.assertIn("found another", self.refusal("--tls-cert", certificate, "--tls-key", key))

    def test_wrong_options_are_refused_before_the_store_is_opened(self) -> None:
        short = self.folder / "short"
        short.touch(0o600)
        short.write_text("short")
        calls: dict[str, list[str | Path]] = {
            "--behind-tls-proxy": ["--listen", "0.0.0.0"],
            "an IP address": ["--listen", "here"],
            "a PEM certificate": ["--tls-cert", SHOP],
            "16 characters": ["--behind-tls-proxy", "--token-file", short],
            "expected to write": ["--token-file", self.folder / "missing" / "token"],
        }
        for reason, arguments in calls.items():
            self.assertIn(reason, self.refusal(*arguments, SHOP))
            self.assertFalse(self.store.exists(), reason)
        with socket.create_server(("127.0.0.1", 0)) as taken:
            self.assertIn("in use", self.refusal(SHOP, port=taken.getsockname()[1]))
        self.assertFalse(self.store.exists())

    def test_variables_in_a_response_are_bounded_in_bytes(self) -> None:
        start = {"definitionKey": "order", "variables": {"n": 1, "text": "x" * (13 << 20)}}
        with serving(serve_command(self.store, SHOP), "given") as server:
            ids = ",".join(server.call("/api/instances", "given", start)["id"] for _ in range(5))
            path = f"/engine-rest/variable-instance?processInstanceIdIn={ids}"
            self.assertEqual(len(server.call(f"{path}&variableName=n", "given")), 5)
            with self.assertRaisesRegex(HTTPError, "400"):
                server.call(path, "given")
            message = {"messageName": "paid", "all": True, "resultEnabled": True}
            with_variables = message | {"variablesInResultEnabled": True}
            with self.assertRaisesRegex(HTTPError, "400"):
                server.call("/engine-rest/message", "given", with_variables)
            self.assertEqual(len(server.call("/engine-rest/message", "given", message)), 5)

    def test_history_is_kept_as_long_as_asked(self) -> None:
        self.assertIn("ISO 8601", self.refusal("--history-ttl", "a month"))
        for duration, kept in (("P30D", 1), ("PT0S", 0)):
            command = serve_command(self.folder / duration, "--history-ttl", duration, SHOP)
            with serving(command, "given") as server:
                start = {"definitionKey": "doubling", "variables": {"n": 1}}
                server.call("/api/instances", "given", start)
                count = server.call("/api/instances/count?among=ended", "given")
                self.assertEqual(count, {"count": kept})

    def examples_of(self, subcommand: str) -> list[list[str | Path]]:
        """Its own, which come last. Those with Kafka need a broker."""
        program = os.environ["SIGNALBOX"]
        text = subprocess.check_output([program, *subcommand.split(), "--help"], text=True)
        lines = text.rpartition("\nExample")[2].strip().splitlines()[1:]
        self.assertTrue(lines, subcommand)
        return [[program, *shlex.split(line)[1:]] for line in lines]

    def test_the_examples_in_the_help_run(self) -> None:
        shutil.copy(SHOP, self.folder / "order.bpmn")
        (self.folder / "scenarios").mkdir()
        scenario = '{"steps": [{"deploy": ["../order.bpmn"]}]}'
        (self.folder / "scenarios" / "paid.scenario.json").write_text(scenario)
        for example in self.examples_of("serve"):
            with serving([*example, "--port", "0"], "given", self.folder) as server:
                self.assertEqual(server.call("/api/deployments/count", "given"), {"count": 1})
        lists = ("", "definitions", "instances", "waits", "subscriptions", "incidents")
        for tool in ("play", "backup", "verify", "compact", *(f"inspect {it}" for it in lists)):
            for example in self.examples_of(tool):
                subprocess.run(example, cwd=self.folder, check=True, stdout=subprocess.DEVNULL)

    def test_a_broken_model_is_refused_with_its_line(self) -> None:
        (self.folder / "broken.bpmn").write_text("<definitions")
        self.assertIn("broken.bpmn:1", self.refusal(self.folder / "broken.bpmn"))

    def test_the_sample_serves_its_own_engine(self) -> None:
        with serving([os.environ["SAMPLE"]], folder=self.folder) as server:
            token = (self.folder / "orders.store" / "token").read_text().strip()
            waits = server.call("/api/waits?kind=signal", token)
            self.assertEqual([wait["name"] for wait in waits], ["Signal_dynamic_17"])
            server.process.communicate()
            self.assertEqual(server.process.returncode, 0)


if __name__ == "__main__":
    unittest.main()
