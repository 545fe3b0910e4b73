"""Parsing a command line, with suggestions for a mistyped command or option."""

import re
from itertools import takewhile

import click

from vault_memory.base.errors import suggestion
from vault_memory.base.hints import closest_command
from vault_memory.cli import terminal

_OPTION = re.compile(r"(--?[a-z][a-z-]*)(?:=\S*)?")
_AS_TEXT = "To pass it as text, put -- first."


class Group(click.Group):
    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if not ctx.resilient_parsing and self.get_command(ctx, args[0]) is None:
            ctx.fail(f"There is no such command.{self._hint(ctx, args[0])}")
        return super().resolve_command(ctx, args)

    def _hint(self, ctx: click.Context, word: str) -> str:
        names = self.list_commands(ctx)
        if any(f"--{word}" in parameter.opts for parameter in self.get_params(ctx)):
            return f" Did you mean --{word}?"
        listed = f" The commands are {', '.join(names)}." if ctx.parent else ""
        return suggestion(closest_command(word, names) or word, names) or listed


class FreeTextCommand(click.Command):
    """A command whose text may begin with a dash, such as "--force skips the checks"."""

    ignore_unknown_options = True
    allow_extra_args = True  # `parse_args` refuses them with a more useful message

    def get_help_option_names(self, ctx: click.Context) -> list[str]:
        return ["--help"]  # click would find the option -h in a text such as "- the text"

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if ctx.resilient_parsing:
            return super().parse_args(ctx, args)
        unknown = self._unknown_options(ctx, args)
        extra = super().parse_args(ctx, ["--help"] if args == ["-h"] else args)
        for name in unknown:
            if "query" not in ctx.params:
                ctx.fail(f"No such option: {name}. {_AS_TEXT}")
            if len(ctx.params["query"]) > 1:
                terminal.note(terminal.dim(f"There is no option {name}, so it is searched for as a word."))
        if extra:
            ctx.fail("There are too many arguments. Put the text in quotes.")
        return []

    def _unknown_options(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Return the words that only look like options.

        One that resembles a real option is refused, since as text a mistyped filter would widen a search.
        """
        known = [name for parameter in self.get_params(ctx) for name in parameter.opts if name[0] == "-"]
        names = (found[1] for word in takewhile("--".__ne__, args) if (found := _OPTION.fullmatch(word)))
        unknown = [name for name in names if name not in known]
        for name in unknown:
            from difflib import get_close_matches  # kept out of a cold `search`

            if close := get_close_matches(name, known, n=1, cutoff=0.85):
                ctx.fail(f"No such option: {name}. Did you mean {close[0]}? {_AS_TEXT}")
        return unknown
