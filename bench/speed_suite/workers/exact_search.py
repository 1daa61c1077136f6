"""`MATRIX.i8 QUERIES.json FOUND.json TIMED`: faiss's exact index over the same vectors as ours.

Gives its median time for `TIMED` single queries, and the recall@10 of the rows in `FOUND.json` against it.
"""

import json
import statistics
import sys
import timeit
from functools import partial
from pathlib import Path
from typing import Any

import faiss
import numpy as np

from ..bench import THREADS

TOP = 10
# Equal texts have equal vectors, and any of them is as right as the one that faiss happens to list.
TIE = 1e-6


def median_seconds(index: Any, queries: Any, threads: int) -> float:
    faiss.omp_set_num_threads(threads)
    return statistics.median(timeit.timeit(partial(index.search, query[None], TOP), number=1) for query in queries)


def main() -> None:
    queries = np.array(json.loads(Path(sys.argv[2]).read_text()), dtype=np.float32)
    found = json.loads(Path(sys.argv[3]).read_text())
    vectors = np.fromfile(sys.argv[1], dtype=np.int8).reshape(-1, queries.shape[1]).astype(np.float32)
    faiss.normalize_L2(vectors)
    index = faiss.IndexFlatIP(vectors.shape[1])
    index.add(vectors)

    best_scores, _ = index.search(queries, TOP)
    kept = sum(
        int((vectors[sorted(set(rows[:TOP]))] @ query >= scores[-1] - TIE).sum())
        for query, rows, scores in zip(queries, found, best_scores, strict=True)
    )
    seconds = min(median_seconds(index, queries[: int(sys.argv[4])], threads) for threads in (1, THREADS))
    print(json.dumps({"searched": index.ntotal, "seconds": seconds, "recall": kept / (TOP * len(queries))}))


if __name__ == "__main__":
    main()
