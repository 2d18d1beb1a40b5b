"""The declarations of include/bayesmith/, for the Fortran module's generator and for the tests."""

import re
from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).resolve().parents[2] / "include" / "bayesmith"
DIRECTIONS = {"IN", "OUT", "INOUT", "NEW", "KEPT", "FREED"}


@dataclass(frozen=True)
class Parameter:
    name: str
    base: str  # the type without const and stars
    stars: int
    marks: frozenset[str]  # IN, OUT, OPTIONAL and so on

    @property
    def is_handle(self) -> bool:
        return self.base.startswith("bsm_") and self.stars > 0


@dataclass(frozen=True)
class Function:
    name: str
    result: str
    parameters: tuple[Parameter, ...]


def _text() -> str:
    text = "".join(path.read_text() for path in sorted(FOLDER.glob("*.h")))
    return re.sub(r"/\*.*?\*/", "", text, flags=re.S)


def _parameters(text: str) -> tuple[Parameter, ...]:
    found = []
    for item in text.split(",") if text.strip() != "void" else []:
        words = [word for word in re.findall(r"\w+", item) if word != "const"]
        marks = frozenset(word.removeprefix("BSM_") for word in words[:-2])
        found.append(Parameter(words[-1], words[-2], item.count("*"), marks))
    return tuple(found)


def functions() -> list[Function]:
    matches = re.findall(r"^BSM_API\s+([\w *]+?)\s*(bsm_\w+)\((.*?)\);", _text(), flags=re.S | re.M)
    return [Function(name, result, _parameters(listed)) for result, name, listed in matches]


def callbacks() -> list[Function]:
    matches = re.findall(r"typedef (\w+) \(\*(\w+)\)\((.*?)\);", _text(), flags=re.S)
    return [Function(name, result, _parameters(listed)) for result, name, listed in matches]


def handles() -> list[str]:
    return re.findall(r"typedef struct (\w+) ", _text())


def constants() -> list[tuple[str, str]]:
    return re.findall(r"(BSM_\w+) (?:= )?(-?[\d.]+)\b", _text())
