"""A real `solver up`: Dagster's web server and daemon."""

import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx

from tests.cli_runner import start_solver

REPOSITORY = {
    "repositoryLocationName": "solver_dagster.definitions",
    "repositoryName": "__repository__",
}


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, *, seconds=240, pause=0.5):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting after {seconds} seconds"
        time.sleep(pause)
    return value


@dataclass
class Daemon:
    url: str
    process: subprocess.Popen
    log: Path
    location: str = REPOSITORY["repositoryLocationName"]

    def graphql(self, query, **variables):
        body = {"query": query, "variables": variables}
        reply = httpx.post(f"{self.url}/graphql", json=body, timeout=120, trust_env=False).json()
        assert not reply.get("errors"), reply
        return reply["data"]

    def launch(self, job, *, config=None, tags=None, **selector):
        """Launches a run as the UI does, and returns its id."""
        parameters = {
            "selector": {
                **REPOSITORY,
                "repositoryLocationName": self.location,
                "jobName": job,
                **selector,
            },
            "runConfigData": config or {},
            "executionMetadata": {
                "tags": [{"key": k, "value": v} for k, v in (tags or {}).items()]
            },
        }
        launched = self.graphql(
            """mutation($p: ExecutionParams!) { launchRun(executionParams: $p) {
                __typename ... on LaunchRunSuccess { run { id } } ... on Error { message } } }""",
            p=parameters,
        )["launchRun"]
        assert launched["__typename"] == "LaunchRunSuccess", launched
        return launched["run"]["id"]

    def runs(self):
        """Oldest first, each with `id`, `jobName`, `status` and a dict of `tags`."""
        query = (
            "{ runsOrError { ... on Runs { results { id jobName status tags { key value } } } } }"
        )
        runs = self.graphql(query)["runsOrError"]["results"]
        return [run | {"tags": {t["key"]: t["value"] for t in run["tags"]}} for run in runs[::-1]]

    def metadata(self, asset, partition=None):
        """The labels and texts of a page, which is its latest materialisation or observation."""
        reply = self.graphql(
            """fragment entry on MetadataEntry { label
                ... on MarkdownMetadataEntry { mdStr } ... on TextMetadataEntry { text } }
            query($key: [String!]!, $of: [String!]) { assetOrError(assetKey: {path: $key}) {
                ... on Asset {
                    assetMaterializations(limit: 1, partitions: $of) {
                        timestamp metadataEntries { ...entry } }
                    assetObservations(limit: 1, partitions: $of) {
                        timestamp metadataEntries { ...entry } } } } }""",
            key=asset.split("/"),
            of=partition and [partition],
        )
        events = [event for kind in reply["assetOrError"].values() for event in kind]
        latest = sorted(events, key=lambda event: int(event["timestamp"]))[-1:]
        found = (entry for each in latest for entry in each["metadataEntries"])
        return "\n".join(text for entry in found for text in entry.values() if text)

    def wait_for_run(self, run_id):
        """The run's final status."""
        query = "query($id: ID!) { runOrError(runId: $id) { ... on Run { status } } }"

        def ending():
            status = self.graphql(query, id=run_id)["runOrError"]["status"]
            return status in ("SUCCESS", "FAILURE", "CANCELED") and status

        return wait_until(ending)

    def backfill(self, assets, days):
        """Launches a backfill as the UI does, and returns its id."""
        mutation = """mutation($b: LaunchBackfillParams!) {
            launchPartitionBackfill(backfillParams: $b) {
                ... on LaunchBackfillSuccess { backfillId } } }"""
        wanted = {
            "assetSelection": [{"path": name.split("/")} for name in assets],
            "partitionNames": [str(day) for day in days],
        }
        return self.graphql(mutation, b=wanted)["launchPartitionBackfill"]["backfillId"]

    def colours(self, asset):
        """The status of each range of the asset's days that has one, by the range's last day."""
        query = """query($key: [String!]!) { assetNodeOrError(assetKey: {path: $key}) {
            ... on AssetNode { assetPartitionStatuses {
                ... on TimePartitionStatuses { ranges { endKey status } } } } } }"""
        node = self.graphql(query, key=asset.split("/"))["assetNodeOrError"]
        statuses = node["assetPartitionStatuses"]
        return {each["endKey"]: each["status"] for each in statuses["ranges"]}


@contextmanager
def solver_up(workspace, env=None, *, echo=True, flags=(), umask=-1):
    """Set `[schedule] sensor_seconds` low for quick ticks, and `start` ahead for no days."""
    port, log = free_port(), workspace.parent / f"{workspace.name}-up.log"
    with log.open("w") as file:
        options = {"env": env, "stdout": file, "stderr": file, "umask": umask}
        process = start_solver("up", "--port", port, *flags, workspace=workspace, **options)
    daemon = Daemon(f"http://127.0.0.1:{port}", process, log)
    try:
        wait_until(lambda: "is ready" in log.read_text() or process.poll() is not None)
        assert process.poll() is None, log.read_text()
        yield daemon
    finally:
        process.terminate()
        process.wait(timeout=120)
        if echo or sys.exception():
            print(log.read_text()[-5000:])
