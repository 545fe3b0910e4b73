from tests.sync.conftest import machines

__all__ = ["machines"]
