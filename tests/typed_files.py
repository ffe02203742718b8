"""Small graphs and corpora as people type them: with or without a title, a header, quotes and further columns."""

from itertools import permutations
from string import ascii_lowercase, ascii_uppercase
from typing import NamedTuple

from mrlab import MrlabError


class Typed(NamedTuple):
    name: str
    text: str
    content: object
    answers: dict  # the options that its author would give, if asked

    def read(self, reader, folder):
        """What is read once mrlab's questions are answered, and their number; else None, and the refusal."""
        (path := folder / self.name).write_text(self.text)
        options = {}
        while True:
            try:
                return reader(path, **options), len(options)
            except MrlabError as error:
                asked = [name for name in self.answers if f"--{name}" in str(error) and name not in options]
                if not asked or "; put #" in str(error):
                    return None, str(error)
                options[asked[0]] = self.answers[asked[0]]


PEOPLE = ["Alice", "Bob", "Carol", "Dave", "Eve", "Frank", "Grace", "Heidi", "Ivan", "Judy", "Ken", "Liam"]
PAGES = ["home", "about", "contact", "index", "blog", "news", "shop", "help", "faq", "login", "search", "cart"]
PLACES = ["York", "New York", "Leeds", "Mexico", "Mexico City", "Paris", "San Jose", "Rome", "Oslo", "St. Louis"]
NAMES = [
    *([form.format(n) for n in range(1, 13)] for form in ("{}", "1{:02}", "V{}", "node{}", "P{}")),
    *([form.format(letter) for letter in ascii_lowercase[:12]] for form in ("{}", "user_{}", "{}.html")),
    *([*map(str, range(12))], [*ascii_uppercase[:12]], PEOPLE, [*map(str.lower, PEOPLE)], PAGES, PLACES),
    ["start", *"abc", "end", *"defghij"],
]
TITLES = ["# my graph", "My small graph", "Friendships in class 4b", "Links between the pages"]
EDGE_HEADERS = [
    *("source/target", "from/to", "Source/Target", "user/friend", "src/dst", "u/v", "From Node/To Node", "page/link"),
    *("source node/target node", "follower/followee", "user_id/friend_id", "Node A/Node B", "person/knows"),
    *("FromNodeId/ToNodeId", "user id/friend id", "page/links to", "person1/person2"),
]
LIST_HEADERS = [
    *("node/neighbors", "user/friends", "page/links", "user/items", "node/adjacency list", "user/friend list"),
    *("page/outgoing links", "vertex/adjacent", "node/edges", "source/targets", "user id/friends", "parent/children"),
    *("node/out", "page/links to", "source/destinations", "from/to", "user/list of friends", "node/outlinks"),
    *("node/neighbor1/neighbor2", "source/dest1/dest2", "node/adjacent nodes", "node/connected to", "person/likes"),
    *("node id/neighbor ids", "name/friend", "from/to nodes", "source/target nodes"),
]
SEPARATORS = {"\t": "tab", " ": "space", ",": "comma", ";": "semicolon", ":": "colon"}
COLUMNS = {
    "weight": lambda rng: str(rng.randint(1, 9)),
    "score": lambda rng: rng.choice(["0.5", "1.0", "2.25", "1.5"]),
    "date": lambda rng: f"2020-01-{rng.randint(10, 28)}",
}


def _links(rng, size):
    pairs = list(permutations(range(size), 2))
    half = size // 2
    return rng.choice(
        [
            rng.sample(pairs, 2 * size),
            rng.sample(pairs, size),
            [(n, (n + 1) % size) for n in range(size)],
            [(rng.randrange(n), n) for n in range(1, size)],
            [(a, b) for a in range(size) for b in rng.sample([n for n in range(size) if n != a], 2)],
            [(a, b) for a in range(half) for b in rng.sample(range(half, size), 2)],
        ]
    )


def typed_graph(rng):
    nodes = rng.choice(NAMES)[: rng.randint(5, 12)]
    numbers = _links(rng, len(nodes))
    links = [(nodes[a], nodes[b]) for a, b in (sorted(numbers) if rng.random() < 0.7 else numbers)]
    spaces = [] if "New York" in nodes else [" "]
    first = later = rng.choice([",", "\t", ";", ", ", *spaces * 3])
    form = rng.choice(["edges", "adjacency"])
    if form == "edges":
        columns = rng.choice([[], [], [], ["weight"], ["score"], ["date"], ["weight", "date"]])
        header = rng.choice(EDGE_HEADERS).split("/") + rng.choice([columns, columns, []])
        rows = [[*link, *(COLUMNS[name](rng) for name in columns)] for link in links]
    else:
        header = rng.choice(LIST_HEADERS).split("/")
        if rng.random() < 0.4:
            spaced = [("\t", " "), (": ", " "), (" ", ","), (",", " ")] * len(spaces)
            first, later = rng.choice([("\t", ","), (": ", ", "), *spaced])
        owners = dict.fromkeys(node for link in links for node in link[: rng.choice([1, 2])])
        rows = [[owner, *(b for a, b in links if a == owner)] for owner in owners]
    spell = '"{}"'.format if rng.random() < 0.1 else str
    lines = [(spell(row[0]) + first + later.join(map(spell, row[1:]))).rstrip() for row in rows]
    top = [rng.choice(TITLES)] * (rng.random() < 0.15) + [first.join(map(spell, header))] * (rng.random() < 0.4)
    name = "a.csv" if first[0] in ",;" and rng.random() < 0.6 else "a.txt"
    separators = [SEPARATORS[mark[0]] for mark in dict.fromkeys([first, later])]
    answers = {"header": any(line[0] != "#" for line in top), "format": form, "separator": separators}
    return Typed(name, "\n".join([*top, *lines, ""]), links, answers)


WORDS = ["the", "cat", "sat", "on", "a", "mat", "text", "review", "body", "comment", "id", "doc", "tea", "7", "20"]
IDS = [
    *([form.format(n) for n in range(first, 13)] for form in ("{}", "doc{}", "V{}") for first in (0, 1)),
    *(["doc", *(f"doc{n}" for n in range(2, 13))], ["intro", *(f"ch{n}" for n in range(1, 12))], PEOPLE, PAGES),
]
TEXT_HEADERS = [
    *("id/text", "doc_id/body", "document/content", "name/review", "ID/Text", "title/story", "doc/text", "file/words"),
    *("Doc ID/Full text", "title/abstract", "tweet_id/tweet", "song/lyrics"),
]


def typed_corpus(rng):
    names = rng.choice(IDS)[: rng.choice([3, 5, 12])]
    is_numbered = names[0][-1].isdigit()  # `home<TAB>body` is a header as far as anyone can tell
    corpus = {name: " ".join(rng.choices(WORDS, k=rng.choice([1] * is_numbered + [3, 4, 8]))) for name in names}
    separator, name = rng.choice([(" ", "a.txt"), ("\t", "a.txt"), (",", "a.csv"), (";", "a.csv"), ("\t", "a.tsv")])
    header = [rng.choice(TEXT_HEADERS).split("/")] * (separator != " " and rng.random() < 0.4)
    text = "".join(separator.join(row) + "\n" for row in [*header, *corpus.items()])
    return Typed(name, text, corpus, {"header": bool(header)})
