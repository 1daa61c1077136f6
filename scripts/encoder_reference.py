"""Writes the vectors and scores that the encoder's tests expect, as sentence-transformers computes them.

Run it from the repository's root, with sentence-transformers installed: python scripts/encoder_reference.py
"""

import importlib
import json
from pathlib import Path
from typing import Any

FIXTURE = Path("crates/encoder/src/tests/reference.json")
# Each model with the prompts for its queries and its passages.
EMBEDDERS = {
    "sentence-transformers/all-MiniLM-L6-v2": ("", ""),
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": ("", ""),
    "intfloat/e5-small-v2": ("query: ", "passage: "),
}
RERANKERS = ["cross-encoder/ms-marco-MiniLM-L6-v2", "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"]

# Every passage fits the shortest window, so that both sides embed all of it.
PASSAGES = [
    "To roll back a release, run the deploy job again with the previous tag. The database is left as it is.",
    (
        "Backups are taken every night at two, kept for thirty days, and restored to a spare server each Monday to"
        " prove that they work. If a restore fails, the engineer on call is paged, stops the next release, and "
        "writes down what was lost, when it was last seen whole, and which customers must be told. Nobody deletes "
        "an old backup by hand."
    ),
    (
        "def retry(call, attempts=3):\n    for n in range(attempts):\n        try:\n            return call()\n"
        "        except OSError:\n            time.sleep(2 ** n)"
    ),
    "| code | meaning |\n|---|---|\n| ERR_CONN_4001 | the proxy refused the connection |",
    "Die Sicherungen werden jede Nacht erstellt und dreißig Tage lang aufbewahrt.",
    "备份每天晚上进行，并保留三十天。",
    "Резервные копии хранятся тридцать дней. Café crème, naïve façade 🙂",
    # One word is the hardest case for int8: the special tokens, with their huge activations, dominate the mean.
    "Tomatoes",
    "hi",
    "a",
]
# The last is longer than any model's window, so both sides cut it.
QUERIES = ["How long are backups kept?", "undo a deployment", " ".join(PASSAGES[:3] * 5)]


def thousandths(vectors: Any) -> list[list[int]]:
    """Rounding a unit vector this far moves a cosine by less than 0.0001."""
    return [[round(1000 * value) for value in vector] for vector in vectors.tolist()]


def main() -> None:
    library = importlib.import_module("sentence_transformers")
    identity = importlib.import_module("torch").nn.Identity()
    fixture: dict[str, Any] = {
        "made_with": f"sentence-transformers {library.__version__}",
        "queries": QUERIES,
        "passages": PASSAGES,
    }
    for name, (query_prompt, passage_prompt) in EMBEDDERS.items():
        model = library.SentenceTransformer(name, device="cpu")
        texts = [query_prompt + text for text in QUERIES] + [passage_prompt + text for text in PASSAGES]
        fixture[name] = thousandths(model.encode(texts, normalize_embeddings=True))
    for name in RERANKERS:
        model = library.CrossEncoder(name, device="cpu")
        scores = [model.predict([(query, text) for text in PASSAGES], activation_fn=identity) for query in QUERIES]
        fixture[name] = [[round(score, 3) for score in row.tolist()] for row in scores]
    lines = [
        f"{json.dumps(key)}:{json.dumps(value, ensure_ascii=False, separators=(',', ':'))}"
        for key, value in fixture.items()
    ]
    FIXTURE.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
