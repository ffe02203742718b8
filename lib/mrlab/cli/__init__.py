"""The `mrlab` command. It parses arguments and prints errors; Python callers can do all that it does."""

import argparse
import io
import os
import signal
import sys
from collections.abc import Sequence
from typing import NoReturn

from mrlab import __version__
from mrlab.cli import cluster, datasets, init, jobs, report, run
from mrlab.errors import MrlabError, TaskError


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise MrlabError(f"{message}; see `{self.prog} --help`")


def build_parser() -> Parser:
    parser = Parser(prog="mrlab", description="MapReduce jobs for text and graphs, on a laptop or on Hadoop.")
    parser.add_argument("--version", action="version", version=f"mrlab {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in (jobs, run, report, datasets, cluster, init):
        module.add_commands(commands)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # unwind and clean up, as on Ctrl-C
    try:
        parser = build_parser()
        arguments, extra = parser.parse_known_args(argv)
        if hasattr(arguments, "extra"):
            arguments.extra = extra
        elif extra:
            parser.error(f"unrecognized arguments: {' '.join(extra)}")
        return arguments.handler(arguments) or 0
    except BrokenPipeError:
        # Python flushes stdout again on exit, and would complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (MrlabError, TaskError) as error:
        print(f"mrlab: {error}", file=sys.stderr)
        return 2 if isinstance(error, MrlabError) else 1
    except KeyboardInterrupt:
        print("mrlab: interrupted", file=sys.stderr)
        return 128 + signal.SIGINT
