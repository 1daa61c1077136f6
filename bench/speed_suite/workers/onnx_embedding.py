"""`PASSAGES.json RUNS`: onnxruntime's int8 model at the best of several settings. Tokenising is not timed."""

import json
import sys
import timeit
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from ..bench import EMBEDDING_MODEL, THREADS

WINDOW = 256
# Threads that each call the model, threads within one call, and passages in a batch.
SETTINGS = [(THREADS, 1, 1), (1, THREADS, 1), (THREADS, 1, 4)]


def batch(passages: list[list[int]]) -> dict[str, Any]:
    longest = max(map(len, passages))
    ids = np.array([passage + [0] * (longest - len(passage)) for passage in passages])
    return {"input_ids": ids, "attention_mask": (ids > 0).astype(ids.dtype), "token_type_ids": np.zeros_like(ids)}


def best_seconds(passages: list[list[int]], runs: int, callers: int, threads: int, size: int) -> float:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    model = hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model_quantized.onnx")
    session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    batches = [batch(passages[start : start + size]) for start in range(0, len(passages), size)]
    with ThreadPoolExecutor(callers) as pool:

        def embed() -> None:
            assert sum(pool.map(lambda inputs: len(session.run(None, inputs)[0]), batches)) == len(passages)

        return min(timeit.repeat(embed, number=1, repeat=runs + 1))


def main() -> None:
    onnxruntime.disable_telemetry_events()
    tokenizer = Tokenizer.from_file(hf_hub_download(EMBEDDING_MODEL, "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(WINDOW)
    texts = json.loads(Path(sys.argv[1]).read_text())
    passages = sorted((tokenizer.encode(text).ids for text in texts), key=len, reverse=True)
    seconds = min(best_seconds(passages, int(sys.argv[2]), *setting) for setting in SETTINGS)
    print(json.dumps({"tokens": sum(map(len, passages)), "seconds": seconds}))


if __name__ == "__main__":
    main()
