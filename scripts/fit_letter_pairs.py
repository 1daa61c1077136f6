"""Fits the table of letter pairs in crates/extract/src/chunker/tokens.rs.

    pip install numpy scipy 'tokenizers<1'
    python3 scripts/fit_letter_pairs.py TOKENIZER_JSON SAMPLE...

Each SAMPLE is a UTF-8 text file, and weighs as much as it is long. Prints the table, then for each sample the 5th,
50th and 99th percentile of real tokens over estimated ones.
"""

import re
import sys
from pathlib import Path
from string import ascii_lowercase, digits

import numpy as np
from scipy.optimize import lsq_linear
from tokenizers import Tokenizer

LETTERS = len(ascii_lowercase)
# A pair that the samples hardly show is drawn towards half a token, this strongly.
PRIOR, PRIOR_WEIGHT = 0.5, 60.0


def measure(text: str) -> tuple[list[int], float]:
    """How often each pair of letters occurs, and the tokens of all else by the fixed rules of tokens.rs."""
    pairs, rest = [0] * LETTERS**2, 0.0
    text = text.lower()
    for previous, character in zip(" " + text, text, strict=False):
        if previous in ascii_lowercase and character in ascii_lowercase:
            pairs[ascii_lowercase.index(previous) * LETTERS + ascii_lowercase.index(character)] += 1
        elif previous in digits and character in digits or "\u00c0" <= character <= "\u024f":
            rest += 3 / 8
        elif "\uac00" <= character <= "\ud7a3":
            rest += 2
        elif not character.isspace():
            rest += 1
    return pairs, rest


def main() -> None:
    tokenizer = Tokenizer.from_file(sys.argv[1])
    tokenizer.no_padding()
    tokenizer.no_truncation()
    passages = [
        (name, passage)
        for name in sys.argv[2:]
        for passage in re.findall(r"(?s).{400}\S{0,200}", Path(name).read_text(encoding="utf-8"))
    ]
    measured = [measure(passage) for _, passage in passages]
    pairs = np.array([pairs for pairs, _ in measured], dtype=float)
    rest = np.array([rest for _, rest in measured])
    real = np.array([len(tokenizer.encode(passage, add_special_tokens=False).ids) for _, passage in passages])

    weights = 100 / np.maximum(real, 30)  # errors count in proportion
    rows = pairs * weights[:, None]
    factor = np.linalg.cholesky(rows.T @ rows + PRIOR_WEIGHT * np.eye(LETTERS**2))
    target = np.linalg.solve(factor, rows.T @ ((real - rest) * weights) + PRIOR_WEIGHT * PRIOR)
    eighths = np.rint(8 * lsq_linear(factor.T, target, bounds=(0, 1)).x).astype(int)

    for letter, row in zip(ascii_lowercase, eighths.reshape(LETTERS, LETTERS), strict=True):
        print(f'    b"{"".join(map(str, row))}", // {letter}')
    ratios = real / (pairs @ eighths / 8 + rest)
    for name in sys.argv[2:]:
        own = ratios[[source == name for source, _ in passages]]
        print(name, np.percentile(own, [5, 50, 99]).round(2), file=sys.stderr)


if __name__ == "__main__":
    main()
