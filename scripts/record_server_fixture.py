"""Records the writes with which a release fills a collection on a server, as FOLDER/server.json.

Run it once for each new format version, against an empty cluster without a login. It needs the default model.

Usage: record_server_fixture.py PATH_TO_DOCENT CLUSTER_URL tests/fixtures/v1
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import urllib.error
import urllib.request
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

WRITES = ("/_bulk", "/_refresh")


def recorder(cluster: str, writes: list[dict[str, str]]) -> HTTPServer:
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    class Relay(BaseHTTPRequestHandler):
        def relay(self) -> None:
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            headers = {"content-type": "application/json"}
            request = urllib.request.Request(cluster + self.path, body or None, headers, method=self.command)
            try:
                with opener.open(request) as response:
                    status, reply = response.status, response.read()
                if self.command == "PUT" or any(word in self.path for word in WRITES):
                    writes.append({"method": self.command, "path": self.path[1:], "body": body.decode()})
            except urllib.error.HTTPError as error:
                status, reply = error.code, error.read()
            self.send_response(status)
            self.send_header("content-length", str(len(reply)))
            self.end_headers()
            self.wfile.write(reply)

        do_GET = do_PUT = do_POST = do_DELETE = relay

    return HTTPServer(("127.0.0.1", 0), Relay)


def main(docent: Path, cluster: str, fixture: Path) -> None:
    writes: list[dict[str, str]] = []
    relay = recorder(cluster, writes)
    threading.Thread(target=relay.serve_forever, daemon=True).start()
    with tempfile.TemporaryDirectory() as work:
        shutil.copytree(fixture / "docs", Path(work, "docs"))
        environment = os.environ | {"XDG_CONFIG_HOME": work, "XDG_DATA_HOME": work}

        def run(server: str, *words: str) -> None:
            flags = ["--server", server, "--collection", f"handbook-{fixture.name}", "--mode", "hybrid"]
            subprocess.run([docent, *flags, *words], cwd=work, env=environment, check=True)

        run(f"http://127.0.0.1:{relay.server_port}", "ingest", "docs")
        run(cluster, "collections", "drop", f"handbook-{fixture.name}")
    (fixture / "server.json").write_text(json.dumps(writes, indent=1) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), sys.argv[2], Path(sys.argv[3]).resolve())
