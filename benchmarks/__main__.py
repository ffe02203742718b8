"""Time mrlab beside its rivals, compare their answers, and print Markdown tables."""

import sys

from benchmarks.command import build_parser, run
from benchmarks.suites import headline, inputs, options, own, scaling

parser = build_parser(__doc__)
parser.add_argument(
    "--own",
    action="append",
    default=[],
    type=own.case,
    metavar="JOB=PATH",
    help="add files of your own, as the suite `own`; repeatable",
)
arguments = parser.parse_args()
suites = [headline.SUITE, options.SUITE, inputs.SUITE, *scaling.SUITES]
sys.exit(run([own.suite(arguments.own), *suites] if arguments.own else suites, arguments))
