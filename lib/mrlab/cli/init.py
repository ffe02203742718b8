"""`mrlab init DIR`."""

import argparse


def add_commands(commands: argparse._SubParsersAction) -> None:
    parser = commands.add_parser("init", help="start a project of notebooks, catalog, studies and compose file")
    parser.add_argument("folder", metavar="DIR", help="where to put them; files that exist there are left alone")
    parser.set_defaults(handler=run)


def run(arguments: argparse.Namespace) -> None:
    from mrlab.study.starter import init

    for name, created in init(arguments.folder).items():
        print(f"{'created' if created else 'kept   '}  {name}")
    print(f"\nIn {arguments.folder}, `mrlab report` renders the default study and `jupyter lab` opens the notebooks.")
