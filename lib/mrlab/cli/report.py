"""`mrlab report [STUDY.yml]`."""

import argparse
import sys


def add_commands(commands: argparse._SubParsersAction) -> None:
    parser = commands.add_parser(
        "report",
        help="run a study's notebooks over its datasets and cluster sizes, and render them to HTML",
        description="Render NAME.yml into the folder NAME beside it, and print the path of its index.html.",
    )
    parser.add_argument(
        "study", nargs="?", default="default", metavar="STUDY", help="a study file, or the name of one in reports/"
    )
    parser.add_argument("--force", action="store_true", help="measure finished cells again")
    parser.add_argument("--check", action="store_true", help="only check the study, and list its cells")
    parser.set_defaults(handler=run)


def run(arguments: argparse.Namespace) -> int:
    from mrlab.study.reporting import plan, report

    if arguments.check:
        print(*plan(arguments.study), sep="\n")
        return 0
    rendered = report(arguments.study, force=arguments.force)
    for problem in rendered.problems:
        print(f"mrlab: {problem}", file=sys.stderr)
    print(rendered.index)
    return 1 if rendered.problems else 0
