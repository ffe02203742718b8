"""What the names of a graph's columns say: whether they are a header, and which columns hold its links."""

import re
from collections.abc import Sequence

from mrlab.errors import at
from mrlab.formats import cells
from mrlab.formats.storage import InputFile
from mrlab.options import GraphOptions

THING = "(?:node|vertex|user|person|page|url|name|member|actor|character|paper|id)"
FROM = "(?:source|src|from|start|origin|parent|follower|sender|citing)"
TO = "(?:target|tgt|dst|dest|destination|to|end|child|followe[ed]|receiver|recipient|cited)"
SOURCE, TARGET = re.compile(f"{FROM}{THING}*"), re.compile(f"{TO}{THING}*")
OWNER = re.compile(f"{THING}+")
KIN = "friend|neighbou?r|link|outlink|contact|connection"
VERBS = re.compile("knows|follows|(?:links|points|connected)to")
LINKED = re.compile(f"(?:{KIN}|recommended|{VERBS.pattern}){THING}*")
LISTS = re.compile(
    f"(?:out|outgoing|listof)?(?:{KIN}|target|destination|edge)(?:s|ids|s?list)|{TO}{THING}s|children"
    f"|adjacen(?:t|cy)(?:list|{THING}s)?"
)
NUMBERED = re.compile(f"({THING}+|friend)(?:[12ab]|one|two)(?:id)?")
PLURAL = re.compile(".+[^s]s|.*list|adj.*|following|out")
PLAIN_TITLE_WORDS = {"my", "our", "between", "graph", "network", "links", "edges", "friendships"}
TITLE_WORDS = {*PLAIN_TITLE_WORDS, "the", "of", "in", "with", "for", "and", "friends"}  # a node may have these
ROLES = re.compile(
    "(?:employee|manager|calle[re]|winner|loser|ego|alter|(?:co)?author|student|teacher|player|team|customer|product"
    "|item|gene|protein|airport|city|word|hero)s?"
)
NODE_TABLE = re.compile("(?:id|node|nodeid|vertex) (?:label|name|title|type|group|category|class)|name group")
COUNTED = re.compile("likes|cites")  # a verb, or a number of things
WHEN = "(?:date|time|timestamp|year)"
NO_END = re.compile(f"weights?|w|value|count|strength|score|(?:{FROM}|{TO})?{WHEN}|{WHEN}(?:{FROM}|{TO})")


def _count(names: Sequence[str], *patterns: re.Pattern[str]) -> int:
    return sum(any(pattern.fullmatch(cells.plain(name)) for pattern in patterns) for name in names)


def are_familiar(names: Sequence[str]) -> bool:
    has_both_ends = _count(names, SOURCE, OWNER) and _count(names, TARGET, LINKED, LISTS, NUMBERED)
    has_lists = _count(names[:1], SOURCE, OWNER) and are_series(names)
    return bool(has_both_ends or has_lists or _count(names, NUMBERED) > 1 or ends_of_one_kind(names))


def name_both_ends(names: Sequence[str]) -> bool:
    return bool(_count(names, SOURCE) and _count(names, TARGET))


def may_have_ends(names: Sequence[str]) -> bool:
    """Whether two columns are left beside weights and dates."""
    return len(names) - _count(names, NO_END) > 1


def is_one_familiar(names: Sequence[str]) -> bool:
    return bool(_count(names, SOURCE, OWNER, TARGET, LINKED, LISTS, ROLES))


def end_in_lists(names: Sequence[str]) -> bool:
    """Whether a row may go on past the last name, as under `user friends`."""
    return bool(_count(names[-1:], LINKED, LISTS, PLURAL))


def end_in_several(names: Sequence[str]) -> bool:
    """Whether the last column may hold several links, as under `items` or `links to`."""
    return bool(_count(names[-1:], VERBS, PLURAL))


def end_in_plural(names: Sequence[str]) -> bool:
    return bool(_count(names[-1:], LISTS, PLURAL)) and not _count(names[-1:], VERBS, COUNTED)


def say_lists(names: Sequence[str]) -> bool:
    """Whether the second column holds lists."""
    return bool(_count(names[1:], LISTS)) or are_series(names)


def are_series(names: Sequence[str]) -> bool:
    """As in `user, friend1, friend2`."""
    stems = [cells.plain(name).rstrip("0123456789") for name in names]
    return len(names) > 2 and bool(stems[0] and _count(stems[1:2], LINKED, TARGET)) and len(set(stems[1:])) == 1


def with_phrases(words: list[str]) -> list[str]:
    """The names in a header such as `Node A Node B weight` or `page links to`, where spaces also separate columns."""
    for middle, end in ((2, 5), (2, 4), (2, 3), (1, 4), (1, 3)):
        first, second = [" ".join(words[:middle])], [" ".join(words[middle:end])]
        # `source target id` has three columns.
        others = (TARGET, LINKED, NUMBERED) if (middle, end) == (2, 4) else ()
        if end <= len(words) and _count(first, SOURCE, OWNER, NUMBERED) and _count(second, LISTS, VERBS, *others):
            return first + second + words[end:]
    return words


def are_title(words: Sequence[str]) -> bool:
    return len(words) > 2 and not TITLE_WORDS.isdisjoint(map(str.lower, words))


def ends_of_one_kind(names: Sequence[str]) -> list[int]:
    """The numbers of two columns such as `airport_from` and `airport_to`, if there is one such pair."""

    def kinds(role: str) -> dict[str, int]:
        matches = (re.fullmatch(f"{role}_(.+)|(.+)_{role}", _with_underscores(name)) for name in names)
        return {match[1] or match[2]: number for number, match in enumerate(matches) if match}

    sources, targets = kinds(FROM), kinds(TO)
    pairs = [[sources[kind], targets[kind]] for kind in sources if kind in targets]
    return pairs[0] if len(pairs) == 1 else []


def _with_underscores(name: str) -> str:
    return re.sub(r"[ .-]|(?<=[a-z])(?=[A-Z])", "_", name).lower()


def link_columns(file: InputFile, names: Sequence[str], options: GraphOptions) -> tuple[int, int]:
    """The source and the target column, as asked or where the names make the choice plain."""

    def matching(*patterns: re.Pattern[str]) -> list[int]:
        return [i for i, name in enumerate(names) if any(p.fullmatch(cells.plain(name)) for p in patterns)]

    def asked(name: str | None) -> list[int]:
        return [cells.column_number(file, names, name)] if name else []

    others = [i for i in range(len(names)) if len(names) == 2 or i not in matching(NO_END, cells.UNNAMED)]
    pair = matching(NUMBERED) or (others[:2] if [names[i] for i in others[:2]] in (["a", "b"], ["u", "v"]) else others)
    pair = pair if len(pair) == 2 else []
    ends = ends_of_one_kind([name if i in others else "" for i, name in enumerate(names)])
    targets = asked(options.target_column) or matching(TARGET) or ends[1:] or matching(LINKED) or matching(LISTS)
    sources = asked(options.source_column) or matching(SOURCE) or ends[:1] or (targets and matching(OWNER))
    sources = sources or [i for i in pair if i not in targets][:1]
    targets = [i for i in targets if i not in sources] or [i for i in pair if i not in sources]
    is_said = options.source_column and options.target_column
    if not (options.source_column or options.target_column) and _are_of_nodes(names):
        remedy = "leave it out, or give --source-column and --target-column"
        raise at(file.name, None, f"{' and '.join(cells.shown(names))} look like nodes, and not like links; {remedy}")
    if len(sources) != 1 or len(targets) != 1 or (not is_said and _have_rivals(names, others[:2], sources + targets)):
        known = ", ".join(cells.shown(names))
        raise at(file.name, None, f"which of {known} are a link's ends? Give --source-column and --target-column")
    return sources[0], targets[0]


def _are_of_nodes(names: Sequence[str]) -> bool:
    """As in the table of nodes that Gephi keeps beside its links."""
    return bool(NODE_TABLE.fullmatch(" ".join(map(cells.plain, names))))


def _have_rivals(names: Sequence[str], first: list[int], chosen: list[int]) -> bool:
    """Whether the first two columns may be the ends, while a later `source` is a channel or `start` a time."""
    pair, ends = ([cells.plain(names[i]) for i in columns] for columns in (first, chosen))
    if len(first) < 2 or {*first} == {*chosen}:
        return "weight" in ends  # the other end may have been an index, or a partition's name
    if _count(pair, NUMBERED) == 2 or _count(pair, ROLES) == 2:
        return True
    if chosen[0] == first[0]:
        return ends[1] == "target" and not _count(ends[:1], SOURCE)  # as learning tables call their label
    is_linked = bool(_count(pair[:1], OWNER) and _count(pair[1:], LINKED))
    if chosen[1] == first[1]:
        return is_linked or pair[0] != "id"
    may_be_span = ends == ["start", "end"] and chosen[0] not in first
    return pair[0] not in ("id", "name") and (is_linked or may_be_span)


def is_weighted(options: GraphOptions) -> bool:
    return bool(getattr(options, "weighted", False) or getattr(options, "weight_column", None))


def weight_column(file: InputFile, names: Sequence[str], ends: tuple[int, int], asked: str | None) -> int:
    if asked:
        return cells.column_number(file, names, asked)
    others = [i for i, name in enumerate(names) if i not in ends and (i > min(ends) or not cells.is_index(name))]
    named = [i for i in others if cells.plain(names[i]) == "weight"]
    if len(named or others) > 1 and any(names):
        raise at(file.name, None, "no column is named weight; give --weight-column")
    if not others:
        raise at(file.name, None, "there is no column of weights; add one, or leave out --weighted")
    return (named or others)[0]
