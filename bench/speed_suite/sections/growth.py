"""How ingest grows with its input, and what one edit costs in the largest index."""

import shutil
from pathlib import Path

from .. import corpus
from ..bench import EMBEDDING_MODEL, Bench, fresh_ingest
from ..process import Program, Run, expect, median_run
from ..results import Result, duration, megabytes

MODES = {"keyword": "keywords only", "hybrid": "with vectors"}
HEADING = ["ingest of copies of the usual corpus", "text", "chunks", "embedded", "time", "peak memory", "index"]


def row(name: str, text_bytes: int, run: Run, docent: Program) -> list[str]:
    counts = [f"{run.json()[key]:,}" for key in ("chunks_indexed", "chunks_embedded")]
    peak = megabytes(run.peak_bytes) if run.peak_bytes else ""
    index = megabytes(corpus.size(docent.folder / ".docctl"))
    return [name, megabytes(text_bytes), *counts, duration(run.seconds), peak, index]


def edit(docent: Program, file: Path, ingested: Path) -> Run:
    file.write_text(f"{file.read_text()}\n\nAn edit after byte {file.stat().st_size}.\n")
    run = docent.run("ingest", ingested, watch_memory=True)
    expect("files indexed after an edit", run.json()["files_indexed"], 1)
    return run


def growth(bench: Bench) -> Result:
    bench.fetch(EMBEDDING_MODEL)
    project, sizes = bench.scratch(), [1, 2, 3] if bench.quick else [1, 10, 100]
    docs = project / "docs"
    files = corpus.copy_usual(bench, docs / "copy-0")
    edited = corpus.files(docs)[0]
    rows: dict[str, list[list[str]]] = {mode: [] for mode in MODES}
    for copies in sizes:
        for copy in range(len(list(docs.iterdir())), copies):
            shutil.copytree(docs / "copy-0", docs / f"copy-{copy}")
        for mode, name in MODES.items():
            docent = bench.docent(project, "--mode", mode)
            runs = bench.count(3) if mode == "keyword" and copies < sizes[-1] else 1
            run = median_run(fresh_ingest(docent, files * copies) for _ in range(runs))
            rows[mode].append(row(f"{name}, {copies}×", corpus.size(docs), run, docent))
            for named, path in [("folder", docs), ("file", edited)] if copies == sizes[-1] else []:
                run = median_run(edit(docent, edited, path) for _ in range(bench.count(5)))
                work = f"{name}, one file of {copies}× edited, the {named} named"
                rows[mode].append(row(work, edited.stat().st_size, run, docent))
    shutil.rmtree(project)
    return Result([], [HEADING, *(found for mode in MODES for found in rows[mode])])
