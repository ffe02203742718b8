"""Progress bars, for a terminal and for Jupyter."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


def _in_jupyter() -> bool:
    return type(sys.stdout).__module__.startswith("ipykernel.")  # a script, too, may have imported it


@contextmanager
def progress(label: str, total: int, quiet: bool = False, unit: str = "task") -> Iterator[Callable[[int], object]]:
    """Gives a function that advances the bar. Quick work shows none, and neither does a pipe or a log."""
    if quiet or not (_in_jupyter() or sys.stderr.isatty()):
        yield lambda _: None
        return
    from tqdm import tqdm

    screen = sys.stdout if _in_jupyter() else sys.stderr  # Jupyter paints stderr red
    with tqdm(
        desc=label, total=total, unit=unit, file=screen, delay=0.3, miniters=0, unit_scale=total > 9999, leave=False
    ) as bar:
        yield bar.update


@contextmanager
def compilation_notice(quiet: bool) -> Iterator[None]:
    """Say once that numba is compiling, as that takes longer than a small job."""
    from numba.core import event

    class Notice(event.Listener):
        is_due = not quiet

        def on_start(self, _: event.Event) -> None:
            if self.is_due:
                self.is_due = False
                print("mrlab: compiling this job's kernels; later runs start at once", file=sys.stderr, flush=True)

        def on_end(self, _: event.Event) -> None:
            pass

    with event.install_listener("numba:compile", Notice()):
        yield
