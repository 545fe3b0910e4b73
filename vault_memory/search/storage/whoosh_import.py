"""Importing Whoosh 2.7.4 quietly and quickly."""

import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType

_UNUSED = "urllib.request"  # Whoosh takes one name from it and never uses that. It loads HTTP, email and SSL


@contextmanager
def importing_whoosh() -> Iterator[None]:
    # Another thread might import the stand-in by mistake.
    standing_in = _UNUSED not in sys.modules and threading.active_count() == 1
    if standing_in:
        sys.modules[_UNUSED] = ModuleType(_UNUSED)
        vars(sys.modules[_UNUSED])["urlretrieve"] = None
    try:
        with warnings.catch_warnings():  # it compiles with warnings on current Pythons
            warnings.simplefilter("ignore", SyntaxWarning)
            warnings.simplefilter("ignore", DeprecationWarning)
            yield
    finally:
        if standing_in:
            del sys.modules[_UNUSED]
