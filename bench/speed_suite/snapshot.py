"""Reads and writes Docent's snapshots, through which vectors are kept and large indexes are made."""

import hashlib
import json
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

MANIFEST = "manifest.json"
MEMBER = "collections/1.jsonl"


class Document(NamedTuple):
    record: dict[str, Any]
    chunks: list[dict[str, Any]]

    def moved(self, source: str) -> "Document":
        """The same document in another folder."""
        assert PurePosixPath(source).stem == self.record["title"]
        slug = self.record["doc_id"].rpartition("-")[0]
        doc_id = f"{slug}-{hashlib.sha1(source.encode()).hexdigest()[:10]}"
        return Document(self.record | {"source": source, "doc_id": doc_id}, self.chunks)


def read(path: Path) -> Iterator[Document]:
    with zipfile.ZipFile(path) as archive, archive.open(MEMBER) as lines:
        for line in lines:
            record = json.loads(line)
            yield Document(record, [json.loads(next(lines)) for _ in range(record["chunks"])])


def write(path: Path, documents: Iterable[Document], like: Path) -> None:
    """The collection gets the name and the model of the one in `like`."""
    with zipfile.ZipFile(like) as original:
        manifest = json.loads(original.read(MANIFEST))
    count = 0
    with zipfile.ZipFile(path, "w") as archive:
        with archive.open(MEMBER, "w", force_zip64=True) as member:
            for record, chunks in documents:
                lines = [record | {"chunks": len(chunks)}, *chunks]
                member.write("".join(f"{json.dumps(line)}\n" for line in lines).encode())
                count += 1
        manifest["collections"][0]["document_count"] = count
        archive.writestr(MANIFEST, json.dumps(manifest))
