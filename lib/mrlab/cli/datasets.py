"""`mrlab datasets list | get`."""

import argparse


def add_commands(commands: argparse._SubParsersAction) -> None:
    parser = commands.add_parser("datasets", help="list the catalog's data sets, or generate or download them")
    actions = parser.add_subparsers(title="actions", metavar="ACTION", required=True)
    actions.add_parser("list", help="show every name, and whether its data is ready").set_defaults(handler=show)
    getter = actions.add_parser("get", help="generate or download data sets, and print their paths")
    getter.add_argument("names", nargs="+", metavar="NAME", help="a name from `mrlab datasets list`")
    getter.set_defaults(handler=get)


def show(arguments: argparse.Namespace) -> None:
    from mrlab import catalog

    entries = catalog.entries()
    width = max(len(entry.name) for entry in entries)
    rows = [(entry.name, entry.kind, entry.status(), entry.description) for entry in entries]
    for name, kind, status, description in [("NAME", "KIND", "STATUS", "DESCRIPTION"), *rows]:
        print(f"{name:{width}}  {kind:5}  {status:11}  {description}".rstrip())


def get(arguments: argparse.Namespace) -> None:
    from mrlab import catalog

    for name in arguments.names:
        print(catalog.get(name), flush=True)
