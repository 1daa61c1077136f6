"""Word F1 of Docent's PDF text against poppler's.

    cargo build --example extract
    python3 bench/pdf_text.py FOLDER

FOLDER holds each NAME.pdf beside NAME.pdftotext.txt, the output of `pdftotext NAME.pdf`. Words are compared as
multisets, in lower case and NFKC. A file that Docent refuses scores 0; one in which poppler finds no word is left out.
Running headers and page counters, which Docent removes on purpose, count against it.
"""

import argparse
import json
import re
import statistics
import subprocess
import sys
import unicodedata
from collections import Counter
from pathlib import Path

DEFAULT_BINARY = Path(__file__).resolve().parent.parent / "target" / "debug" / "examples" / "extract"

# Chinese and Japanese have no spaces, so each character counts as a word.
CJK = "\u3040-\u30ff\u3400-\u9fff"
WORD = re.compile(f"[{CJK}]|[^\\W{CJK}]+")


def words(text: str) -> Counter[str]:
    return Counter(WORD.findall(unicodedata.normalize("NFKC", text).lower()))


def f1(found: Counter[str], expected: Counter[str]) -> float:
    return 2 * (found & expected).total() / (found.total() + expected.total())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--binary", type=Path, default=DEFAULT_BINARY, help="the built `extract` example")
    parser.add_argument("--json", action="store_true", help="print the figures as one line of JSON")
    args = parser.parse_args()

    scores: dict[str, float] = {}
    for reference in sorted(args.folder.glob("*.pdftotext.txt")):
        expected = words(reference.read_text(encoding="utf-8"))
        if not expected:
            continue
        pdf = reference.with_name(reference.name.removesuffix(".pdftotext.txt") + ".pdf")
        reply = json.loads(subprocess.run([args.binary, pdf], stdout=subprocess.PIPE, check=True).stdout)
        scores[pdf.name] = f1(words(reply["document"]["text"]), expected) if "document" in reply else 0.0
        if not args.json:
            print(f"{scores[pdf.name]:.3f}  {pdf.name}  {reply.get('error', '')}".rstrip())
    if not scores:
        sys.exit(f"error: {args.folder} has no NAME.pdftotext.txt with text")

    mean = statistics.mean(scores.values())
    if args.json:
        print(json.dumps({"files": len(scores), "mean_word_f1": mean, "word_f1": scores}, sort_keys=True))
    else:
        print(f"{mean:.3f}  mean of {len(scores)} files")


if __name__ == "__main__":
    main()
