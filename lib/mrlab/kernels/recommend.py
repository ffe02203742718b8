"""Counts friends of friends, one user at a time, and keeps the best.

A list of n friends costs n² steps if each of them counts it. So each user's longest such list, that of their *hub*, is
never counted: it is marked once for all users with that hub. A count is twice the other mutual friends, plus the mark.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint32, uint64

from mrlab.kernels.compile import Array, inline, kernel, lean_kernel, prefetch

LONG_LIST = 512
# Sums that are equal on paper differ in their last bits. Scores that agree in 36 bits are a tie, which goes by id.
ROUNDER = float(2**16 + 1)


class Scoring(NamedTuple):
    """The number of mutual friends; with `worth`, the sum of theirs; with `degrees`, their share of all friends."""

    worth: Array
    degrees: Array


class Work(NamedTuple):
    """`counts` and `sums` are zero between calls. `scores` and `users` are a heap with the worst on top."""

    counts: Array
    settled: int  # the bit of a count that says: a friend already, or offered to the heap
    sums: Array
    scores: Array
    users: Array

    @classmethod
    def of(cls, degrees: Array, places: int, scoring: Scoring) -> "Work":
        bits = 16 if degrees.max(initial=0) < 2**14 - 1 else 32  # narrow counts fit the processor's cache
        counts, sums = np.zeros(len(degrees), f"uint{bits}"), np.zeros(len(scoring.worth))
        return cls(counts, 1 << bits - 1, sums, np.empty(places), np.empty(places, np.int64))


@inline
def _is_worse(score: float, user: int, other_score: float, other_user: int) -> bool:
    return score < other_score or (score == other_score and user > other_user)


@inline
def _replace_worst(scores: Array, users: Array, size: int, score: float, user: int) -> None:
    place = 0
    while 2 * place + 1 < size:
        left, right = 2 * place + 1, min(2 * place + 2, size - 1)
        child = right if _is_worse(scores[right], users[right], scores[left], users[left]) else left
        if not _is_worse(scores[child], users[child], score, user):
            break
        scores[place], users[place] = scores[child], users[child]
        place = child
    scores[place], users[place] = score, user


@inline
def _span(user: int, hub: int, starts: Array) -> tuple[uint64, uint64]:
    """Where a user's friends are; nowhere for the hub."""
    first = uint64(starts[uint32(user)])
    return first, first if user == hub else uint64(starts[uint32(user) + 1])


@inline
def _count(own: Array, hub: int, starts: Array, friends: Array, worth: Array, work: Work) -> None:
    """It keeps no list of whom it met: a store whose place depends on a count would make each cache miss wait."""
    for friend in own:  # the lists lie all over memory, so ask for all of them at once
        prefetch(friends, starts[uint32(friend)])
        prefetch(friends, starts[uint32(friend)] + 16)
    for friend in own:
        first, last = _span(friend, hub, starts)
        for other in friends[first:last]:
            work.counts[uint32(other)] += 2
        if len(worth):
            for other in friends[first:last]:
                work.sums[uint32(other)] += worth[friend]


@inline
def _clear(users: Array, work: Work) -> None:
    for user in users:
        work.counts[uint32(user)] &= 1
    if len(work.sums):
        for user in users:
            work.sums[uint32(user)] = 0.0


@inline
def _mutual(other: int, work: Work) -> int:
    return ((work.counts[uint64(other)] & (work.settled - 1)) + 1) >> 1


@inline
def _score(other: int, degree: int, hub: int, scoring: Scoring, work: Work) -> float:
    if len(scoring.worth):
        return work.sums[uint64(other)] + scoring.worth[hub] * (work.counts[uint64(other)] & 1)
    mutual = _mutual(other, work)
    return mutual / (degree + scoring.degrees[uint64(other)] - mutual) if len(scoring.degrees) else float(mutual)


@inline
def _offer(other: int, score: float, work: Work) -> bool:
    rounded = score * ROUNDER - (score * ROUNDER - score)
    if not _is_worse(work.scores[0], work.users[0], rounded, other):
        return False
    _replace_worst(work.scores, work.users, len(work.users), rounded, other)
    return True


@inline
def _choose(own: Array, hub: int, starts: Array, friends: Array, scoring: Scoring, work: Work) -> None:
    """Fill the heap from those who were counted, then from those whom only the hub knows, while they get in."""
    counts, settled = work.counts, work.settled
    for place in range(len(work.users)):
        work.scores[place], work.users[place] = 0.0, -1
    is_plain = not (len(scoring.worth) or len(scoring.degrees))
    # Most users have enough candidates with two mutual friends, and then those with one need no look.
    for floor in range(3 if is_plain else 2, 1, -1):
        least = floor
        for friend in own:
            first, last = _span(friend, hub, starts)
            for other in friends[first:last]:
                if uint64(counts[uint32(other)] - least) < uint64(settled - least):
                    counts[uint32(other)] |= settled
                    if _offer(other, _score(other, len(own), hub, scoring, work), work) and is_plain:
                        least = max(2 * int(work.scores[0]) - 1, floor)
        if is_plain and work.scores[0] > 1:
            return
    marked = friends[starts[hub] : starts[hub + 1]]
    for other in marked:
        if counts[uint32(other)] == 1:
            is_in = _offer(other, _score(other, len(own), hub, scoring, work), work)
            if not is_in and len(marked) > LONG_LIST:
                break


@lean_kernel
def recommend(
    users: Array,
    hubs: Array,
    order: Array,
    starts: Array,
    friends: Array,
    scoring: Scoring,
    work: Work,
    rows: tuple[Array, ...],
) -> None:
    """Fill a row of best users, mutual friends and scores for each user, in the `order` of their hubs.

    Unused places keep a mutual of 0. `sort_long_lists` must have been called.
    """
    best, mutual, scores = rows
    counts, marked = work.counts, friends[:0]
    for step in range(len(order)):
        row = order[step]
        user, hub = users[row], hubs[row]
        if step == 0 or hub != hubs[order[step - 1]]:
            for other in marked:
                counts[uint32(other)] = 0
            marked = friends[starts[hub] : starts[hub + 1]]
            for other in marked:
                counts[uint32(other)] = 1
        own = friends[starts[user] : starts[user + 1]]
        _count(own, hub, starts, friends, scoring.worth, work)
        counts[user] |= work.settled
        for friend in own:
            counts[uint32(friend)] |= work.settled
        _choose(own, hub, starts, friends, scoring, work)
        for place in range(len(work.users) - 1, -1, -1):
            chosen = work.users[0]
            if chosen >= 0:
                best[row, place], mutual[row, place] = chosen, _mutual(chosen, work)
                if len(scores):
                    scores[row, place] = _score(chosen, len(own), hub, scoring, work)
            _replace_worst(work.scores, work.users, place, work.scores[place], work.users[place])
        for friend in own:
            first, last = _span(friend, hub, starts)
            _clear(friends[first:last], work)
        _clear(own, work)
        _clear(users[row : row + 1], work)
    for other in marked:
        counts[uint32(other)] = 0


@kernel
def best_connected_friends(users: Array, starts: Array, friends: Array) -> Array:
    """Each user's friend with the longest list, ties by number; the user if there is none."""
    hubs = users.copy()
    for row in range(len(users)):
        longest = 0
        for position in range(uint64(starts[users[row]]), uint64(starts[users[row] + 1])):
            friend = uint32(friends[position])
            length = starts[friend + 1] - starts[friend]
            if length > longest or (length == longest and friend < hubs[row]):
                longest, hubs[row] = length, friend
    return hubs


def sort_long_lists(starts: Array, friends: Array, degrees: Array) -> None:
    """Put them in the order in which one mutual friend ranks their members: by id, after degree if it counts."""
    for user in np.flatnonzero(np.diff(starts) > LONG_LIST):
        members = friends[starts[user] : starts[user + 1]]
        members.sort()
        if len(degrees):
            members[:] = members[degrees[members].argsort(kind="stable")]
