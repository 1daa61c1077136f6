"""Kills one of two OpenSearch nodes during an ingest and again during searches, and checks that nothing is lost.

    python3 scripts/failover.py target/debug/docent

Starts and stops its own cluster with opensearch.sh. It needs no model, and takes a few minutes.
"""

import json
import os
import subprocess
import sys
import tempfile
import threading
import time
import urllib.request
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

CLUSTER = Path(__file__).with_name("opensearch.sh")
FILES = {"first": 200, "second": 2000}
SEARCHERS = 2


def require(holds: bool, claim: str) -> None:
    if not holds:
        sys.exit(f"error: not true: {claim}")


def cluster(*words: str) -> str:
    return subprocess.run([CLUSTER, *words], check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


class Trial:
    def __init__(self, binary: Path, project: Path, url: str) -> None:
        self.binary, self.project, self.url = binary, project, url

    def rest(self, method: str, path: str, body: object = None) -> Any:
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(
            f"{self.url}/{path}", data, {"content-type": "application/json"}, method=method
        )
        with urllib.request.urlopen(request) as response:
            return json.load(response)

    def docent(self, *words: str) -> Any:
        command = [str(self.binary), "--json", "--mode", "keyword", "--server", self.url, "--collection", "failover"]
        environment = os.environ | {name: str(self.project / "home") for name in ("XDG_CACHE_HOME", "XDG_DATA_HOME")}
        run = subprocess.run(
            [*command, *words], cwd=self.project, env=environment, capture_output=True, text=True, check=False
        )
        require(run.returncode == 0, f"`docent {' '.join(words)}` succeeds ({run.returncode}: {run.stderr})")
        return json.loads(run.stdout)

    def write(self, folder: str) -> set[str]:
        (self.project / folder).mkdir()
        for number in range(FILES[folder]):
            parts = [f"# Part {part}\n\n" + f"The {folder} shelf holds box {number}. " * 15 for part in range(8)]
            (self.project / folder / f"{number}.md").write_text("\n\n".join(parts))
        return {f"{folder}/{number}.md" for number in range(FILES[folder])}

    def await_replicas(self) -> None:
        self.rest("GET", "_cluster/health?wait_for_status=green&wait_for_no_relocating_shards=true&timeout=3m")

    def while_searching(self, event: Callable[[], object]) -> int:
        """Every search that runs during `event` must find its one document, whole. Returns how many ran."""
        is_over = threading.Event()
        chunks = {found["source"]: found["chunks"] for found in self.docent("catalog")["documents"]}

        def search() -> int:
            count = 0
            while not is_over.is_set():
                source = f"first/{count % FILES['first']}.md"
                hits = self.docent("search", "shelf", "--source", source, "--top-k", "100")["hits"]
                require(len(hits) == chunks[source], f"a search finds all of {source}")
                count += 1
            return count

        with ThreadPoolExecutor() as pool:
            searchers = [pool.submit(search) for _ in range(SEARCHERS)]
            try:
                event()
            finally:
                is_over.set()
            return sum(searcher.result() for searcher in searchers)

    def kill_during_ingest(self) -> None:
        with ThreadPoolExecutor() as pool:
            ingest = pool.submit(self.docent, "ingest", "second")
            while (count := self.docent("stats")["document_count"]) == FILES["first"] and not ingest.done():
                time.sleep(0.2)
            cluster("kill", "2")
            require(not ingest.done(), "the ingest was still running when the node died")
            print(f"killed node 2 with {count} of {sum(FILES.values())} documents visible")
            require(ingest.result()["files_indexed"] == FILES["second"], "the ingest took every file")

    def kill_during_searches(self) -> None:
        time.sleep(2)
        cluster("kill", "2")
        time.sleep(5)

    def check(self, sources: set[str], searches: int) -> None:
        catalog = self.docent("catalog")
        require({found["source"] for found in catalog["documents"]} == sources, "every document is there")
        require(self.docent("doctor")["ok"], "every document has all its chunks")
        print(f"all {len(sources)} documents and {catalog['summary']['chunk_count']} chunks are there;", end=" ")
        print(f"all {searches} searches meanwhile were complete")

    def run(self) -> None:
        settings = {"number_of_shards": 2, "number_of_replicas": 1}
        self.rest("PUT", "_index_template/docent", {"index_patterns": ["docent-*"], "template": {"settings": settings}})
        sources = self.write("first") | self.write("second")
        self.docent("ingest", "first")
        self.await_replicas()
        shards = self.rest("GET", "_cat/shards/docent-*?format=json")
        require(any(shard["prirep"] == "p" and shard["node"] == "node-2" for shard in shards), "node 2 has a primary")
        self.check(sources, self.while_searching(self.kill_during_ingest))
        cluster("revive", "2")
        self.await_replicas()
        self.check(sources, self.while_searching(self.kill_during_searches))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    try:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, ".docent").mkdir()
            Trial(Path(sys.argv[1]).resolve(), Path(folder), cluster("start", "2")).run()
    finally:
        cluster("stop")
