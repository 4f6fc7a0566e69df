"""One module a parser, each with `SEEDS`, a list of bytes, and `check(data)`, which raises on a finding."""

import importlib
import pkgutil

NAMES = sorted(module.name for module in pkgutil.iter_modules(__path__) if not module.name.startswith("_"))


def load(name):
    return importlib.import_module(f"{__name__}.{name}")
