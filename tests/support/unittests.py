"""Lets CTest run the tests of a unittest script one by one, so that it can show each skip.

unittests.py SCRIPT         lists them; a class with a costly setUpClass stays together
unittests.py SCRIPT NAME    runs one, and exits with 77 if any part of it was skipped
"""

import importlib.util
import sys
import unittest
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

SKIPPED = 77


def load(script: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location(script.stem, script)
    if not spec or not spec.loader:
        sys.exit(f"{script} is no Python script")
    module = sys.modules[script.stem] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def names_in(suite: unittest.TestSuite) -> Iterator[str]:
    for test in suite:
        if isinstance(test, unittest.TestSuite):
            yield from names_in(test)
        elif any("setUpClass" in vars(c) for c in type(test).__mro__ if c is not unittest.TestCase):
            yield type(test).__name__
        else:
            yield f"{type(test).__name__}.{test.id().rpartition('.')[2]}"


def main() -> int:
    module = load(Path(sys.argv[1]))
    loader = unittest.defaultTestLoader
    if len(sys.argv) == 2:
        names = dict.fromkeys(names_in(loader.loadTestsFromModule(module)))
        if not names:
            sys.exit(f"{sys.argv[1]} has no test")
        print(";".join(names), end="")
        return 0
    result = unittest.TextTestRunner(verbosity=2).run(loader.loadTestsFromName(sys.argv[2], module))
    return 1 if not result.wasSuccessful() else SKIPPED if result.skipped else 0


if __name__ == "__main__":
    sys.exit(main())
