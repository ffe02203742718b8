"""`mrlab run`."""

import argparse
from typing import Any

import mrlab
from mrlab.cli.jobs import PURPOSES, add_options, given_options, show
from mrlab.options import RunOptions


def add_commands(commands: Any) -> None:
    parser = commands.add_parser(
        "run",
        help="run your own MRJob, or a textbook job",
        usage="%(prog)s JOB INPUT... [-o OUT] [options] [the job's own options]",
        description="Run any ordinary MRJob. INPUT is a file, folder, glob, hdfs:// URL, dataset name, or - for stdin.",
        epilog="All other options, and everything after --, go to the job.",
        allow_abbrev=False,
    )
    parser.add_argument("job", metavar="JOB", help=f"MY_JOB.py, MY_JOB.py:CLASS, or one of {', '.join(PURPOSES)}")
    parser.add_argument("-o", "--output", metavar="OUT", help="a file, or an hdfs:// folder")
    parser.add_argument("--keep-steps", metavar="DIR", help="keep what each mapper, combiner and reducer emitted")
    add_options(parser, RunOptions)
    parser.set_defaults(handler=run_job, extra=[])


def run_job(arguments: argparse.Namespace) -> None:
    if "--" in arguments.extra:
        arguments.extra.remove("--")
    if {"-h", "--help"} & set(arguments.extra):
        from mrlab.userjobs.launching import describe_options

        return print(describe_options(arguments.job))
    output = None if arguments.output == "-" else arguments.output
    options = given_options(arguments, RunOptions)
    result = mrlab.run(arguments.job, (), arguments.extra, output, arguments.keep_steps, **options)
    show(result, output)
