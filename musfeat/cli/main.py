"""The `musfeat` command: finds the subcommand, and turns errors into one line and an exit code."""

import io
import logging
import os
import pkgutil
import signal
import sys
from contextlib import redirect_stdout
from importlib import import_module
from typing import NoReturn

import click

from musfeat import __version__
from musfeat.cli import commands
from musfeat.cli.terminal import HarmlessOutput, harmless
from musfeat.errors import MusfeatError, UsageError, suggestion
from musfeat.progress import log


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in self.list_commands(ctx):
            return getattr(import_module(f"{commands.__name__}.{cmd_name}"), cmd_name)
        if ctx.resilient_parsing or cmd_name.startswith("-"):
            return None
        raise UsageError(f"no command {cmd_name}; {suggestion(cmd_name, self.list_commands(ctx))}")


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="musfeat %(version)s")
def musfeat() -> None:
    """From a folder of music to a classification result.

    \b
    Example:
      musfeat run jigs -o results/jigs
    """


class Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        clear_bar = "\r\x1b[K" if sys.stderr.isatty() else ""
        click.echo(clear_bar + harmless(record.getMessage()), err=True)


def main(arguments: list[str] | None = None) -> NoReturn:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # On Windows a pipe has the local code page, which lacks sharps and most titles' letters.
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    log.handlers = [Messages()]
    log.setLevel(logging.INFO)
    log.propagate = False
    # Schedulers stop a job with SIGTERM; as an exception it lets checkpoints be flushed.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    try:
        with redirect_stdout(HarmlessOutput(sys.stdout)):
            code = musfeat.main(arguments, prog_name="musfeat", standalone_mode=False)
        sys.stdout.flush()
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        code = 2
    except click.ClickException as error:
        code = _fail(" ".join(error.format_message().split()), error.exit_code)
    except MusfeatError as error:
        code = _fail(str(error), 2 if isinstance(error, UsageError) else 1)
    except click.Abort:
        code = _fail("interrupted", 130)
    except BrokenPipeError:
        # The reader has seen enough, as `head` has. Python would complain again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        code = 1
    except OSError as error:
        code = _fail(f"{error.filename or 'input or output'}: {error.strerror or error}", 1)
    except MemoryError:
        code = _fail("out of memory; use fewer pieces, columns or --jobs", 1)
    sys.exit(code or 0)


def _fail(message: str, code: int) -> int:
    log.error("musfeat: %s", message)
    return code
