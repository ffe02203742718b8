"""`mrlab wordcount|tfidf|jaccard|friends|pagerank`."""

import argparse
import gc
import os
import sys
from dataclasses import fields
from typing import Any

import mrlab
from mrlab import values
from mrlab.machine import calm_collector
from mrlab.options import JOB_OPTIONS, Options, RunOptions, dashed
from mrlab.runners.memory import prepare_process

PURPOSES = {
    "wordcount": "count each word",
    "tfidf": "score how distinctive each term is of each document",
    "jaccard": "find documents that share words",
    "friends": "recommend people with friends in common",
    "pagerank": "rank the nodes of a graph by their links",
}


def add_options(parser: argparse.ArgumentParser, options: type[Options]) -> None:
    """Add an argument per declared option, the particular ones first. Values stay text until `Options.parse`."""
    declared = {option.name: option for option in fields(options)}
    for family in options.__mro__:
        names = [name for name in vars(family).get("__annotations__", ()) if name in declared]
        group = parser.add_argument_group(getattr(family, "TITLE", None)) if names else parser
        for option in map(declared.__getitem__, names):
            parse, help, metavar = (option.metadata[key] for key in ("parse", "help", "metavar"))
            how: dict[str, Any] = {"metavar": "|".join(parse.names) if isinstance(parse, values.Choice) else metavar}
            if parse is values.flag and not metavar:
                how = {"action": argparse.BooleanOptionalAction if option.default is None else "store_true"}
            elif isinstance(parse, values.Several) or parse is values.settings:
                how["action"] = "append"
            elif isinstance(option.default, str | int | float):
                help += f" (default: {option.default})"
            group.add_argument(dashed(option.name), help=help, default=None, **how)


def given_options(arguments: argparse.Namespace, options: type[Options]) -> dict[str, Any]:
    """The options that were typed. It also sizes polars' thread pool, which is fixed once polars is imported."""
    given = {option.name: value for option in fields(options) if (value := getattr(arguments, option.name)) is not None}
    parsed = RunOptions.parse({name: given.get(name) for name in ("runner", "workers", "cluster_size")})
    if parsed.runner == "local" and (workers := parsed.workers or parsed.cluster_size):
        os.environ["POLARS_MAX_THREADS"] = str(workers)
    return given


def add_commands(commands: Any) -> None:
    for name, purpose in PURPOSES.items():
        usage = "%(prog)s INPUT... [-o OUT] [options]"
        parser = commands.add_parser(name, help=purpose, description=f"{purpose.capitalize()}.", usage=usage)
        parser.add_argument(
            "inputs", nargs="+", metavar="INPUT", help="a file, folder, glob, hdfs:// URL, dataset name, or - for stdin"
        )
        parser.add_argument(
            "-o", "--output", metavar="OUT", help="a .txt, .csv, .tsv or .parquet file, or an hdfs:// folder"
        )
        add_options(parser, JOB_OPTIONS[name])
        parser.set_defaults(handler=run_job, job=name)


def run_job(arguments: argparse.Namespace) -> None:
    given = given_options(arguments, JOB_OPTIONS[arguments.job])
    options = JOB_OPTIONS[arguments.job].parse(given)  # a mistake is reported before the numeric libraries load
    prepare_process(options)
    output = None if arguments.output == "-" else arguments.output
    gc.disable()  # the libraries make many lasting objects, which need not be searched for garbage now or on exit
    job = getattr(mrlab, arguments.job)
    calm_collector()
    gc.enable()
    result = job(arguments.inputs, output, **given)
    show(result, output)


def show(result: Any, output: str | None) -> None:
    """Without an output file, a terminal gets the first rows and a pipe all of them. The summary goes to stderr."""
    if output is None and sys.stdout.isatty():
        print(result.preview())
    elif output is None:
        result.write(sys.stdout.buffer)
    if not result.options.quiet:
        print(result.describe(), file=sys.stderr)
