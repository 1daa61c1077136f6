"""`ask` in a whole repository: the first, one with nothing changed, and one after an edit."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path

from .. import corpus, peers
from ..bench import EMBEDDING_MODEL, RERANK_MODEL, Bench
from ..process import Failed, Program, Run, median_run
from ..results import Figure, Result, duration, megabytes, speedup

TOKIO_QUESTIONS = [
    "where does a worker steal tasks from another?",
    "how do I run blocking code?",
    "how are timers stored?",
    "what happens when a JoinHandle is dropped?",
    "where is the budget of a task reset?",
]
KERNEL_QUESTIONS = [
    "where does the OOM killer choose its victim?",
    "how do I enable dynamic debug?",
    "how are TCP retransmissions timed?",
    "what happens when a page fault hits a huge page?",
    "where is the load of a run queue balanced?",
]

Asker = Callable[[str], Run]


def asker(docent: Program) -> Asker:
    def ask(question: str) -> Run:
        run = docent.run("ask", question, watch_memory=True)
        if not run.json()["citations"]:
            raise Failed(f"no citation for {question!r}")
        return run

    return ask


def quiet_docent(bench: Bench, project: Path) -> Program:
    """A background process would disturb the next timing. Without `nice` on the path, `ask` cannot start one."""
    for model in (EMBEDDING_MODEL, RERANK_MODEL):
        bench.fetch(model)
    return Program([bench.binary, "--json"], project, bench.environment(PATH=str(only_git(bench))))


def only_git(bench: Bench) -> Path:
    folder = bench.work / "only-git"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "git").unlink(missing_ok=True)
    (folder / "git").symlink_to(shutil.which("git") or "git")
    return folder


def side_by_side(questions: list[str], ours: Asker, theirs: Asker, prepare: Callable[[], object]) -> list[Run]:
    rounds = []
    for question in questions:
        prepare()
        rounds.append((ours(question), theirs(question)))
    return [median_run(runs) for runs in zip(*rounds, strict=True)]


def editor(file: Path) -> Callable[[], object]:
    return lambda: file.write_text(f"{file.read_text()}\n/* An edit after byte {file.stat().st_size}. */\n")


def cost(run: Run) -> str:
    return f"{duration(run.seconds)}, {megabytes(run.peak_bytes)}" if run.peak_bytes else duration(run.seconds)


def figure(work: str, runs: list[Run], peer: str, label: str = "") -> Figure:
    return speedup(work, cost(runs[0]), peer, cost(runs[1]), runs[1].seconds / runs[0].seconds, label)


def ripgrep(bench: Bench, project: Path) -> Asker:
    return lambda _: Program(["rg"], project, bench.environment()).run("--ignore-case", "victim|steal", ".")


def tokio(bench: Bench) -> Result:
    project, questions = corpus.tokio(bench), TOKIO_QUESTIONS[: bench.count(5)]
    docent, semble = quiet_docent(bench, project), peers.Semble(bench, project)
    ask, edit = asker(docent), editor(project / "tokio/src/lib.rs")

    def forget() -> None:
        shutil.rmtree(project / ".docctl", ignore_errors=True)
        semble.forget()
        os.sync()

    first = side_by_side(questions, ask, semble.search, forget)
    docent.run("ingest")
    return Result(
        [
            figure("tokio: the first `ask`", first, "semble", "first ask in tokio"),
            figure(
                "tokio: nothing changed",
                side_by_side(questions * 2, ask, semble.search, list),
                "semble",
                "ask in tokio",
            ),
            figure("the same", side_by_side(questions * 2, ask, ripgrep(bench, project), list), "one `rg`"),
            figure("tokio: after an edit", side_by_side(questions, ask, semble.search, edit), "semble"),
        ]
    )


def kernel(bench: Bench) -> Result:
    """Its vectors would take a quarter of an hour, so they stay pending."""
    project, questions = corpus.linux(bench), KERNEL_QUESTIONS[: bench.count(5)]
    docent, rg = quiet_docent(bench, project), ripgrep(bench, project)
    shutil.rmtree(project / ".docctl", ignore_errors=True)
    rg("")
    ask, edit = asker(docent), editor(project / "mm/oom_kill.c")
    first = ask(questions[0])
    read = docent.run("stats", "--kind", "all").json()["document_count"]
    rest = docent.run("ingest", "--mode", "keyword", watch_memory=True)
    whole = docent.run("stats", "--kind", "all").json()
    size = f"{whole['document_count']:,} files, {whole['chunk_count']:,} chunks"
    return Result(
        [
            Figure("Linux: the first `ask`", cost(first), "no peer", f"{read:,} files read"),
            Figure("Linux: reading the rest", cost(rest), "no peer", size),
            figure("Linux: nothing changed", side_by_side(questions * 2, ask, rg, list), "one `rg`"),
            figure("Linux: after an edit", side_by_side(questions, ask, rg, edit), "one `rg`"),
        ]
    )
