"""PyPI's pycamunda, unchanged."""

import os
import tempfile
import unittest
from pathlib import Path
from typing import Any

import pycamunda
from pycamunda import deployment, externaltask, incident, message, processdef, processinst, task

from serving import SHOP, serve_command, serving

TOKEN = "a-token-for-the-tests"
os.environ["no_proxy"] = "127.0.0.1"


def send(request: Any) -> Any:
    request.auth = ("anyone", TOKEN)
    return request()


class Pycamunda(unittest.TestCase):
    def setUp(self) -> None:
        store = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.url = self.enterContext(serving(serve_command(store), TOKEN)).url + "/engine-rest"
        create = deployment.Create(self.url, name="shop")
        create.add_resource(self.enterContext(SHOP.open("rb")))
        self.deployed = send(create)

    def start(self, key: str, business_key: str) -> Any:
        start = processdef.StartInstance(self.url, key=key, business_key=business_key)
        start.add_variable("orderId", int(business_key), type_="Long")
        return send(start)

    def test_it_deploys(self) -> None:
        definitions = self.deployed.deployed_process_definitions.values()
        self.assertIn(("order", "v1"), [(one.key, one.version_tag) for one in definitions])
        self.assertEqual([one.name for one in send(deployment.GetList(self.url))], ["shop"])
        self.assertEqual(send(processdef.Count(self.url, latest_version=True)), 4)

    def test_it_starts_correlates_and_completes(self) -> None:
        first, second = self.start("order", "1"), self.start("order", "2")
        paid = message.CorrelateSingle(self.url, message_name="paid", result_enabled=True)
        paid.add_correlation_key("orderId", 2, type_="Long")
        paid.add_process_variable("paid", True)
        [result] = send(paid)
        self.assertEqual(result.execution.process_instance_id, second.id_)
        with self.assertRaises(pycamunda.BadRequest):
            send(paid)

        variables = send(processinst.VariablesGetList(self.url, second.id_))
        self.assertEqual((variables["orderId"].type_, variables["paid"].value), ("Long", True))
        [shipping] = send(task.GetList(self.url, candidate_group="packers"))
        send(task.Complete(self.url, shipping.id_))
        self.assertEqual([one.id_ for one in send(processinst.GetList(self.url))], [first.id_])

    def test_it_fails_an_external_task_into_an_incident(self) -> None:
        self.start("charge", "3")
        fetch = externaltask.FetchAndLock(self.url, worker_id="python", max_tasks=1)
        fetch.add_topic("charge-card", lock_duration=60_000)
        [job] = send(fetch)
        send(externaltask.HandleFailure(self.url, job.id_, "python", "down", "at line 1", 0, 0))
        [found] = send(incident.GetList(self.url))
        self.assertEqual((found.incident_message, found.configuration), ("down", job.id_))


if __name__ == "__main__":
    unittest.main()
