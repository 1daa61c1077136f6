"""What a section finds, and the file that keeps it between runs."""

import json
import os
import platform
import re
from dataclasses import asdict, dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Figure:
    """One row of the table."""

    work: str
    ours: str
    beside: str
    outcome: str
    # Its label, its peer and its length in the chart, for the few that are there.
    bar: tuple[str, str, float] | None = None


def this_machine() -> str:
    name = re.search(r"^model name\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    cores = len(os.sched_getaffinity(0))
    return f"{name[1] if name else platform.machine()}, {cores} cores, {memory:.0f} GB, {platform.system()}"


@dataclass(frozen=True)
class Result:
    figures: list[Figure]
    # A table of its own, the first row being the heading.
    table: list[list[str]] = field(default_factory=list)
    machine: str = field(default_factory=this_machine)


def duration(seconds: float) -> str:
    return f"{rounded(seconds)} s" if seconds >= 1 else f"{rounded(seconds * 1000)} ms"


def megabytes(size: int) -> str:
    return f"{rounded(size / 1e6)} MB"


def rounded(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}" if value >= 10 else f"{value:.2f}"


def faster(work: str, ours: float, peer: str, theirs: float, label: str = "") -> Figure:
    """Two times in seconds, of which ours should be the shorter."""
    return speedup(work, duration(ours), peer, duration(theirs), theirs / ours, label)


def speedup(work: str, ours: str, peer: str, theirs: str, ratio: float, label: str) -> Figure:
    bar = (label, peer, ratio) if label else None
    return Figure(work, ours, f"{peer}: {theirs}", f"{rounded(ratio)}× as fast", bar)


def slower(work: str, ours: float, peer: str, theirs: float) -> Figure:
    """Two times in seconds, of which ours may be the longer."""
    return Figure(work, duration(ours), f"{peer}: {duration(theirs)}", f"{rounded(ours / theirs)}× the time")


def load(path: Path) -> dict[str, Result]:
    kept = json.loads(path.read_text()) if path.exists() else {}
    return {
        name: Result([Figure(**figure) for figure in result["figures"]], result["table"], result["machine"])
        for name, result in kept.items()
    }


def keep(path: Path, name: str, result: Result | None) -> None:
    """A section that failed loses its earlier result too, so that an old figure is never written as a new one."""
    kept = load(path) | {name: result}
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({name: asdict(found) for name, found in kept.items() if found}, indent=1))
