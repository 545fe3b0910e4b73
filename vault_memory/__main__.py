"""Where the command starts. Hooks run before every prompt or commit, so they skip the rest of the shell."""

import atexit
import gc
import sys


def main() -> None:
    # Imports make many objects and little garbage. Collecting less often saves 4% of the instructions
    # of a cold `search`, and not collecting on exit saves 6%.
    gc.set_threshold(50_000)
    match sys.argv[1:]:
        case ["hook", *arguments] if not {"-h", "--help"}.intersection(arguments):
            from vault_memory.hosts.hook.main import run

            run(arguments)
        case ["git-hook", "--", *arguments]:  # a git hook runs this if the Python that installed it is gone
            from vault_memory.scanner import hook

            sys.exit(hook.main(arguments))
        case _:
            atexit.register(gc.freeze)
            from vault_memory import cli

            cli.main()


if __name__ == "__main__":
    main()
