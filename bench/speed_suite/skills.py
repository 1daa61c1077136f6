"""Skill libraries of a given size, made of real SKILL.md files, repeated and varied."""

import itertools
import re
import tarfile
from pathlib import Path

from .bench import EMBEDDING_MODEL, Bench, cached, new_project
from .process import Failed, expect

NAME = re.compile(r"^name: *['\"]?([\w-]+)['\"]? *$", re.MULTILINE)
DESCRIPTION = re.compile(r"^description: *['\"]?(?=\w)", re.MULTILINE)


def sizes(bench: Bench) -> list[int]:
    return [20, 60] if bench.quick else [1_000, 10_000]


def originals(bench: Bench) -> list[str]:
    """The texts whose name and description are simple enough to vary."""
    if not bench.data:
        raise Failed("the skill libraries need --data FOLDER, with skills.tar.xz in it")
    with tarfile.open(bench.data / "skills.tar.xz") as archive:
        members = (archive.extractfile(member) for member in archive if member.name.endswith("/SKILL.md"))
        texts = [member.read().decode(errors="replace") for member in members if member]
    heads = [(text, text.split("\n---", 1)[0]) for text in texts if text.startswith("---\n")]
    return [text for text, head in heads if NAME.search(head) and DESCRIPTION.search(head)]


def library(bench: Bench, size: int) -> Path:
    """A project with `size` skills in a root, all of them indexed and embedded."""

    def make(folder: Path) -> None:
        texts = originals(bench)
        config = "skills: []\nskill-retrieval:\n  roots: [library]\n"
        (new_project(folder) / ".docent" / "config.yaml").write_text(config)
        for number, text in zip(range(size), itertools.cycle(texts)):
            varied = DESCRIPTION.sub(rf"\g<0>For team {number}. ", NAME.sub(rf"name: \1-{number}", text, 1), 1)
            skill = folder / "library" / f"group-{number // 100}" / f"skill-{number}"
            skill.mkdir(parents=True)
            (skill / "SKILL.md").write_text(varied)

    bench.fetch(EMBEDDING_MODEL)
    project = cached(bench.work / f"skills-{size}", make)
    docent = bench.docent(project, "--mode", "hybrid")
    docent.run("skill-search", "review", "code")
    expect("skills", docent.run("skill-search").json()["count"], size)
    return project
