"""Counts friends of friends, one user at a time, and keeps the best.

A list of n friends costs n² steps if each of them counts it. So each user's longest such list, that of their *hub*, is
never counted: it is marked once for all users with that hub. A count is twice the other mutual friends, plus the mark.

The other lists are first copied end to end, as loops over many short lists would mostly wait for wrong guesses.
"""

from typing import NamedTuple

import numpy as np
from numpy import int64, uint32, uint64

from mrlab.kernels.compile import Array, Whole, inline, kernel, lean_kernel, prefetch

LONG_LIST = 512
# Sums that are equal on paper differ in their last bits. Scores that agree in 36 bits are a tie, which goes by id.
ROUNDER = float(2**16 + 1)


class Scoring(NamedTuple):
    """The number of mutual friends; with `worth`, the sum of theirs; with `degrees`, their share of all friends."""

    worth: Array
    degrees: Array


class Work(NamedTuple):
    counts: Array  # by user; between users, only the marks are left
    sums: Array  # of worth, by user; zero between users
    met: Array  # the friends of one user's friends, with repeats
    met_counts: Array  # the count at a user's first place in `met`, and less than 2 at the others
    met_sums: Array
    scores: Array  # with `entries`, a heap with the worst on top
    entries: Array  # a user, above their place in `met`

    @classmethod
    def of(cls, degrees: Array, places: int, scoring: Scoring) -> "Work":
        kind = np.uint16 if degrees.max(initial=0) < 2**15 else np.uint32  # narrow counts fit the processor's cache
        most, has_sums = int(degrees.sum()) + 1, len(scoring.worth) > 0  # memory is taken only as far as it is used
        met = np.empty(most, np.int32), np.empty(most, kind), np.empty(most * has_sums)
        heap = np.empty(places), np.empty(places, np.int64)
        return cls(np.zeros(len(degrees), kind), np.zeros(len(scoring.worth)), *met, *heap)


@inline
def _is_worse(score: float, entry: int, other_score: float, other_entry: int) -> bool:
    return (score < other_score) | ((score == other_score) & (entry > other_entry))


@inline
def _replace_worst(scores: Array, entries: Array, size: int, score: float, entry: int) -> None:
    place = uint64(0)
    while place + place + uint64(1) < uint64(size):
        left = place + place + uint64(1)
        right = min(left + uint64(1), uint64(size - 1))
        child = left + uint64(_is_worse(scores[right], entries[right], scores[left], entries[left]))
        if not _is_worse(scores[child], entries[child], score, entry):
            break
        scores[place], entries[place] = scores[child], entries[child]
        place = child
    scores[place], entries[place] = score, entry


@inline
def _span(user: int, starts: Array) -> slice:
    return slice(int64(starts[uint32(user)]), int64(starts[uint32(user) + 1]))


@inline
def _meet(own: Array, hub: int, starts: Array, friends: Array, worth: Array, work: Work) -> int:
    """Count the friends of all friends but the hub. Gives how many are in `met`."""
    for friend in own:  # the lists lie all over memory, so ask for all of them at once
        prefetch(friends, starts[uint32(friend)])
        prefetch(friends, starts[uint32(friend)] + 16)
    size = uint64(0)
    for friend in own:
        if friend != hub:
            others = friends[_span(friend, starts)]
            for i in range(uint64(len(others))):
                work.met[size + i] = others[i]
            size += uint64(len(others))
            if len(worth):
                for other in others:
                    work.sums[uint32(other)] += worth[friend]
    for other in work.met[:size]:
        work.counts[uint32(other)] += 2
    return int(int64(size))


@inline
def _forget(users: Array, work: Work) -> None:
    """Move their counts and sums to `met_counts` and `met_sums`."""
    for i in range(uint64(len(users))):
        work.met_counts[i] = count = work.counts[uint32(users[i])]
        work.counts[uint32(users[i])] = count & 1
    for i in range(uint64(len(users) if len(work.sums) else 0)):
        work.met_sums[i], work.sums[uint32(users[i])] = work.sums[uint32(users[i])], 0.0


@inline
def _score(place: Whole, degree: int, hub: int, scoring: Scoring, work: Work) -> float:
    count = int64(work.met_counts[place])
    if len(scoring.worth):
        return work.met_sums[place] + scoring.worth[hub] * (count & 1)
    mutual = (count + 1) >> 1
    return mutual / (degree + scoring.degrees[work.met[place]] - mutual) if len(scoring.degrees) else float(mutual)


@inline
def _offer(place: Whole, degree: int, hub: int, scoring: Scoring, work: Work) -> bool:
    score, entry = _score(place, degree, hub, scoring, work), int(int64(work.met[place]) << 32 | int64(place))
    rounded = score * ROUNDER - (score * ROUNDER - score)
    if not _is_worse(work.scores[0], work.entries[0], rounded, entry):
        return False
    _replace_worst(work.scores, work.entries, len(work.entries), rounded, entry)
    return True


@inline
def _choose_met(size: int, degree: int, hub: int, scoring: Scoring, work: Work) -> bool:
    """Fill the heap from those who were met. Gives whether no one with a single mutual friend could get in."""
    for place in range(len(work.entries)):
        work.scores[place], work.entries[place] = 0.0, -1
    if not (len(scoring.worth) or len(scoring.degrees)):
        least = 3  # most users have enough candidates with two mutual friends, and then the others need no look
        for place in range(uint64(size)):
            if work.met_counts[place] >= least and _offer(place, degree, hub, scoring, work):
                least = max(2 * int(work.scores[0]) - 1, 3)
        if work.scores[0] > 1:
            return True
    most = 2**32 if len(scoring.worth) or len(scoring.degrees) else 2
    for place in range(uint64(size)):
        if 2 <= work.met_counts[place] <= most:
            _offer(place, degree, hub, scoring, work)
    return False


@inline
def _choose_marked(marked: Array, size: int, degree: int, hub: int, scoring: Scoring, work: Work) -> None:
    """Add those who have nothing but the mark, while they get in."""
    for other in marked:
        if work.counts[uint32(other)] == 1:
            work.met[size], work.met_counts[size] = other, 1
            if len(work.sums):
                work.met_sums[size] = 0.0
            if _offer(size, degree, hub, scoring, work):
                size += 1
            elif len(marked) > LONG_LIST:
                break


@inline
def _flip(users: Array, bit: int, is_set: bool, counts: Array) -> None:
    for user in users:
        counts[uint32(user)] = counts[uint32(user)] & ~bit | bit * is_set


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
    marked = friends[:0]
    for step in range(len(order)):
        prefetch(friends, starts[users[order[min(step + 2, len(order) - 1)]]])
        for friend in friends[_span(users[order[min(step + 1, len(order) - 1)]], starts)]:
            prefetch(starts, int64(friend))
        row = order[step]
        itself, own, hub = users[row : row + 1], friends[_span(users[row], starts)], hubs[row]
        if step == 0 or hub != hubs[order[step - 1]]:
            _flip(marked, 1, False, work.counts)
            marked = friends[_span(hub, starts)]
            _flip(marked, 1, True, work.counts)
        met = work.met[: _meet(own, hub, starts, friends, scoring.worth, work)]
        for group in (itself, own, met):  # the user and their friends go first, and so are left with no count
            _forget(group, work)
        if not _choose_met(len(met), len(own), hub, scoring, work):
            for group in (itself, own, met):
                _flip(group, 2, True, work.counts)
            _choose_marked(marked, len(met), len(own), hub, scoring, work)
            for group in (itself, own, met):
                _flip(group, 2, False, work.counts)
        for position in range(len(work.entries) - 1, -1, -1):
            if work.entries[0] >= 0:
                place = uint32(work.entries[0])
                best[row, position], mutual[row, position] = work.met[place], (work.met_counts[place] + 1) >> 1
                if len(scores):
                    scores[row, position] = _score(place, len(own), hub, scoring, work)
            _replace_worst(work.scores, work.entries, position, work.scores[position], work.entries[position])
    _flip(marked, 1, False, work.counts)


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


@kernel
def walks_of_two_steps(users: Array, starts: Array, friends: Array) -> Array:
    walks = np.zeros(len(users), np.int64)
    for row in range(len(users)):
        for friend in friends[_span(users[row], starts)]:
            walks[row] += starts[friend + 1] - starts[friend]
    return walks


def sort_long_lists(starts: Array, friends: Array, degrees: Array) -> None:
    """Put them in the order in which one mutual friend ranks their members: by id, after degree if it counts."""
    for user in np.flatnonzero(np.diff(starts) > LONG_LIST):
        members = friends[starts[user] : starts[user + 1]]
        members.sort()
        if len(degrees):
            members[:] = members[degrees[members].argsort(kind="stable")]
