"""A million chunks: the vector stage and its recall, and the whole search with and without a filter."""

import json
import statistics
from pathlib import Path
from typing import Any

from .. import corpus, indexes, peers
from ..bench import ROUNDS, Bench, searcher
from ..process import expect, in_turns
from ..results import Figure, Result, faster, slower
from .search import indexed_qmd, queries

# A search always asks the vector stage for this many rows.
DEPTH = 100


def beside_faiss(bench: Bench, project: Path) -> tuple[float, Any]:
    """Our median seconds a query, and the reply of the exact search."""
    questions, found = indexes.question_vectors(bench), bench.scratch() / "found.json"
    segments = sorted((project / ".docctl" / "derived").glob("*.vectors"))
    ours = bench.example("nearest").run(questions, str(DEPTH), *segments).json()
    found.write_text(json.dumps(ours["rows"]))
    theirs = peers.worker(bench, "exact_search", project / indexes.MATRIX, questions, found, str(bench.count(15)))
    expect("rows searched", ours["searched"], theirs["searched"])
    return statistics.median(ours["seconds"]), theirs


def vector_stage(bench: Bench) -> Result:
    rounds = [beside_faiss(bench, indexes.million(bench)) for _ in range(bench.count(ROUNDS))]
    ours, varied = statistics.median(seconds for seconds, _ in rounds), rounds[0][1]
    theirs = statistics.median(exact["seconds"] for _, exact in rounds)
    _, real = beside_faiss(bench, indexes.real(bench))
    work = f"vector stage, {varied['searched']:,} varied and repeated chunks"
    figures = [faster(work, ours, "faiss, exact", theirs, "a million vectors")]
    questions = f"{len(corpus.questions(bench))} real questions"
    for kind, exact in [("of those chunks", varied), ("chunks, all real", real)]:
        work, recall = f"its recall@10 on {exact['searched']:,} {kind}", exact["recall"]
        figures.append(Figure(work, f"{recall:.3f}", "faiss, exact: 1", questions))
    return Result(figures)


def whole_search(bench: Bench) -> Result:
    docent = bench.docent(indexes.million(bench), "--mode", "hybrid")
    source = "copy-03/docs/python/" + ("design.txt" if bench.quick else "library/stdtypes.rst.txt")
    filters = {
        "`--source`, one file": ["--source", source],
        "`--path`, one folder in 19": ["--path", "copy-03"],
        "`--path`, a glob for half the files": ["--path", "copy-0*"],
    }
    searches = [searcher(docent, *flags) for flags in [[], *filters.values()]]
    plain, *filtered = in_turns(queries(bench, 30), *searches)
    [qmd] = in_turns(queries(bench, 10), indexed_qmd(bench, indexes.manual(bench)).search)
    work = f"one hybrid `search`, new process, {indexes.million_rows(bench):,} varied and repeated chunks"
    figures = [faster(work, plain, "qmd on 11 MB, keywords only", qmd)]
    for name, seconds in zip(filters, filtered, strict=True):
        figures.append(slower(f"the same with {name}", seconds, "without", plain))
    return Result(figures)
