"""The encoder alone: bulk embedding and reranking. Both sides give the best of their runs."""

import json
import statistics
from typing import Any

from .. import corpus, indexes, peers
from ..bench import ROUNDS, THREADS, Bench
from ..process import expect
from ..results import Figure, Result, faster, speedup

VNNI = "avx512-vnni"
# Fastest first; a processor that runs one runs those after it.
KERNELS = [VNNI, "avx2", "portable"]
LAYERS, HIDDEN, INTERMEDIATE = 6, 384, 1536


def roofline(bench: Bench, passage_tokens: float) -> float:
    """Tokens a second if the cores did nothing but the model's products. Attention's have 16 bits and cost double."""
    linear, attention = 4 * HIDDEN**2 + 2 * HIDDEN * INTERMEDIATE, 2 * HIDDEN * passage_tokens
    return float(bench.example("roofline").run().json()["products_per_second"] / (LAYERS * (linear + 2 * attention)))


def typical(runs: list[Any]) -> Any:
    seconds = statistics.median_low(run["seconds"] for run in runs)
    return next(run for run in runs if run["seconds"] == seconds)


def embed(bench: Bench) -> Result:
    passages, runs = indexes.passages(bench, 8 if bench.quick else 256), str(bench.count(3))
    their_runs, our_runs = [], []
    for _ in range(bench.count(ROUNDS)):
        their_runs.append(peers.worker(bench, "onnx_embedding", passages, runs))
        our_runs.append(bench.example("throughput").run(passages, "--runs", runs).json())
    theirs, best = typical(their_runs), typical(our_runs)
    their_rate = theirs["tokens"] / theirs["seconds"]
    others = [
        bench.example("throughput", DOCENT_KERNEL=kernel).run(passages, "--runs", runs).json()
        for kernel in KERNELS[KERNELS.index(best["kernel"]) + 1 :]
    ]
    figures = []
    for ours in [best, *others]:
        expect("tokens", ours["tokens"], theirs["tokens"])
        rate, is_vnni = ours["tokens_per_second"], ours["kernel"] == VNNI
        work, shown = f"bulk embedding, {THREADS} threads, `{ours['kernel']}` kernel", f"{rate:,.0f} tokens/s"
        target, label = (1.6 if is_vnni else None), ("embedding" if ours is best else "")
        figures.append(speedup(work, shown, "onnxruntime int8", f"{their_rate:,.0f}", rate / their_rate, target, label))
        if is_vnni:
            limit = roofline(bench, ours["tokens"] / len(json.loads(passages.read_text())))
            figures.append(Figure("the same", shown, f"the roofline: {limit:,.0f}", f"{rate / limit:.0%} of it"))
    return Result(figures)


def rerank(bench: Bench) -> Result:
    passages, query, runs = indexes.passages(bench, 20), corpus.QUERIES[0], str(bench.count(7))
    theirs = peers.worker(bench, "cross_encoder", passages, query, runs)
    ours = bench.example("throughput").run(passages, "--rerank", query, "--runs", runs).json()
    expect("passages scored", theirs["scored"], len(json.loads(passages.read_text())))
    work = f"reranking {theirs['scored']} passages, {ours['tokens']:,} tokens"
    return Result([faster(work, ours["seconds"], "sentence-transformers", theirs["seconds"], 3, "reranking")])
