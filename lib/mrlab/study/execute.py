"""One papermill run: a fresh kernel of this very Python, with its own folder, environment and time limit."""

import logging
import os
import subprocess
import sys
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import CellTimeoutError
from nbformat import NotebookNode
from papermill.execute import remove_error_markers

from mrlab.study.measurements import Status

# papermill logs the failures that `execute` returns; without a handler, Python would print them too.
logging.getLogger("papermill").addHandler(logging.NullHandler())


@dataclass(frozen=True)
class Execution:
    notebook: NotebookNode
    status: Status
    error: str = ""

    @property
    def seconds(self) -> float:
        """Time spent in the cells tagged `timed`, or in all cells if none is."""
        cells = tagged(self.notebook, "timed") or self.notebook.cells
        return sum(cell.metadata.papermill.duration or 0.0 for cell in cells)


def tagged(notebook: NotebookNode, tag: str) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if tag in cell.metadata.get("tags", ())]


def execute(
    path: Path, parameters: Mapping[str, Any], folder: Path, environment: Mapping[str, str], timeout: float
) -> Execution:
    """Run the notebook at `path`. However it ends, the result holds its outputs so far."""
    versions = [nbformat.read(path, as_version=4)]  # papermill works on a copy, which the hook below adds
    deadline = time.monotonic() + timeout
    try:
        papermill.execute_notebook(
            versions[0],
            None,
            dict(parameters),
            kernel_name="python3",
            language="python",
            progress_bar=False,
            kernel_manager_class=_kernel_manager(folder, environment),
            timeout_func=lambda _: max(deadline - time.monotonic(), 0.01),
            on_notebook_start=lambda notebook: versions.append(notebook),
        )
    except CellTimeoutError:
        return Execution(versions[-1], "timed out", f"stopped at the study's limit of {timeout:g} s")
    except papermill.PapermillExecutionError:
        pass
    except RuntimeError as error:
        return Execution(versions[-1], "failed", f"{error}; it may have run out of memory")
    notebook = remove_error_markers(versions[-1])
    # Looking for ourselves also catches sys.exit(0), which papermill takes for success.
    for output in (output for cell in notebook.cells for output in cell.get("outputs", ())):
        if output.output_type == "error":
            return Execution(notebook, "failed", f"{output.ename}: {output.evalue}")
    if any(cell.metadata.papermill.get("exception") for cell in notebook.cells):  # as after a misused magic
        return Execution(notebook, "failed", "a cell failed without a traceback; see its output")
    return Execution(notebook, "finished")


def _kernel_manager(folder: Path, environment: Mapping[str, str]) -> type[AsyncKernelManager]:
    class Manager(AsyncKernelManager):
        @property
        def kernel_spec(self) -> KernelSpec:
            # A kernel that the user has registered as "python3" may be another Python, without mrlab.
            return KernelSpec(argv=[sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"])

        async def start_kernel(self, **settings: Any) -> None:  # type: ignore[override]
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            await super().start_kernel(**settings, **quiet, cwd=str(folder), env={**os.environ, **environment})

    return Manager
