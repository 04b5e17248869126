"""The command line. Commands import what they need when they run, so that --help is instant."""

import contextlib
import os
import sys
from typing import Any

import click

from outplay.cli.analyze import analyze
from outplay.cli.bench import bench
from outplay.cli.check import check
from outplay.cli.engine import engine
from outplay.cli.explain import explain
from outplay.cli.ggp import ggp
from outplay.cli.learn import learn
from outplay.cli.match import match
from outplay.cli.output import MISTAKE, Output
from outplay.cli.perft import perft
from outplay.cli.play import play
from outplay.cli.serve import serve
from outplay.cli.show import show
from outplay.cli.solve import solve
from outplay.cli.stores import export, games, replay
from outplay.cli.study import study
from outplay.cli.worksheet import worksheet
from outplay.games import BUILT_IN

__all__ = ["main"]

_INTERRUPTED = 130
_PIPE_CLOSED = 141


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            with Output() as ctx.obj:
                return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit):
            raise
        except KeyboardInterrupt:
            if sys.stderr.isatty():
                click.echo(err=True)  # so that the shell's prompt doesn't follow the ^C
            sys.exit(_INTERRUPTED)
        except BrokenPipeError:
            # Python would complain again when it flushes on the way out.
            with contextlib.suppress(OSError):
                os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            sys.exit(_PIPE_CLOSED)
        except Exception as error:
            from outplay.support.tracebacks import describe, is_users_mistake

            if not is_users_mistake(error):
                raise
            click.echo(f"Error: {describe(error)}", err=True)
            sys.exit(MISTAKE)


@click.group(
    cls=_Commands,
    commands=[
        play,
        solve,
        analyze,
        explain,
        worksheet,
        match,
        learn,
        study,
        games,
        export,
        replay,
        serve,
        engine,
        ggp,
        show,
        check,
        perft,
        bench,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog=f"""GAME is a file, as in rules.py, rules.py:Class or rules.kif, or one of
    {", ".join(BUILT_IN)}. Options follow a colon: kalah:pits=4,seeds=3.

    \b
    Try:
      outplay play connect4
      outplay solve kalah:pits=4,seeds=3
      outplay check rules.py""",
)
@click.version_option(package_name="outplay")
def main() -> None:
    """Write a game's rules in plain Python; search and solve it at native speed."""
