"""`QUERIES.json`: their unit vectors, by sentence-transformers."""

import json
import sys
from pathlib import Path

from sentence_transformers import SentenceTransformer

from ..bench import EMBEDDING_MODEL

if __name__ == "__main__":
    model = SentenceTransformer(EMBEDDING_MODEL, device="cpu")
    print(json.dumps(model.encode(json.loads(Path(sys.argv[1]).read_text()), normalize_embeddings=True).tolist()))
