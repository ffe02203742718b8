"""The square of the friendship matrix, of which sparse_dot_topn keeps each row's ten largest entries."""

import os
from pathlib import Path

import numpy as np
import polars as pl
from scipy.sparse import csr_matrix, eye
from sparse_dot_topn import sp_matmul_topn

from benchmarks.rivals.graphs import friend_lists, numbered


def friends(path: Path, text_ids: bool = False) -> pl.DataFrame:
    knows, ids = _matrix(path, text_ids)
    users = len(ids)
    most = int(np.diff(knows.indptr).max())
    # (A - cI)(A + I) counts mutual friends, and sinks the user and the user's friends far below zero.
    one_step, other_step = knows - (2 * most + 2) * eye(users, format="csr"), knows + eye(users, format="csr")
    del knows
    # Later columns weigh a little less, which breaks ties by id and moves no count by as much as a quarter.
    other_step.data -= other_step.indices / (4 * most * users)
    best = sp_matmul_topn(one_step, other_step, 10, threshold=0.5, sort=True, n_threads=os.cpu_count())
    user = np.arange(users, dtype=np.int32).repeat(np.diff(best.indptr))
    position = np.arange(1, best.nnz + 1, dtype=np.int32) - best.indptr[user]
    mutual = np.rint(best.data).astype(np.int32)
    return pl.DataFrame({"user": ids[user], "position": position, "recommended": ids[best.indices], "mutual": mutual})


def _matrix(path: Path, text_ids: bool) -> tuple[csr_matrix, pl.Series]:
    user, friend, ids = numbered(friend_lists(path, text_ids))
    return csr_matrix((np.ones(len(user)), (user, friend)), shape=(len(ids), len(ids))), ids
