"""Runs `docent eval` on the public labelled sets with default settings, and prints the tables of docs/ranking.md.

    python3 bench/ranking.py SETS [--binary DOCENT] [--only NAME,...] [--write]

SETS holds scifact, covidqa, xquad-en, -de and -zh, nvidia-skills, marketing-skills and metatool in BEIR layout, and
no-skill.jsonl. All scoring is `docent eval`'s; this script only combines sets and lays out the figures.
"""

import argparse
import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from speed_suite.bench import REPOSITORY
from speed_suite.report import table

Rows = Iterator[list[str]]
MODES = ["keyword", "vector", "hybrid"]
MULTILINGUAL = ("--model", "multilingual")


@dataclass(frozen=True)
class Sets:
    folder: Path
    scratch: Path
    binary: Path

    def eval(self, name: str | Path, *flags: str) -> Any:
        """The figures of each mode. The user's own settings stay out of it."""
        environment = {key: value for key, value in os.environ.items() if not key.startswith(("DOCENT_", "DOCCTL_"))}
        reply = subprocess.run(
            [self.binary, "--json", "--allow-model-download", "eval", self.folder / name, *flags],
            cwd=self.scratch,
            env=environment | {"XDG_CONFIG_HOME": str(self.scratch)},
            stdout=subprocess.PIPE,
            check=True,
        )
        return json.loads(reply.stdout)["modes"]

    def rows(self, file: str) -> list[Any]:
        with (self.folder / file).open(encoding="utf-8") as lines:
            return [json.loads(line) for line in lines]

    def changed(self, name: str, **files: list[Any]) -> Path:
        """A copy of a set with other `corpus` or `queries` rows."""
        copy = Path(tempfile.mkdtemp(dir=self.scratch))
        for file in (self.folder / name).iterdir():
            shutil.copyfile(file, copy / file.name)
        for stem, rows in files.items():
            (copy / f"{stem}.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))
        return copy


def share(value: float) -> str:
    return f"{value:.3f}".removeprefix("0")


def percent(value: float) -> str:
    return f"{value:.1%}"


def beside_aim(value: float, aim: float | None, show: Callable[[float], str] = share) -> str:
    if aim is None:
        return show(value)
    return f"{show(value)} (aim {show(aim)}{'' if value >= aim else ', **missed**'})"


def documents(sets: Sets) -> Rows:
    crossed = sets.changed("xquad-de", queries=sets.rows("xquad-en/queries.jsonl"))
    runs: list[tuple[str, str | Path, tuple[str, ...], str, float | None, float | None]] = [
        ("scifact, nDCG@10", "scifact", (), "ndcg_at_10", 0.725, None),
        ("covidqa, answer in the first 5 passages", "covidqa", (), "answer_at_5", None, None),
        ("xquad-en, hit@1", "xquad-en", (), "hit_at_1", 0.955, 0.975),
        ("xquad-de, hit@1", "xquad-de", (), "hit_at_1", 0.89, None),
        ("xquad-zh, hit@1", "xquad-zh", (), "hit_at_1", 0.93, None),
        ("xquad-de, `multilingual`, hit@1", "xquad-de", MULTILINGUAL, "hit_at_1", None, 0.95),
        ("xquad-zh, `multilingual`, hit@1", "xquad-zh", MULTILINGUAL, "hit_at_1", None, None),
        ("English questions on xquad-de, `multilingual`, hit@1", crossed, MULTILINGUAL, "hit_at_1", 0.76, 0.88),
    ]
    yield ["set and figure", *(f"`{mode}`" for mode in MODES), "`hybrid --rerank`"]
    for label, name, flags, figure, aim, reranked_aim in runs:
        modes = sets.eval(name, *flags)
        keyword, vector, hybrid = (modes[mode][figure] for mode in MODES)
        # Reranking is slow, so it runs only where it has an aim.
        reranked = reranked_aim and sets.eval(name, *flags, "--mode", "hybrid", "--rerank")["hybrid"][figure]
        last = beside_aim(reranked, reranked_aim) if reranked else ""
        yield [label, share(keyword), share(vector), beside_aim(hybrid, aim), last]


def confidence(sets: Sets) -> Rows:
    yield ["half of the articles left out", "`high` is right", "`high`, of answerable", "quiet, of unanswerable"]
    for name, mode, flags in [
        ("xquad-en", "hybrid", ()),
        ("xquad-en", "keyword", ()),
        ("xquad-de", "hybrid", ()),
        ("xquad-de", "hybrid", MULTILINGUAL),
        ("xquad-zh", "hybrid", ()),
    ]:
        # A paragraph's id is `a07p2`: article 7, paragraph 2.
        kept = [row for row in sets.rows(f"{name}/corpus.jsonl") if int(row["_id"][1:3]) % 2 == 0]
        figures = sets.eval(sets.changed(name, corpus=kept), "--mode", mode, *flags)[mode]
        has_aims = (name, mode) == ("xquad-en", "hybrid")
        aims = {"high_is_right": 0.95, "high": 0.6, "silent": 0.85}
        cells = [beside_aim(figures[key], aim if has_aims else None, percent) for key, aim in aims.items()]
        yield [f"{name}, `{'multilingual' if flags else mode}`", *cells]


def skills(sets: Sets) -> Rows:
    needless = [{"text": row["text"], "skills": []} for row in sets.rows("no-skill.jsonl")]
    aims: dict[tuple[str, str], tuple[float, float | None, float | None]] = {
        ("nvidia-skills", "hybrid"): (0.915, 0.92, 0.95),
        ("marketing-skills", "hybrid"): (0.88, 0.88, 0.92),
        ("metatool", "hybrid"): (0.65, None, None),
        ("nvidia-skills", "keyword"): (0.91, 0.85, 0.88),
        ("marketing-skills", "keyword"): (0.85, 0.75, 0.88),
        ("metatool", "keyword"): (0.52, None, None),
    }
    yield ["library", "nDCG@10", "the hook injects the right skill", "the hook is quiet where no skill is needed"]
    for (name, mode), (ndcg, injected, silent) in aims.items():
        mixed = sets.changed(name, queries=sets.rows(f"{name}/queries.jsonl") + needless)
        figures = sets.eval(mixed, "--mode", mode)[mode]
        yield [
            f"{name}, `{mode}`",
            beside_aim(figures["ndcg_at_10"], ndcg),
            beside_aim(figures["injected"], injected, percent),
            beside_aim(figures["silent"], silent, percent),
        ]


TABLES = {"documents": documents, "confidence": confidence, "skills": skills}


def write(name: str, text: str) -> None:
    page = REPOSITORY / "docs" / "ranking.md"
    start, end = f"<!-- bench/ranking.py writes {name} from here -->", "<!-- to here -->"
    before, rest = page.read_text().split(start)
    page.write_text(f"{before}{start}\n\n{text}\n\n{end}{rest.split(end, 1)[1]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sets", type=Path, metavar="SETS")
    parser.add_argument("--binary", type=Path, default=REPOSITORY / "target" / "release" / "docent")
    parser.add_argument("--only", metavar="NAME,...", default=",".join(TABLES), help="default: %(default)s")
    parser.add_argument("--write", action="store_true", help="rewrite the manual's tables")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        sets = Sets(args.sets.resolve(), Path(scratch), args.binary.resolve())
        for name in args.only.split(","):
            text = table(list(TABLES[name](sets)))
            print(text, end="\n\n", flush=True)
            if args.write:
                write(name, text)


if __name__ == "__main__":
    main()
