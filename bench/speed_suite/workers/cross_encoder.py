"""`PASSAGES.json QUERY RUNS`: sentence-transformers' reranking at the best of several batch sizes."""

import json
import sys
import timeit
from functools import partial
from pathlib import Path

import torch
from sentence_transformers import CrossEncoder

from ..bench import RERANK_MODEL, THREADS

BATCH_SIZES = [1, 4, 32]


def main() -> None:
    torch.set_num_threads(THREADS)
    model = CrossEncoder(RERANK_MODEL, device="cpu")
    pairs = [(sys.argv[2], text) for text in sorted(json.loads(Path(sys.argv[1]).read_text()), key=len)]
    scored = len(model.predict(pairs))
    settings = [partial(model.predict, pairs, batch_size=size, show_progress_bar=False) for size in BATCH_SIZES]
    seconds = min(min(timeit.repeat(predict, number=1, repeat=int(sys.argv[3]))) for predict in settings)
    print(json.dumps({"scored": scored, "seconds": seconds}))


if __name__ == "__main__":
    main()
