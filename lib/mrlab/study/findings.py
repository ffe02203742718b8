"""A study's conclusions, as sentences computed from its measurements."""

from mrlab.study.outcome import ALONE, Outcome, Row, SpeedUp
from mrlab.study.wording import count, duration, listed, tiny

BUSY = 0.4  # of the processors; an idle Hadoop cluster takes less


def headline(study: Outcome) -> str:
    """Whether a bigger cluster helped."""
    if not study.finished:
        return "No run finished, so this study has no finding."
    small, large = study.sizes[0], study.sizes[-1]
    changes = [(row, change) for row in study.rows if (change := row.speed_up(small, large))]
    if not changes:
        return _without_comparison(study)
    gains = [(row, change) for row, change in changes if change.is_clear and change.ratio > 1]
    losses = [(row, change) for row, change in changes if change.is_clear and change.ratio < 1]
    if not gains and not losses:
        row, change = max(changes, key=lambda each: each[1].before)
        times = f"{duration(change.before)} on {small} and {duration(change.after)} on {large}"
        return f"A bigger cluster made no clear difference. The longest job, {row}, took {times}."
    counts = {"clearly faster": len(gains), "clearly slower": len(losses)}
    counts["not clearly different"] = len(changes) - len(gains) - len(losses)
    (first, number), *others = [(verdict, number) for verdict, number in counts.items() if number]
    tally = listed([f"{first} in {_share(number, len(changes))}", *(f"{verdict} in {n}" for verdict, n in others)])
    verdict = "helped" if len(gains) == len(changes) else "helped in some cases" if gains else "did not help"
    sentences = [f"A bigger cluster {verdict}. Against {small}, {large} were {tally}."]
    if gains:
        sentences.append(_example("The largest gain", *max(gains, key=_seconds_apart)))
    if losses:
        sentences.append(_example("The largest loss", *max(losses, key=_seconds_apart)))
    return " ".join(sentences)


def against_one_worker(study: Outcome) -> str:
    """Whether and where Hadoop overtook one thread on one machine."""
    best: list[tuple[Row, SpeedUp]] = []
    for row in study.rows if study.runner == "hadoop" else ():
        if changes := [change for place in study.sizes if (change := row.speed_up(ALONE, place))]:
            best.append((row, max(changes, key=lambda change: change.ratio)))
    if not best:
        return ""
    if wins := [f"{row} ({change})" for row, change in best if change.is_clear and change.ratio > 1]:
        return f"The cluster overtook one local worker in {_share(len(wins), len(best))}: {listed(wins)}."
    row, change = max(best, key=lambda each: each[1].ratio)
    return (
        f"The cluster never overtook one local worker. It came closest with {row}, which took "
        f"{duration(change.after)} on Hadoop and {duration(change.before)} without it."
    )


def validity(study: Outcome) -> str:
    """Whether all runs of each row gave the same answer."""
    compared = [row for row in study.rows if row.agreement.agreed is not None]
    if study.differing:
        return f"The answers did not agree for {listed(study.differing)}, so these timings compare different work."
    if not compared:
        return "No answers were compared: no row has two runs that reported one."
    among = "all cluster sizes and repeats" if len(study.places) > 1 else "all repeats"
    among = among.replace("all", "all finished", 1) if study.unfinished else among
    sentence = f"The answers of {among} agreed"
    sentence += "." if len(compared) == len(study.rows) else f" in the {count(len(compared), 'case')} that had two."
    near = [row.agreement for row in compared if row.agreement.tolerance]
    if not near:
        return sentence
    worst = max(near, key=lambda each: each.distance or 0)
    found = f"differed by at most {tiny(worst.distance)} in L1" if worst.distance else "were equal"
    return f"{sentence} PageRank's ranks {found}, and its tolerance allows {tiny(worst.tolerance or 0)}."


def failures(study: Outcome) -> str:
    if not study.unfinished:
        return ""
    total = sum(len(row.runs) for row in study.rows)
    return f"{len(study.unfinished)} of {count(total, 'run')} failed or timed out; the tables below say which and why."


def disturbance(study: Outcome) -> str:
    """A busy machine can make any cluster size look the faster one."""
    busy = sum(measurement.busy > BUSY for _, _, measurement in study.finished)
    if not busy:
        return ""
    return (
        f"Other programs kept the machine busy during {busy} of {count(len(study.finished), 'run')}, so these times "
        "and the finding may mislead. Measure again with --force when it is quiet."
    )


def uber_mode(study: Outcome) -> str:
    """Whether Hadoop used more than one container at all."""
    steps = study.hadoop_steps
    if len(study.sizes) > 1 and steps and all(step["uber"] == step["rounds"] for step in steps):
        return "Hadoop ran every step in a single container, so further nodes had no work to take over."
    return ""


def _without_comparison(study: Outcome) -> str:
    medians = [measurement.median for _, _, measurement in study.finished]
    span = dict.fromkeys([duration(min(medians)), duration(max(medians))])
    reason = "The study has one cluster size" if len(study.sizes) == 1 else "No job finished at both ends of the range"
    return (
        f"The {count(len(medians), 'finished run')} took {' to '.join(span)}. "
        f"{reason}, so it cannot say whether a bigger cluster helps."
    )


def _share(number: int, total: int) -> str:
    if number < total:
        return f"{number} of {total} cases"
    return {1: "the only case", 2: "both cases"}.get(total, f"all {total} cases")


def _seconds_apart(case: tuple[Row, SpeedUp]) -> float:
    return abs(case[1].before - case[1].after)


def _example(lead: str, row: Row, change: SpeedUp) -> str:
    return f"{lead} was {row}: from {duration(change.before)} to {duration(change.after)}, or {change}."
