"""Where the command starts. A hook runs before every prompt, so it is answered without loading the rest."""

import atexit
import gc
import sys


def main() -> None:
    arguments = sys.argv[1:]
    if arguments[:1] == ["hook"] and not {"-h", "--help"}.intersection(arguments):
        from vault_memory.hosts.hook import run

        run(arguments[1:])
    else:
        from vault_memory import cli

        if arguments[:1] == ["mcp"]:
            # A host that quits waits for its server, whose last garbage collection would take longest.
            atexit.register(gc.freeze)
        cli.main()


if __name__ == "__main__":
    main()
