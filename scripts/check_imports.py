"""Fails if the modules of a crate import each other in a circle. Cargo already refuses one between crates.

An import counts as one of the file that defines the name, whichever module passes it on. Files are checked, and so are
the folders that lie side by side. Tests are left out.
"""

import re
import sys
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from pathlib import Path

Module = tuple[str, ...]
ROOT = Path(__file__).resolve().parents[1]
USE = re.compile(r"^\s*(pub(?:\([\w ]+\))? )?use ([^;]+);", re.MULTILINE)
INLINE_PATH = re.compile(r"\b(?:crate|super)(?:::\w+)+")


def paths_in(tree: str) -> Iterator[tuple[str, list[str]]]:
    """Each name that a `use` brings in, with its path."""
    prefixes: list[list[str]] = [[]]
    path: list[str] = []
    for word in re.findall(r"as \w+|\w+|[{},*]", tree + ","):
        if word == "{":
            prefixes.append(prefixes[-1] + path)
            path = []
        elif word in ",}" or word.startswith("as "):
            if path:
                yield word[3:] or path[-1], prefixes[-1] + path
            path = []
            if word == "}":
                prefixes.pop()
        else:
            path.append(word)


class Crate:
    def __init__(self, source: Path) -> None:
        self.code: dict[Module, str] = {}
        for file in source.rglob("*.rs"):
            parts = file.relative_to(source).with_suffix("").parts
            if not any(part in ("bin", "testing") or part.endswith("tests") for part in parts):
                text = re.split(r"#\[cfg\(test\)\]\nmod \w+ \{", file.read_text())[0]
                self.code[parts[:-1] if parts[-1] in ("mod", "lib") else parts] = re.sub(r"//.*", "", text)
        self.names = {
            module: dict(pair for _, tree in USE.findall(text) for pair in paths_in(tree))
            for module, text in self.code.items()
        }

    def definer(self, module: Module, path: list[str]) -> Module | None:
        """The file that defines what `path` means in `module`; None for another crate's."""
        if path[0] not in ("crate", "super", "self") and (*module, path[0]) not in self.code:
            return None
        for word in path:
            if word == "crate":
                module = ()
            elif word == "super":
                module = module[:-1]
            elif (*module, word) in self.code:
                module = (*module, word)
            elif word != "self":
                passed_on = self.names[module].get(word)
                return self.definer(module, passed_on) if passed_on else module
        return module

    def imports(self) -> Iterator[tuple[Module, Module]]:
        for module, text in self.code.items():
            body = re.sub(r"^(pub\S* )?mod \w+;", "", USE.sub("", text), flags=re.MULTILINE)
            words = set(re.findall(r"\w+", body))
            paths = [path.split("::") for path in INLINE_PATH.findall(body)]
            paths += [list(pair) for pair in re.findall(r"(?<![:\w])(\w+)::(\w+)", body) if pair[0] != "super"]
            for is_public, tree in USE.findall(text):
                paths += [path for name, path in paths_in(tree) if not is_public or name in words]
            for path in paths:
                target = self.definer(module, path)
                if target is not None and target != module:
                    yield module, target


def circles(edges: set[tuple[Module, Module]]) -> Iterator[list[Module]]:
    while True:
        sorter: TopologicalSorter[Module] = TopologicalSorter()
        for importer, imported in sorted(edges):
            sorter.add(imported, importer)
        try:
            return sorter.prepare()
        except CycleError as error:
            circle: list[Module] = error.args[1]
        yield circle
        edges = edges - set(pairwise(circle))


def side_by_side(importer: Module, imported: Module) -> tuple[Module, Module]:
    shared = next((at for at, pair in enumerate(zip(importer, imported, strict=False)) if pair[0] != pair[1]), None)
    return (importer, imported) if shared is None else (importer[: shared + 1], imported[: shared + 1])


def main() -> int:
    found = set()
    for source in [ROOT / "src", *ROOT.glob("crates/*/src")]:
        edges = set(Crate(source).imports())
        for circle in [*circles(edges), *circles({side_by_side(*edge) for edge in edges})]:
            found.add(f"{source.relative_to(ROOT)}: " + " -> ".join("/".join(module) or "lib" for module in circle))
    print("\n".join(sorted(found)) or "no circle of imports")
    return int(bool(found))


if __name__ == "__main__":
    sys.exit(main())
