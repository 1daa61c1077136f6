"""Fits the weights by which code is ranked, and scores each repository with weights fitted on the others.

Needs numpy and scipy. REPOS holds a folder for each NAME.jsonl of the LABELS folders. A row there has `text` and `kind`,
and either `sources`, the files that answer it, or `answers`, such as `src/app.py:10-30`. Each repository is indexed where
it lies, so a second run computes no vectors.
"""

import argparse
import collections
import json
import math
import os
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy
from scipy.optimize import minimize

TABLE = Path(__file__).parent.parent / "crates/documents/src/search/code/weights.tsv"
MODES = ["keyword", "hybrid"]
# As in search/code/mod.rs.
REPEAT_COST = 0.4
# A commit's subject is the least like what `search` is given, and `ask` has further signals for whole questions.
KIND_WEIGHTS = {"commits": 1.0, "described": 2.0, "code": 1.0}
OTHER_KIND_WEIGHT = 0.5
PENALTY = 0.25
# A weight is at least 0 unless it is here. The labels name hardly any test, build file or vendored file, and would
# have them never found.
BOUNDS = {
    "is_the_identifier": (4.0, 20.0),
    "is_named": (1.0, 20.0),
    "is_test": (-4.5, -3.5),
    "is_example": (-2.5, -1.5),
    "is_foreign": (-5.0, -5.0),
    "is_asked_role": (4.0, 4.0),
    "is_settings": (-1.0, 0.0),
    "is_declarations": (-2.0, 0.0),
    "depth": (-0.5, 0.0),
}
DOCUMENT = re.compile(r"\.(md|mdx|rst|txt|html):")

Array = Any


@dataclass
class Query:
    repository: str
    kind: str
    text: str
    #: A row for each candidate, and a column for each signal.
    values: Array
    places: list[str]
    #: For each candidate, the number of its file.
    files: Array
    is_right: Array
    #: How many files answer it; 0 where lines do.
    sources: int


def labelled_rows(folders: list[Path]) -> dict[str, list[dict[str, Any]]]:
    rows = collections.defaultdict(list)
    for file in sorted(file for folder in folders for file in folder.glob("*.jsonl")):
        for row in map(json.loads, file.read_text().splitlines()):
            if row.get("sources") or any(not DOCUMENT.search(span) for span in row["answers"]):
                rows[file.stem].append(row)
    return rows


def is_answer(row: dict[str, Any], source: str, lines: list[int]) -> bool:
    if "sources" in row:
        return source in row["sources"]
    for span in row["answers"]:
        path, _, numbers = span.rpartition(":")
        first, _, last = numbers.partition("-")
        if path == source and lines[0] <= int(last or first) and int(first) <= lines[1]:
            return True
    return False


def record(binary: Path, repository: Path, mode: str, rows: list[dict[str, Any]]) -> tuple[list[str], list[Query]]:
    """The names of the signals, and each query with its candidates."""
    (repository / ".git").mkdir(exist_ok=True)
    program = [str(binary), "--mode", mode, "--allow-model-download"]
    subprocess.run([*program, "ingest", "--kind", "code"], cwd=repository, check=True, stdout=subprocess.DEVNULL)
    requests = "".join(json.dumps({"op": "search", "query": row["text"], "kind": "code"}) + "\n" for row in rows)
    with tempfile.NamedTemporaryFile("r") as file:
        environment = os.environ | {"DOCENT_CODE_SIGNALS": file.name}
        session = [*program, "session"]
        subprocess.run(
            session, cwd=repository, env=environment, input=requests.encode(), check=True, capture_output=True
        )
        recorded = [json.loads(line) for line in file]
    names = max((found["signals"] for found in recorded), key=len)
    queries = []
    for row, found in zip(rows, recorded, strict=True):
        values = numpy.array(found["values"], dtype=float).reshape(-1, len(names))
        places = [f"{source}:{lines[0]}" for source, lines in found["places"]]
        files = numpy.unique([source for source, _ in found["places"]], return_inverse=True)[1]
        is_right = numpy.array([is_answer(row, *place) for place in found["places"]], dtype=bool)
        sources = len(row.get("sources", []))
        queries.append(Query(repository.name, row["kind"], row["text"], values, places, files, is_right, sources))
    return names, queries


class Loss:
    """How unlikely the right answers are, if a softmax chooses among files, each at its best passage, or among passages."""

    def __init__(self, queries: list[Query]) -> None:
        queries = [query for query in queries if query.is_right.any()]
        self.values = numpy.vstack([query.values for query in queries])
        begins = [numpy.r_[True, (numpy.diff(query.files) != 0) | (query.sources == 0)] for query in queries]
        self.starts = numpy.flatnonzero(numpy.concatenate(begins))
        self.choice_of_row = numpy.cumsum(numpy.concatenate(begins)) - 1
        self.query_of_choice = numpy.repeat(numpy.arange(len(queries)), [begin.sum() for begin in begins])
        self.is_right = numpy.concatenate([query.is_right for query in queries])[self.starts]
        self.worth = numpy.array([KIND_WEIGHTS.get(query.kind, OTHER_KIND_WEIGHT) for query in queries])

    def __call__(self, weights: Array) -> tuple[float, Array]:
        scores = self.values @ weights
        best = numpy.maximum.reduceat(scores, self.starts)
        odds = numpy.exp(best - best.max())
        query = self.query_of_choice
        everything, right = numpy.bincount(query, odds), numpy.bincount(query, odds * self.is_right)
        slope = self.worth[query] * odds * (1 / everything[query] - self.is_right / right[query])
        is_best = (scores == best[self.choice_of_row]).astype(float)
        share = is_best / numpy.add.reduceat(is_best, self.starts)[self.choice_of_row]
        loss = self.worth @ numpy.log(everything / right) + PENALTY * weights @ weights
        return loss, self.values.T @ (slope[self.choice_of_row] * share) + 2 * PENALTY * weights


def fit(names: list[str], queries: list[Query]) -> Array:
    bounds = [BOUNDS.get(name, (0.0, 20.0)) for name in names]
    start = numpy.clip(0.5, *numpy.transpose(bounds))
    return minimize(Loss(queries), start, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": 60}).x


def ranking(query: Query, weights: Array) -> Array:
    scores = query.values @ weights
    repeats: collections.Counter[int] = collections.Counter()
    for row in numpy.argsort(-scores, kind="stable"):
        scores[row] -= REPEAT_COST * repeats[query.files[row]]
        repeats[query.files[row]] += 1
    return numpy.argsort(-scores, kind="stable")


def score(query: Query, weights: Array) -> float:
    """nDCG@10 over the files of the first 30 passages; where lines are labelled, whether the first five have them."""
    order = ranking(query, weights)[:30]
    if not query.sources:
        return float(query.is_right[order[:5]].any())
    files = {query.files[row]: query.is_right[row] for row in order}
    gain = sum(1 / math.log2(place + 2) for place, is_right in enumerate(list(files.values())[:10]) if is_right)
    return gain / sum(1 / math.log2(place + 2) for place in range(min(10, query.sources)))


def held_out_scores(names: list[str], queries: list[Query]) -> dict[str, float]:
    scores = collections.defaultdict(list)
    for repository in sorted({query.repository for query in queries}):
        weights = fit(names, [query for query in queries if query.repository != repository])
        for query in queries:
            if query.repository == repository:
                scores[query.kind if query.kind in KIND_WEIGHTS else "other"].append(score(query, weights))
    return {kind: round(sum(values) / len(values), 3) for kind, values in sorted(scores.items())}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("repos", type=Path)
    parser.add_argument("labels", type=Path, nargs="+")
    parser.add_argument("--write", action="store_true", help=f"put the weights fitted on all into {TABLE.name}")
    arguments = parser.parse_args()
    columns = []
    for mode in MODES:
        queries = []
        for name, rows in labelled_rows(arguments.labels).items():
            names, recorded = record(arguments.binary.resolve(), arguments.repos / name, mode, rows)
            queries += recorded
        print(mode, json.dumps(held_out_scores(names, queries)), flush=True)
        columns.append(fit(names, queries))
    if arguments.write:
        lines = [f"{name}\t{plain:.2f}\t{hybrid:.2f}\n" for name, plain, hybrid in zip(names, *columns, strict=True)]
        TABLE.write_text("signal\tkeywords\twith vectors\n" + "".join(lines))


if __name__ == "__main__":
    main()
