"""Fits the weights by which passages are ranked, and reports each project with the weights fitted on the others.

    python3 scripts/fit_passages.py BINARY WORK --questions FOLDER... [--sets SET...] [--write]

WORK holds a repository for each FOLDER/NAME.jsonl, whose lines have `text` and `answers` (`path:first-last`; none
if the project cannot answer). scripts/questions is such a folder; it is model-written and model-labelled. Each SET is a
folder in BEIR layout. A sample of it takes part in the fit of documents, so that questions in a document's own words stay
right. Indexes and recorded signals are kept in WORK: delete its *.signals files after a change to the signals. It needs
numpy and both default models.
"""

import argparse
import json
import os
import random
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

SEARCH = Path(__file__).resolve().parent.parent / "crates/documents/src/search"
TABLES = {
    "evidence": ("evidence.tsv", "without the model\twith it"),
    "answers": ("answers/weights.tsv", "without a vector\twith a fresh one\twith a stored one"),
}
# `cold` has the model, and an index without vectors.
MODES = ["keyword", "cold", "hybrid"]
RERANKER = ["was_reranked", "reranker"]
# A question about a project counts as this many of a public set's, of which there are far more.
PROJECT_WEIGHT = 3.0
# The mean evidence of a question's best document, without vectors and with them. It fixes the scale of all scores.
MEAN_BEST = {"keyword": 0.5, "hybrid": 0.52}
SAMPLED_QUESTIONS = 250
SAMPLED_BYTES = 1_200_000
# These mirror search/joining.rs and search/answers/mod.rs.
JOINING_SHARE, JOINING_SCORE, JOINED_BYTES, CONTENDERS = 0.65, 0.25, 1600, 5
EVEN, STEP = 0.5, 0.075

Row = dict[str, Any]
Weights = dict[str, float]


@dataclass
class Case:
    project: str
    is_public: bool
    is_answerable: bool
    # By table, the candidates; each has `signals` and `is_right`.
    rows: dict[str, list[Row]]


def lines_of(path: Path) -> list[Any]:
    return [json.loads(line) for line in path.read_text().split("\n") if line]


def stage(public: Path, folder: Path) -> list[Row]:
    """Writes a sample of a BEIR set as files, and returns its questions."""
    rng = random.Random(1)
    relevant: dict[str, list[str]] = {}
    for line in (public / "qrels.tsv").read_text().splitlines()[1:]:
        query, document, _ = line.split("\t")
        relevant.setdefault(query, []).append(document)
    needed = {document for documents in relevant.values() for document in documents}
    corpus = lines_of(public / "corpus.jsonl")
    rng.shuffle(corpus)
    folder.mkdir(exist_ok=True)
    names, size = {}, 0
    for number, row in enumerate(sorted(corpus, key=lambda row: row["_id"] not in needed)):
        size += len(row["text"])
        if size <= SAMPLED_BYTES:
            names[row["_id"]] = f"{number}.md"
            (folder / f"{number}.md").write_text((f"# {row['title']}\n\n" if row["title"] else "") + row["text"])
    questions = []
    for query in lines_of(public / "queries.jsonl"):
        sources = [names[document] for document in relevant.get(query["_id"], []) if document in names]
        if sources:
            questions.append({"text": query["text"], "answers": sources, "words": query.get("answer") or ""})
    return rng.sample(questions, min(len(questions), SAMPLED_QUESTIONS))


def is_right(row: Row, question: Row) -> bool:
    for answer in question["answers"]:
        path, _, span = answer.partition(":")
        if path == row["source"] and not span:
            return "".join(question["words"].split()) in "".join(row["text"].split())
        if path == row["source"] and row["lines"]:
            first, _, last = span.partition("-")
            if row["lines"][0] <= int(last or first) and int(first) <= row["lines"][1]:
                return True
    return False


def cases_of(binary: Path, folder: Path, questions: list[Row], mode: str, is_public: bool) -> list[Case]:
    recorded = folder.with_name(f"{folder.name}.{mode}.signals")
    if not recorded.exists():
        (folder / ".docent").mkdir(exist_ok=True)
        program = [str(binary), *([] if mode == "hybrid" else ["--index-path", ".docctl/keywords"]), "--mode"]
        ingest = [*program, "hybrid" if mode == "hybrid" else "keyword", "ingest"]
        subprocess.run(ingest, cwd=folder, capture_output=True, check=False)
        request = {"op": "search"} if is_public else {"op": "ask", "refresh": False}
        requests = "".join(json.dumps(request | {"query": row["text"]}) + "\n" for row in questions)
        environment = os.environ | {"DOCENT_SIGNALS": str(recorded)}
        command = [*program, "keyword" if mode == "keyword" else "hybrid", "session"]
        subprocess.run(command, cwd=folder, env=environment, input=requests.encode(), capture_output=True, check=True)
    searches = {(search["query"], search["table"]): search["rows"] for search in lines_of(recorded)}
    cases = []
    for question in questions:
        rows = {table: searches.get((question["text"], table), []) for table in ("evidence", "answers")}
        for row in rows["evidence"] + rows["answers"]:
            row |= {"signals": dict(row["signals"]), "is_right": is_right(row, question)}
        cases.append(Case(folder.name, is_public, bool(question["answers"]), rows))
    return cases


def fit(lists: list[tuple[list[Row], float]], may_abstain: bool) -> Weights:
    """Makes a right row the likeliest of each list under a softmax; or, with `may_abstain`, none if none is right."""
    lists = [(rows, weight) for rows, weight in lists if rows and (may_abstain or any(r["is_right"] for r in rows))]
    names = list(lists[0][0][0]["signals"])
    shape = (len(lists), max(len(rows) for rows, _ in lists) + 1)
    values, is_there, is_wanted = np.zeros((*shape, len(names))), np.zeros(shape), np.zeros(shape)
    for at, (rows, _) in enumerate(lists):
        values[at, : len(rows)] = [[row["signals"][name] for name in names] for row in rows]
        is_there[at, : len(rows)], is_wanted[at, : len(rows)] = 1, [row["is_right"] for row in rows]
        is_there[at, -1], is_wanted[at, -1] = may_abstain, not is_wanted[at].any()
    counts = np.array([weight for _, weight in lists])[:, None]
    flat = values.reshape(-1, len(names))
    # A little shrinkage, in proportion to each signal's spread.
    penalty = np.diag(2 * values[is_there > 0].var(axis=0) + 1e-3)
    weights = np.zeros(len(names))
    for _ in range(100):
        scores = values @ weights
        odds = np.exp(scores - scores.max(axis=1, keepdims=True)) * is_there
        chance, wanted = (part / part.sum(axis=1, keepdims=True) for part in (odds, odds * is_wanted))
        means = np.einsum("lr,lrs->ls", chance, values)
        slope = flat.T @ ((wanted - chance) * counts).ravel() - penalty @ weights
        curve = (flat * (chance * counts).reshape(-1, 1)).T @ flat - (means * counts).T @ means + penalty
        step = np.linalg.solve(curve, slope)
        # A full step overshoots while the weights are far off.
        weights += step / max(1.0, float(np.abs(flat @ step).max()) / 4)
        if np.abs(step).max() < 0.01:
            break
    return dict(zip(names, weights.tolist(), strict=True))


def score(row: Row, weights: Weights) -> float:
    return float(sum(weights[name] * value for name, value in row["signals"].items()))


def best_scores(lists: list[list[Row]], weights: Weights) -> Any:
    return np.array([max(score(row, weights) for row in rows) for rows in lists if rows])


def fit_evidence(cases: list[Case], mode: str) -> Weights:
    lists = [(case.rows["evidence"], 1.0 if case.is_public else PROJECT_WEIGHT) for case in cases]
    weights = fit(lists, may_abstain=False)
    answered = [rows for rows, weight in lists if weight > 1 and any(row["is_right"] for row in rows)]
    scale = MEAN_BEST[mode] / best_scores(answered, weights).mean()
    return {name: weight * scale for name, weight in weights.items()}


def answers_of(case: Case, evidence: Weights) -> list[Row]:
    """The candidates of both kinds, with the evidence that documents have under these weights."""
    scores = {(row["source"], row["position"]): score(row, evidence) for row in case.rows["evidence"]}
    rows = []
    for row in case.rows["answers"]:
        document = scores.get((row["source"], row["position"]), row["signals"]["document"])
        rows.append(row | {"signals": row["signals"] | {"document": document}})
    return rows


def without_reranker(rows: list[Row]) -> list[Row]:
    return [row | {"signals": row["signals"] | dict.fromkeys(RERANKER, 0.0)} for row in rows]


def fit_answers(keyword: list[list[Row]], cold: list[list[Row]], hybrid: list[list[Row]]) -> list[Weights]:
    """Log odds against there being no answer. The reranker is optional, and counts the same beside any vector."""
    plain = fit([(rows, 1.0) for rows in keyword], may_abstain=True)
    fresh = fit([(without_reranker(rows), 1.0) for rows in cold], may_abstain=True)
    stored = fit([(rows, 0.5) for rows in hybrid + list(map(without_reranker, hybrid))], may_abstain=True)
    return [plain, fresh | {name: stored[name] for name in RERANKER}, stored]


def fit_all(cases: dict[str, list[Case]], held_out: str | None) -> dict[str, list[Weights]]:
    kept = {mode: [case for case in cases[mode] if case.project != held_out] for mode in MODES}
    evidence = [fit_evidence(kept[mode], mode) for mode in MEAN_BEST]
    lists = [
        [answers_of(case, evidence[mode == "hybrid"]) for case in kept[mode] if not case.is_public] for mode in MODES
    ]
    return {"evidence": evidence, "answers": fit_answers(*lists)}


def odds(row: Row) -> float:
    return float(np.exp((row["score"] - EVEN) / STEP))


def joined(first: Row, rest: list[Row]) -> Row:
    """A document's passage with the neighbours that it would take in."""
    run = [first]
    for row in rest * 2 if first["signals"]["is_code"] == 0 else []:
        places = [part["position"] for part in run]
        adjoins = row["source"] == first["source"] and row["position"] in (min(places) - 1, max(places) + 1)
        fits = sum(len(part["text"]) for part in [*run, row]) <= JOINED_BYTES
        if adjoins and fits and row["score"] >= max(JOINING_SCORE, JOINING_SHARE * first["score"]):
            run.append(row)
    score = EVEN + STEP * np.log(sum(map(odds, run)))
    return first | {"score": score, "is_right": any(part["is_right"] for part in run), "run": run}


def citations(rows: list[Row], weights: Weights) -> list[Row]:
    """Best first, the first one joined with its neighbours."""
    ranked: list[Row] = [row | {"score": EVEN + STEP * score(row, weights)} for row in rows]
    ranked.sort(key=lambda row: -row["score"])
    if not ranked:
        return []
    first = max((joined(row, ranked[at + 1 :]) for at, row in enumerate(ranked[:CONTENDERS])), key=odds)
    return [first, *(row for row in ranked if row not in first["run"])]


def figures(outcomes: list[tuple[Case, list[Row]]]) -> str:
    right = [[row["is_right"] for row in cited] for case, cited in outcomes if case.is_answerable]
    return " ".join(
        f"{name} {np.mean([any(rows[:n]) for rows in right]):.3f}" for name, n in [("first", 1), ("five", 5)]
    )


def print_thresholds(outcomes: list[tuple[Case, list[Row]]]) -> None:
    """What each choice of ask's thresholds would give."""
    rows = [
        (case.is_answerable, cited[0]["is_right"], odds(cited[0]), sum(map(odds, cited)))
        for case, cited in outcomes
        if cited
    ]
    answerable, right, first, total = (np.array(column) for column in zip(*rows, strict=True))
    for least in (0.45, 0.475, 0.5, 0.525):
        is_low = first < odds({"score": least})
        print(f"    low below {least}: quiet {is_low[~answerable].mean():.2f}, though right {is_low[right].mean():.2f}")
    for least in (0.6, 0.65, 0.7, 0.75, 0.8):
        is_high = first / (1 + total) >= least
        print(f"    high from {least}: said {is_high[answerable].mean():.2f}, right {right[is_high].mean():.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("binary", "work"):
        parser.add_argument(name, type=lambda text: Path(text).resolve())
    parser.add_argument("--questions", type=Path, nargs="+", required=True)
    parser.add_argument("--sets", type=Path, nargs="+", default=[])
    parser.add_argument("--write", action="store_true", help="rewrite the tables of weights")
    args = parser.parse_args()
    projects = {file.stem: lines_of(file) for folder in args.questions for file in sorted(folder.glob("*.jsonl"))}
    public = {folder.name: stage(folder, args.work / folder.name) for folder in args.sets}
    cases: dict[str, list[Case]] = {mode: [] for mode in MODES}
    for name, questions in (projects | public).items():
        for mode in MEAN_BEST if name in public else MODES:
            cases[mode] += cases_of(args.binary, args.work / name, questions, mode, name in public)

    folds = {name: fit_all(cases, name) for name in projects}
    for title, mode, is_reranked in [
        ("keywords", "keyword", False),
        ("before any vector is stored", "cold", False),
        ("vectors", "hybrid", False),
        ("both models", "hybrid", True),
    ]:
        outcomes = []
        for case in (case for case in cases[mode] if not case.is_public):
            fold = folds[case.project]
            rows = answers_of(case, fold["evidence"][mode == "hybrid"])
            cited = citations(rows if is_reranked else without_reranker(rows), fold["answers"][MODES.index(mode)])
            outcomes.append((case, cited))
        print(f"{title}: {figures(outcomes)}")
        for folder in args.questions:
            names = [file.stem for file in sorted(folder.glob("*.jsonl"))]
            for label, some in [(str(folder), names), *((f"  {name}", [name]) for name in names)]:
                print(f"  {label}: {figures([outcome for outcome in outcomes if outcome[0].project in some])}")
        print_thresholds(outcomes)

    for table, columns in fit_all(cases, None).items():
        file, heading = TABLES[table]
        lines = ["\t".join([name, *(f"{column[name]:.3f}" for column in columns)]) for name in columns[0]]
        text = "\n".join([f"signal\t{heading}", *lines, ""])
        print(text)
        if args.write:
            (SEARCH / file).write_text(text)


if __name__ == "__main__":
    main()
