"""`REAL.zip ROWS VARIED.zip MATRIX.i8`: repeats a snapshot, in folders `copy-NN`, until it has `ROWS` chunks.

Each chunk gains the first words of another, chosen at random, and its vector is mixed with that one's. So no two are
alike, and they lie among the real vectors, as noise would not.
"""

import base64
import itertools
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import numpy as np

from .. import snapshot

OTHER_WEIGHT = 0.7
OTHER_CHARACTERS = 60


def varied(originals: list[snapshot.Document], rows: int, matrix: BinaryIO) -> Iterator[snapshot.Document]:
    chunks = [chunk for document in originals for chunk in document.chunks]
    vectors = np.array([np.frombuffer(base64.b64decode(chunk["vector"]), np.int8) for chunk in chunks], np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    random = np.random.default_rng(1)
    for copy in itertools.count():
        others = random.permutation(len(chunks))
        mixed = vectors + OTHER_WEIGHT * vectors[others]
        quantised = np.rint(mixed * 127 / np.abs(mixed).max(axis=1, keepdims=True)).astype(np.int8)
        numbered = zip(itertools.count(), others, quantised)
        for document in originals:
            changed = []
            for chunk, (number, other, vector) in zip(document.chunks[:rows], numbered, strict=False):
                # The numbers make the text unique, as a vector is stored under its text's hash.
                text = f"{chunk['text']}\n{chunks[other]['text'][:OTHER_CHARACTERS]} {copy}-{number}"
                changed.append(chunk | {"text": text, "vector": base64.b64encode(vector.tobytes()).decode()})
                matrix.write(vector.tobytes())
            yield snapshot.Document(document.record, changed).moved(f"copy-{copy:02}/{document.record['source']}")
            rows -= len(changed)
            if not rows:
                return


def main() -> None:
    real, rows = Path(sys.argv[1]), int(sys.argv[2])
    with Path(sys.argv[4]).open("wb") as matrix:
        snapshot.write(Path(sys.argv[3]), varied(list(snapshot.read(real)), rows, matrix), like=real)
    print(json.dumps({"rows": rows}))


if __name__ == "__main__":
    main()
