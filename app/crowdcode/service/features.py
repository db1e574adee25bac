"""Finds the parts that every feature folder names alike: `tables`, `routes` and `chores`."""

import importlib
from pathlib import Path
from types import ModuleType


def modules_named(name: str) -> list[ModuleType]:
    package = Path(__file__).parent.parent
    paths = sorted(package.glob(f"service/*/{name}.py")) + sorted(package.glob(f"web/*/{name}.py"))
    return [importlib.import_module(".".join(path.relative_to(package.parent).with_suffix("").parts)) for path in paths]
