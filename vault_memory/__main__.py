"""Where the command starts. A hook runs before every prompt, so it is answered without loading the rest."""

import sys


def main() -> None:
    arguments = sys.argv[1:]
    if arguments[:1] == ["hook"] and not {"-h", "--help"}.intersection(arguments):
        from vault_memory.hosts.hook.main import run

        run(arguments[1:])
    else:
        from vault_memory import cli

        cli.main()


if __name__ == "__main__":
    main()
