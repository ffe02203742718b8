"""python -m benchmarks.rivals MODULE FUNCTION INPUT OUTPUT [OPTIONS AS JSON]"""

import json
import sys
from importlib import import_module
from pathlib import Path

module, function, source, output, *options = sys.argv[1:]
rival = getattr(import_module(f"benchmarks.rivals.{module}"), function)
answer = rival(Path(source), **json.loads(options[0] if options else "{}"))
if hasattr(answer, "to_parquet"):  # DuckDB writes its own, without importing polars
    answer.to_parquet(output)
else:
    from benchmarks.rivals.writing import write

    write(answer.lazy(), Path(output))
