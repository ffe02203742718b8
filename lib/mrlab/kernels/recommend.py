"""Counts friends of friends, one user at a time, and keeps the best."""

import numpy as np
from numpy import int32, int64, uint32, uint64

from mrlab.kernels.compile import Array, inline, kernel

BARRED = 2**30  # the count of the user and of those who are friends already
# Sums that are equal on paper differ in their last bits. Scores that agree in 36 bits are a tie, which goes by id.
ROUNDER = float(2**16 + 1)


@inline
def _rounded(score: float) -> float:
    scaled = score * ROUNDER
    return scaled - (scaled - score)


@inline
def _is_worse(score: float, user: int, other_score: float, other_user: int) -> bool:
    return score < other_score or (score == other_score and user > other_user)


@kernel
def _replace_worst(scores: Array, users: Array, size: int, score: float, user: int) -> None:
    """The two arrays are a heap with the worst on top."""
    place = 0
    while 2 * place + 1 < size:
        left, right = 2 * place + 1, min(2 * place + 2, size - 1)
        child = right if _is_worse(scores[right], users[right], scores[left], users[left]) else left
        if not _is_worse(scores[child], users[child], score, user):
            break
        scores[place], users[place] = scores[child], users[child]
        place = child
    scores[place], users[place] = score, user


@kernel
def best_connected_friends(users: Array, starts: Array, friends: Array) -> Array:
    """Each user's friend with the longest list, ties by number; the user if there is none."""
    hubs = users.copy()
    for row in range(len(users)):
        longest = 0
        for friend in friends[starts[users[row]] : starts[users[row] + 1]]:
            length = starts[uint32(friend) + 1] - starts[uint32(friend)]
            if length > longest or (length == longest and friend < hubs[row]):
                longest, hubs[row] = length, friend
    return hubs


@kernel
def recommend(
    users: Array,
    hubs: Array,
    order: Array,
    starts: Array,
    friends: Array,
    worth: Array,
    degrees: Array,
    best: Array,
    mutual: Array,
    scores: Array,
) -> None:
    """Fill a row of `best`, `mutual` and `scores` for each user, best first. Unused places keep a mutual of 0.

    The score is the number of mutual friends; or, given `worth`, the sum of theirs; or, given `degrees`, their share
    of both users' friends. Users come in the `order` of their hub, whose list is marked once for all of them and never
    counted: a list of n friends would cost n² steps. A count is twice the other mutual friends, plus that mark.
    """
    size, places = len(starts) - 1, best.shape[1]
    counts, sums = np.zeros(size + 1, np.int32), np.zeros(len(worth))
    met = np.empty(size + 1, np.int32)
    heap, heap_users = np.empty(places), np.empty(places, np.int32)
    hub, marked, is_sorted = -1, friends[:0].copy(), False
    for row in order:
        user = users[row]
        own = friends[starts[user] : starts[user + 1]]
        if hubs[row] != hub:
            for other in marked:
                counts[uint32(other)] = 0
            hub, is_sorted = hubs[row], False
            marked = friends[starts[hub] : starts[hub + 1]].copy()
            for other in marked:
                counts[uint32(other)] = 1
        counts[user] += BARRED
        for friend in own:
            counts[uint32(friend)] += BARRED

        found = uint64(0)
        for friend in own:
            if friend != hub:
                first, last = uint64(starts[uint32(friend)]), uint64(starts[uint32(friend) + 1])
                for position in range(first, last):
                    other = uint32(friends[position])
                    count = counts[other]
                    met[found] = other
                    found += uint64(count < 2)
                    counts[other] = count + int32(2)
                if len(worth):
                    for position in range(first, last):
                        sums[uint32(friends[position])] += worth[friend]

        heap[:], heap_users[:] = 0.0, -1
        hub_worth = worth[hub] if len(worth) else 1.0
        # Last come those whom only the hub knows, the best of them first, for as long as they can get in.
        position, end = int64(0), int64(found)
        while True:
            if position == end:
                if heap[0] > _rounded(hub_worth / len(own) if len(degrees) and len(own) else hub_worth):
                    break
                if not is_sorted:
                    marked, is_sorted = _by_promise(marked, degrees), True
            if position >= end + len(marked):
                break
            other = uint32(met[uint64(position)] if position < end else marked[position - end])
            position += 1
            count = counts[other]
            if position > end and count != 1:
                continue
            score = float((count + 1) >> 1)
            if len(worth) or len(degrees):
                exact = (
                    sums[other] + hub_worth * (count & 1) if len(worth) else score / (len(own) + degrees[other] - score)
                )
                score = _rounded(exact)
            if _is_worse(heap[0], heap_users[0], score, other):
                _replace_worst(heap, heap_users, places, score, other)
            elif position > end:
                break

        for place in range(places - 1, -1, -1):
            other = heap_users[0]
            if other >= 0:
                best[row, place], mutual[row, place] = other, (counts[other] + 1) >> 1
                if len(worth):
                    scores[row, place] = sums[other] + hub_worth * (counts[other] & 1)
            _replace_worst(heap, heap_users, place, heap[place], heap_users[place])

        for position in range(found):
            counts[uint32(met[position])] &= 1
        counts[user] &= 1
        for friend in own:
            counts[uint32(friend)] &= 1
        if len(worth):
            for position in range(found):
                sums[uint32(met[position])] = 0.0
            sums[user] = 0.0
            for friend in own:
                sums[uint32(friend)] = 0.0


@kernel
def _by_promise(users: Array, degrees: Array) -> Array:
    """With one mutual friend each: by id, after fewer friends if the score divides by them."""
    keys = users.astype(np.int64)
    if len(degrees):
        for i in range(len(keys)):
            keys[i] += int64(degrees[users[i]]) << 32
    keys.sort()
    return keys.astype(np.int32)
