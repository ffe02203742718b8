"""A graph reads the same however it was saved, and a file with two fair readings is refused."""

import random
from collections import Counter
from itertools import pairwise

import networkx as nx
import pandas as pd
import pytest
import scipy.io

import mrlab
from mrlab import MrlabError, inputs
from references import rows
from saved_forms import CONTAINERS
from typed_files import typed_graph


def links(source, **options):
    """Each link with its count, and all nodes."""
    found = [row for frame in inputs.edges(source, **options) for row in frame.rows()]
    return Counter(row for row in found if row[1] is not None), {node for row in found for node in row[:2]} - {None}


def links_or_asked(path, encoding):
    """A few accented names may not show their encoding. Then the file must be refused, never misread."""
    try:
        return links(path)
    except MrlabError as error:
        if encoding != "cp1252" or "give its --encoding" not in str(error):
            raise
        return links(path, encoding=encoding)


def expected(edges):
    return Counter(edges), {node for edge in edges for node in edge[:2]}


def some_edges(seed, names):
    rng = random.Random(seed)
    spell = {
        "numbers": str,
        "odd": lambda n: ["007", "NA", "%C3%81", str(2**70), "nan", "null", "1e3"][n] if n < 7 else f"n{n}",
        "words": lambda n: f"{['café', 'Zoë', 'garçon'][n % 3]}{n}",
        "spaced": lambda n: f"São Paulo {n}, SP" if n % 2 else f"New York {n}",
    }[names]
    ring = [(n, (n + 1) % 20) for n in range(20)]
    return [(spell(a), spell(b)) for a, b in ring + [(rng.randrange(15), rng.randrange(24)) for _ in range(40)]]


def lines(template, top=""):
    return lambda edges: top + "".join(template.format(a, b, n=n) + "\n" for n, (a, b) in enumerate(edges))


def lists(after, between, top="", longest=99, closing=""):
    def write(edges):
        targets = {a: [b for source, b in edges if source == a] for a, _ in edges}
        chunks = [(a, bs[i : i + longest]) for a, bs in targets.items() for i in range(0, len(bs), longest)]
        return top + "".join(f"{a}{after}{between.join(bs)}{closing}\n" for a, bs in chunks)

    return write


FOR_ANY_NAMES = {
    "tabs.txt": lines("{}\t{}"),
    "semicolons.csv": lines("{};{}", "From;To\n"),
    "quoted.csv": lines('"{}","{}"', '"from","to"\n'),
    "r-row-names.csv": lines('"{n}","{}","{}"', '"","source","target"\n'),
    "gephi.csv": lines('"{}","{}",Directed,{n},,1.0', "Source,Target,Type,Id,Label,Weight\n"),
    "title.csv": lines('"{}","{}",', "Links of the site,,\n,,\nSource,Target,\n"),
    "swapped.tsv": lines("{1}\t{0}", "target\tsource\n"),
    "snap.txt": lines("{}\t{}", "# Directed graph, 24 nodes\n\n# FromNodeId\tToNodeId\n"),
    "weights.txt": lines("{}\t{}\t0.5"),
    "pandas-unnamed.csv": lines('{n},"{}","{}"', ",0,1\n"),
    "pandas-twice.csv": lines('{n},{n},"{}","{}"', ",Unnamed: 0,0,1\n"),
    "pandas-spaces.txt": lines('{n} "{}" "{}"', " 0 1\n"),
    "r-table.txt": lines('"{n}" "{}" "{}"', '"from" "to"\n'),
    "r-unnamed.txt": lines('"{n}" "{}" "{}"', '"V1" "V2"\n'),
    "spark.txt": lines("{}\t{}", "_c0\t_c1\n"),
    "one-kind.txt": lines("{1}\t{0}", "airport_to\tairport_from\n"),
    "markdown.txt": lines("| {} | {} |", "| source | target |\n|:---|---:|\n"),
    "lists-tabs.txt": lists("\t", "\t"),
    "continued.txt": lists("\t", "\t", longest=3),
    "joined.csv": lambda edges: "".join(lines('"{}","{}"', "source,target\n")(half) for half in (edges[:9], edges[9:])),
}
FOR_PLAIN_NAMES = {
    "spaces.txt": lines("{} {}"),
    "no-break-spaces.txt": lines("{}\xa0{}"),
    "aligned.txt": lines("  {:>24}   {}"),
    "commas.csv": lines("{},{}"),
    "comma-space.txt": lines("{}, {}"),
    "no-units.csv": lines("{},{}", "from,to\n-,-\n"),
    "margin.csv": lines(",{},{}", ",source,target\n"),
    "excel.csv": lines("{};{};0,5", "sep=;\nsource;target;weight\n"),
    "pandas.csv": lines("{n},{},{}", ",node1,node2\n"),
    "networkx.txt": lines("{} {} {{'weight': {n}}}"),
    "networkx.csv": lines("{},{},{{'weight': {n}}}"),
    "swapped.txt": lines("{1} {0}", "target source\n"),
    "header-of-words.txt": lines("{} {}", "source node target node\n"),
    "lists-below-words.txt": lists(" ", " ", "user friend list\n"),
    "sets.txt": lists("\t{", ", ", closing="}"),
    "tuples.csv": lists(',"(', ", ", "source,target\n", closing=')"'),
    "remarks.txt": lines("{} {} # link {n}"),
    "lists-spaces.txt": lists(" ", " "),
    "lists-commas.csv": lists(",", ","),
    "tab-commas.txt": lists("\t", ","),
    "tab-comma-space.txt": lists("\t", ", "),
    "tab-spaces.txt": lists("\t", " "),
    "space-commas.txt": lists(" ", ","),
    "comma-semicolons.csv": lists(",", ";", "user,friends\n"),
    "colon.txt": lists(": ", " "),
    "colon-commas.txt": lists(":", ","),
    "quoted-lists.csv": lists(',"', ",", "user,friends\n", closing='"'),
    "brackets.txt": lists("\t[", ", ", closing="]"),
}
FOR_NUMBERS = {
    "konect.txt": lines("{} {}", "% asym unweighted\n% 60 24 24\n"),
    "any-header.csv": lines("{},{}", "Absender,Empfänger\n"),
    "title.txt": lines("{} {}", "Web graph with 20 pages\n"),
    "dates.csv": lines("{},{},2020-01-02"),
    "mixed.txt": lambda edges: lines("{}\t{}")(edges[:40]) + lines("{} {}")(edges[40:]),
}
FORMS = [
    *((name, write, names) for name, write in FOR_ANY_NAMES.items() for names in ("numbers", "odd", "words", "spaced")),
    *((name, write, names) for name, write in FOR_PLAIN_NAMES.items() for names in ("numbers", "odd", "words")),
    *((name, write, "numbers") for name, write in FOR_NUMBERS.items()),
]


@pytest.mark.parametrize(("name", "write", "names"), FORMS, ids=[f"{name}-{names}" for name, _, names in FORMS])
def test_every_form_in_every_container(tmp_path, name, write, names):
    for seed, (container, save) in enumerate(CONTAINERS.items()):
        edges = some_edges(seed, names)
        assert links_or_asked(save(write(edges), tmp_path / name), container) == expected(edges), container
    rng = random.Random(name + names)
    path = CONTAINERS[rng.choice(["plain", "crlf", "cr", "bom"])](write(edges), tmp_path / name)
    table = mrlab.pagerank(path, iterations=1, split_size=rng.randint(9, 200), partitions=2).table
    graph = nx.MultiDiGraph(edges)
    found = {str(node): (inward, outward) for node, _, inward, outward in table.itertuples(index=False)}
    assert found == {node: (graph.in_degree(node), graph.out_degree(node)) for node in graph}


@pytest.mark.parametrize("names", ["numbers", "odd", "spaced"])
def test_tables_and_objects(tmp_path, names):
    edges = some_edges(0, names)
    frame = pd.DataFrame(edges, columns=["source", "target"]).astype(int if names == "numbers" else str)
    frame.assign(note="x").to_parquet(tmp_path / "a.parquet", row_group_size=7)
    frame.to_excel(tmp_path / "a.xlsx", startrow=2, startcol=1, index=False)
    as_lists = frame.groupby("source")["target"].agg(list)
    objects = [frame, frame.set_axis([0, 1], axis=1), as_lists, as_lists.to_dict(), as_lists.reset_index(), edges]
    for source in [tmp_path / "a.parquet", tmp_path / "a.xlsx", *objects]:
        assert links(source) == expected(edges)
    assert rows(mrlab.friends(tmp_path / "a.parquet", split_size=500)) == rows(mrlab.friends(edges))


def test_ids_that_pandas_made_floats(tmp_path):
    frame = pd.DataFrame({"source": [1, 2, 3], "target": [2, 1, None]})
    frame.to_csv(tmp_path / "a.csv", index=False)
    for source in (frame, tmp_path / "a.csv"):
        assert links(source) == (Counter([("1", "2"), ("2", "1")]), {"1", "2", "3"})


@pytest.mark.parametrize("graph", [nx.Graph, nx.DiGraph])
def test_matrix_market(tmp_path, graph):
    graph = graph([(0, 1, {"weight": 2.5}), (1, 2, {"weight": 1.0}), (2, 2, {"weight": 4.0})])
    graph.add_node(3)
    scipy.io.mmwrite(tmp_path / "a.mtx", nx.to_scipy_sparse_array(graph))
    edges = Counter((str(a + 1), str(b + 1), weight) for a, b, weight in graph.to_directed().edges(data="weight"))
    assert links(tmp_path / "a.mtx", weighted=True) == (edges, {"1", "2", "3", "4"})
    assert mrlab.pagerank(tmp_path / "a.mtx", split_size=10).edges == len(edges)


def test_parts_settle_each_others_form(tmp_path):
    for name, content in {
        "part-00000": "1 2 3\n",
        "part-00001": "2 1\n3 1 2\n",
        "part-00002": "",
        "_SUCCESS": "",
    }.items():
        (tmp_path / name).write_text(content)
    (tmp_path / "plot.png").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0")
    result = mrlab.pagerank(tmp_path)
    assert (result.edges, result.summary["left_out"]) == (5, ["_SUCCESS", "plot.png"])


@pytest.mark.parametrize("separator", ["\t", ","])
@pytest.mark.parametrize("names", ["spaced", "numbered"])
def test_a_small_part_is_read_like_the_largest(tmp_path, separator, names):
    a, b, c = ["Ann Lee", "Bo Ray", "Cy Poe"] if names == "spaced" else ["user1", "user2", "user3"]
    for number, part in enumerate([[[c]], [[a, b, c], [a, c], [c]], [[b, a]]]):
        (tmp_path / f"part-0000{number}").write_text("".join(separator.join(row) + "\n" for row in part))
    assert links(tmp_path) == expected([(a, b), (a, c), (a, c), (b, a)])


@pytest.mark.parametrize("largest", ["Cy Poe,Ann Lee\nCy Poe,Ann Lee\n", "Cy\nAnn\nAnn\nAnn\nAnn\nAnn\nAnn\nAnn\n"])
def test_the_first_part_keeps_its_header_and_separator(tmp_path, largest):
    (tmp_path / "part-00000").write_text("source,target\na,b\n")
    (tmp_path / "part-00001").write_text(largest)
    assert {link for link in links(tmp_path)[0] if "Cy Poe" not in link} == {("a", "b")}


@pytest.mark.parametrize(
    ("text", "edges"),
    [
        ("start end\nend start\n", [("start", "end"), ("end", "start")]),
        ("node1 node2\nnode3 node4\n", [("node1", "node2"), ("node3", "node4")]),
        ("a b\nb c\nstart end\n", [("a", "b"), ("b", "c"), ("start", "end")]),
        ("P,_TX R\nR O\nO P,_TX\n", [("P,_TX", "R"), ("R", "O"), ("O", "P,_TX")]),
        ("0,1\na,b\nb,c\n", [("a", "b"), ("b", "c")]),
        ("user,friends\na,\"['b', 'c d']\"\nb,['a']\n", [("a", "b"), ("a", "c d"), ("b", "a")]),
        ('a\t["b", "c"]\nb\t["a"]\n', [("a", "b"), ("a", "c"), ("b", "a")]),
        ("user,friend1,friend2,friend3\na,b,c,\nb,a,,\n", [("a", "b"), ("a", "c"), ("b", "a")]),
        ("a_start a_end\nb_start b_end\n", [("a_start", "a_end"), ("b_start", "b_end")]),
        ("home 1\n1 2\n2 1\n", [("home", "1"), ("1", "2"), ("2", "1")]),
        ("a b\nb c\n1 2\n", [("a", "b"), ("b", "c"), ("1", "2")]),
        ("user:1 item:2\nuser:2 item:2\n", [("user:1", "item:2"), ("user:2", "item:2")]),
        ("http://a/#x http://b\n", [("http://a/#x", "http://b")]),
        ('"Weird Al" Y\tBo\nBo\tCy\n', [('"Weird Al" Y', "Bo"), ("Bo", "Cy")]),
        ("New York,Boston\nBoston,New York\n", [("New York", "Boston"), ("Boston", "New York")]),
        ("1 2\n2 1\n01 +1\n", [("1", "2"), ("2", "1"), ("01", "+1")]),
        ("0,1\n1,2\n2,3\n", [("0", "1"), ("1", "2"), ("2", "3")]),
        ("0,1\n1,2\n2,3\n3,1\n", [("0", "1"), ("1", "2"), ("2", "3"), ("3", "1")]),
        ("source,target\nYork,New York\nLeeds,York\n", [("York", "New York"), ("Leeds", "York")]),
        ("1 2 5 2020-01-01\n2 3 4 2020-01-02\n3 1 4 2020-01-02\n", [("1", "2"), ("2", "3"), ("3", "1")]),
        ("0 2 5 2020-01-01\n1 0 4 2020-01-02\n2 1 4 2020-01-02\n", [("0", "2"), ("1", "0"), ("2", "1")]),
        ("start a\nb end\nend b\n", [("start", "a"), ("b", "end"), ("end", "b")]),
        ("0,1\n2,3\n4,5\n", [("0", "1"), ("2", "3"), ("4", "5")]),
        ("0 1\n0 1\n1 0\n", [("0", "1"), ("0", "1"), ("1", "0")]),
        ("0 1\n1 2 3\n2 3 1\n", [("0", "1"), ("1", "2"), ("1", "3"), ("2", "3"), ("2", "1")]),
        ("alice bob\ncy dee\ndee eve\neve cy\n", [("alice", "bob"), ("cy", "dee"), ("dee", "eve"), ("eve", "cy")]),
        ("V1 V2\nU1 U2\nW1 W2\n", [("V1", "V2"), ("U1", "U2"), ("W1", "W2")]),
        ("user\tfriends\na\tMary Ann,b\nb\ta\n", [("a", "Mary Ann"), ("a", "b"), ("b", "a")]),
        ('"a": "b c", "d, e"\n"b c": "a"\n', [("a", "b c"), ("a", "d, e"), ("b c", "a")]),
        ("Source: a survey\nSource,Target\na,b\n", [("a", "b")]),
        (
            "start b end\nb start\nend start b\n",
            [("start", "b"), ("start", "end"), ("b", "start"), ("end", "start"), ("end", "b")],
        ),
        ('"source","target","label","n"\n"a","b","work","3"\n"b","c",,"1"\n', [("a", "b"), ("b", "c")]),
        ("Ann Lee,\nSource,Target\nAnn Lee,Bo Ray\n", [("Ann Lee", "Bo Ray")]),
        ('Name,Friends\nAnn Lee,"Bo Ray,Cy Poe"\nCy Poe\n', [("Ann Lee", "Bo Ray"), ("Ann Lee", "Cy Poe")]),
        (
            "page: links\nhttp://a: http://b, http://c\nhttp://b:\n",
            [("http://a", "http://b"), ("http://a", "http://c")],
        ),
        ("Homework 2\nsource target\n1 2\n2 1\n", [("1", "2"), ("2", "1")]),
        ("caller callee date\na b 2021-01-02\nb c 2021-01-03\n", [("a", "b"), ("b", "c")]),
        (" source target\n0 a b\n1 b c\n", [("a", "b"), ("b", "c")]),
        ("user,follows\na,Star Wars\na,Toy Story\n", [("a", "Star Wars"), ("a", "Toy Story")]),
        ("A B\tC D\nC D\tE F\nE F\nC D\nA B\n", [("A B", "C D"), ("C D", "E F")]),
        ("person,knows\nAnn,Bo\nBo,Mary Ann\n", [("Ann", "Bo"), ("Bo", "Mary Ann")]),
        ("fe80:: fe80::1\n2001:db8:: fe80::\n", [("fe80::", "fe80::1"), ("2001:db8::", "fe80::")]),
        ("x y\na b\nb c\nc a\n", [("x", "y"), ("a", "b"), ("b", "c"), ("c", "a")]),
        ("   source  target\n0       7       8\n1       8       9\n", [("7", "8"), ("8", "9")]),
        ("A B,C D,E F\nC D\nE F\n", [("A B", "C D"), ("A B", "E F")]),
        ("db:1: [web:2, api:3]\nweb:2: [db:1]\n", [("db:1", "web:2"), ("db:1", "api:3"), ("web:2", "db:1")]),
        ("(0, 0)\t(0, 1)\n(0, 1)\t(1, 1)\n", [("(0, 0)", "(0, 1)"), ("(0, 1)", "(1, 1)")]),
        ("123456789 1234567890\n99999999 0\n", [("123456789", "1234567890"), ("99999999", "0")]),
    ],
)
def test_nodes_that_look_like_something_else(tmp_path, text, edges):
    (tmp_path / "a.txt").write_text(text)
    assert links(tmp_path / "a.txt") == expected(edges)


@pytest.mark.parametrize(
    ("text", "message", "options", "count"),
    [
        ("1 3 5\n3 5 1\n", "--format edges or --format adjacency", {"format": "adjacency"}, 4),
        ("1 3 5\n3 5 1\n", "line 1: '1 3 5' may be one link", {"format": "edges"}, 2),
        ("1 2 3 -1\n2 -1\n3 1 -1\n", "--list-end -1 or --list-end none", {"list_end": -1}, 3),
        ("wer,kennt\nann,bo\nbo,cy\ncy,ann\n", "--header yes or --header no", {"header": True}, 3),
        ("3 4\n1 2\n2 3\n3 1\n1 3\n", "--header yes or --header no", {"header": False}, 5),
        ("3 3\n1 2\n2 3\n3 3\n", "--header yes or --header no", {"header": True}, 3),
        ("Links of my site\na b\nb c\nc a\n", "--header yes or --header no", {"header": True}, 3),
        ("3\n0 1\n1 2\n2 0\n0 2\n", "--header yes or --header no", {"header": True}, 4),
        ("gene_a gene_b\ntp53 mdm2\nmdm2 atm\n", "--header yes or --header no", {"header": True}, 2),
        ("user likes\nann bo\nbo cy\n", "--header yes or --header no", {"header": True}, 2),
        ("u v\nann bo\nbo cy\ncy ann\n", "--header yes or --header no", {"header": True}, 3),
        ("source target\n1 2 5\n1 3 7\n2 1 1\n", "--format edges or", {"format": "edges"}, 3),
        ("source target\n1 7 8\n2 8 9\n3 9 7\n", "for other ends", {"source_column": 2, "target_column": 3}, 3),
        ("York\tNew York\nYork\tLeeds\n", "one name or a list", {"separator": "tab"}, 2),
        ("user,friend\n1,2,5\n1,3,7\n", "--format edges or", {"format": "edges"}, 2),
        ("Ann Lee,Rome\nBo Chan,Oslo\n", "'Ann Lee' may be one name or two", {"separator": "comma"}, 2),
        ("New York\nRome,Oslo,Lima\nOslo,Rome\nLima,Rome\n", "--header yes or --header no", {"header": False}, 4),
        ("Exercise 3: PageRank\nann bo cy\nbo cy\ncy ann\n", "--header yes or --header no", {"header": True}, 4),
        ("Kanten,,\nann,bo,3\nbo,cy,1\ncy,ann,2\n", "--header yes or --header no", {"header": True}, 3),
        ("Our class,\nhero1,hero2\nann,bo\nbo,cy\ncy,ann\n", "line 2: .* --header yes", {"header": True}, 3),
        ("Isle of Man\nRome,Oslo,Lima\nOslo,Rome\nLima,Rome\n", "--header yes or --header no", {"header": False}, 4),
        ("a likes b\nb likes a\n", "--source-column and --target-column", {"target_column": 3}, 2),
        ("0,7,8,0.5\n1,8,9,0.5\n2,9,7,1.5\n", "for other ends", {"source_column": 2, "target_column": 3}, 3),
        ("Source,Target,Type\na,b,Undirected\n", "Type column says Undirected", {"undirected": True}, 2),
        ("#tea #milk\nann #tea\n", "--comments no", {"comments": False}, 2),
        ("a,b\nb,x&amp;y\nb,a\n", "one name or a list", {"separator": "comma"}, 3),
        ("from\tto\na\tb,c\nb\ta,c\n", "one name or a list", {"separator": ["tab", "comma"]}, 4),
        ("ann\tNew York\nbo\tSan Jose\n", "one name or a list", {"separator": "tab"}, 2),
        ("x,y,z\n1,2,3\n2,3,1\n", "--source-column and --target-column", {"source_column": "y", "target_column": 3}, 2),
    ],
)
def test_two_fair_readings(tmp_path, text, message, options, count):
    (tmp_path / "a.txt").write_text(text)
    with pytest.raises(MrlabError, match=message):
        mrlab.pagerank(tmp_path / "a.txt")
    assert mrlab.pagerank(tmp_path / "a.txt", **options).edges == count


KARATE = list(nx.karate_club_graph().edges)
SHUFFLED = random.Random(0).sample(KARATE[1:], len(KARATE) - 1)


def as_text(edges):
    return expected([(str(a), str(b)) for a, b in edges])


@pytest.mark.parametrize("separator", [",", "\t", " "])
@pytest.mark.parametrize(
    "edges",
    [
        KARATE,
        SHUFFLED,
        [(a + 1, b + 1) for a, b in SHUFFLED],
        [(a, a + 1) for a in range(100, 120)],
        [(a + 1, b + 1) for a, b in KARATE],
    ],
    ids=["repeats 0,1", "in no order", "from 1 in no order", "from 100", "from 1"],
)
def test_pandas_numbered_columns_above_numbers(tmp_path, edges, separator):
    path = tmp_path / "a.txt"
    pd.DataFrame(edges).to_csv(path, sep=separator, index=False)
    with pytest.raises(MrlabError, match=r"line 1: .* may be a heading .* --header yes or --header no"):
        links(path)
    assert links(path, header=True) == as_text(edges)
    assert links(path, header=False) == as_text([(0, 1), *edges])


@pytest.mark.parametrize("separator", [",", "\t", " "])
@pytest.mark.parametrize("graph", [nx.path_graph, nx.star_graph, nx.cycle_graph, nx.complete_graph, nx.ladder_graph])
def test_a_true_first_link_from_0_to_1(tmp_path, graph, separator):
    for size in (3, 40):
        edges = sorted(graph(size).edges)
        (tmp_path / "a.txt").write_text(lines(f"{{}}{separator}{{}}")(edges))
        assert (edges[0], links(tmp_path / "a.txt")) == ((0, 1), as_text(edges))


@pytest.mark.parametrize("separator", [",", "\t", " "])
@pytest.mark.parametrize("first", [1, 2], ids=["a leaf", "apart"])
def test_a_first_link_that_alone_has_the_node_0(tmp_path, first, separator):
    edges = [(0, 1), *((first + n, first + (n + 1) % 12) for n in range(12))]
    (tmp_path / "a.txt").write_text(lines(f"{{}}{separator}{{}}")(edges))
    assert links(tmp_path / "a.txt") == as_text(edges)


def test_small_graphs_as_people_type_them(tmp_path):
    questions = []
    for seed in range(3000):
        typed = typed_graph(random.Random(seed))
        found, asked = typed.read(links, tmp_path)
        assert found in (expected(typed.content), None), typed.text
        questions.append(asked)
    assert questions.count(0) > 0.9 * len(questions)


def test_a_line_below_a_title_is_not_dropped_on_a_guess(tmp_path):
    (tmp_path / "a.csv").write_text("My network\nzoe,yan\nann,bob\nbob,cal\ncal,ann\n")
    with pytest.raises(MrlabError, match=r"line 2: 'zoe,yan' may be a heading .*; put # before"):
        links(tmp_path / "a.csv", header=True)


def test_a_small_graph_may_start_with_a_lone_link(tmp_path):
    edges = [("a", "b"), *pairwise("cdefghijklmnopc")]
    (tmp_path / "a.txt").write_text(lines("{} {}")(edges))
    assert links(tmp_path / "a.txt") == expected(edges)
    (tmp_path / "a.txt").write_text(lines("{} {}", "u v\n")(edges))
    with pytest.raises(MrlabError, match="--header yes or --header no"):
        links(tmp_path / "a.txt")


@pytest.mark.parametrize(
    ("text", "options", "targets"),
    [
        ("user,items\n1,101,102\n2,102,103\n3,101,104", {}, {1: [101, 102], 2: [102, 103], 3: [101, 104]}),
        ("source,target\n1,101,0.5\n2,102,0.7\n3,101,0.1", {}, {1: [101], 2: [102], 3: [101]}),
        ("source,target\n1,101,0.5\n2,102,0.7\n3,101,0.1", {"format": "edges"}, {1: [101], 2: [102], 3: [101]}),
        ('"1","2"\n"2","3","1"\n"3","1","2"', {}, {1: [2], 2: [3, 1], 3: [1, 2]}),
        ("0 1\n0 2 3\n1 2 3", {}, {0: [1, 2, 3], 1: [2, 3]}),
        ("parent,children\n0,1,2\n1,3,4\n", {}, {0: [1, 2], 1: [3, 4]}),
        ("page outgoing links\n1 2 3\n2 3 1\n", {}, {1: [2, 3], 2: [3, 1]}),
        ("1\t2 3\n4\t5\n6\t7\n", {}, {1: [2, 3], 4: [5], 6: [7]}),
        ("p q 1 2\nq p\n1 p\n", {"format": "adjacency"}, {"p": ["q", 1, 2], "q": ["p"], 1: ["p"]}),
    ],
)
def test_every_line_keeps_its_source(tmp_path, text, options, targets):
    (tmp_path / "a.txt").write_text(text)
    assert links(tmp_path / "a.txt", **options) == as_text([(a, b) for a in targets for b in targets[a]])


@pytest.mark.parametrize("write", [lines("{} {}"), lists("\t", "\t"), lists(" ", " ")])
def test_unfamiliar_words_above_a_graph_without_other_lone_links(tmp_path, write):
    edges = [tuple(chr(97 + n // 6) + chr(97 + n % 6) for n in edge) for edge in KARATE]
    path = tmp_path / "a.txt"
    path.write_text(write([("wer", "kennt"), *edges]))
    with pytest.raises(MrlabError, match="--header yes or --header no"):
        links(path)
    assert links(path, header=True) == expected(edges)
    for others in ([("kennt", "aa")], [("cy", "dee"), ("eve", "fay")]):
        path.write_text(write(whole := [("wer", "kennt"), *edges, *others]))
        assert links(path) == expected(whole)


def test_a_header_above_a_graph_of_words_that_has_its_names(tmp_path):
    edges = [("source", f"w{n}") for n in range(12)]
    (tmp_path / "a.csv").write_text(lines("{},{}", "source,target\n")(edges))
    with pytest.raises(MrlabError, match="--header yes or --header no"):
        links(tmp_path / "a.csv")
    assert links(tmp_path / "a.csv", header=True) == expected(edges)


def test_lists_that_pandas_filled_out_with_gaps(tmp_path):
    (tmp_path / "a.csv").write_text("1,2,3.0,4.0\n2,3,,\n3,1,4.0,\n")
    assert links(tmp_path / "a.csv") == as_text([(1, 2), (1, 3), (1, 4), (2, 3), (3, 1), (3, 4)])


@pytest.mark.parametrize("split_size", [None, 50, 1000])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ("7,8,heavy", "'heavy': a weight must be"),
        ("7,8,-1", "'-1': a weight must be"),
        ('7,8,"1,500"', "'1,500': a weight must be"),
        ("7,8", "a link without a weight"),
        ("7", "a link without a target"),
        ("Total,,150", "a link without a target"),
        (",8,1", "a link without a source"),
        ('7,"8,1', "the quotes do not pair up"),
    ],
)
def test_a_bad_line_has_its_true_number(tmp_path, bad, message, ending, split_size):
    good = [f"{n},{n + 1},1" for n in range(150)]
    (tmp_path / "a.csv").write_bytes(ending.join(["source,target,weight", "# note", *good, "", bad, *good]).encode())
    with pytest.raises(MrlabError, match=f"a.csv, line 154: {message}"):
        mrlab.pagerank(tmp_path / "a.csv", weighted=True, split_size=split_size)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "it is empty"),
        ("# only a comment\n", "has no nodes"),
        ("```\n1 2\n```\n", "starts with ```"),
        *(
            (text, "are not read")
            for text in (
                *("A -> B\nB -> C\n", "A - B\nB - A\n", "A-B\nB-C\n", '"A,B"\n"B,C"\n', "(1, 2)\n", "(1,2)\n"),
                *("[1, 2]\n[2, 1]\n", '{"a": ["b"]}', "[[1, 2], [2, 1]]", "a 2\nb {}\nc {}\n"),
                *("graph [\n  node [\n", "<?xml?>\n<graphml>", "c roads\np sp 2 1\na 1 2 7\n", "# a\nb\nc\n# b\nc\n"),
            )
        ),
        ("source,target\n", "has no nodes"),
        ("%%MatrixMarket matrix coordinate real general\n3 3 2\n1 2 1\n", "declares 2 entries and has 1"),
        ("%%MatrixMarket matrix coordinate real general\n3 3 1\n1 4 1\n", "line 3: '4': not a row or column"),
        ("%%MatrixMarket matrix coordinate real general\n3 4 0\n", "square"),
        ("%%MatrixMarket matrix coordinate real general\n9000000000 9000000000 0\n", "over 500,000,000 nodes"),
    ],
)
@pytest.mark.parametrize("job", [mrlab.friends, mrlab.pagerank])
def test_refusals(tmp_path, job, text, message):
    (tmp_path / "a.txt").write_text(text)
    with pytest.raises(MrlabError, match=message):
        job(tmp_path / "a.txt")


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_name_after_megabytes_of_numbers(tmp_path, encoding):
    text = "".join(f"{n}\t{n // 2}\n" for n in range(250_000)) + "Zoë\tJosé\nJosé\t1\n"
    (tmp_path / "a.txt").write_text(text, encoding=encoding)
    for split_size in ("100MB", "700kB"):
        result = mrlab.pagerank(tmp_path / "a.txt", iterations=1, split_size=split_size)
        assert result.nodes == 250_002
        assert {"Zoë", "José", "1"} <= set(result.table["node"])


def test_western_names_are_never_taken_for_another_script(tmp_path):
    rng = random.Random(0)
    for _ in range(60):
        names = [*rng.sample(["Zoë", "José", "Søren", "Åsa", "Niño", "Chloé", "Málaga", "O’Neil"], 2), "ann", "bob"]
        edges = [(a, b) for a in names for b in names]
        path = CONTAINERS["cp1252"](lines("{}\t{}")(edges), tmp_path / "a.txt")
        assert links_or_asked(path, "cp1252") == expected(edges)


def test_decimal_commas(tmp_path):
    (tmp_path / "a.csv").write_text("from;to;weight\na;b;0,5\na;c;1,500\n")
    assert links(tmp_path / "a.csv", weighted=True)[0] == Counter([("a", "b", 0.5), ("a", "c", 1.5)])
    (tmp_path / "a.csv").write_text("from;to;weight\na;b;0,5\na;c;1.500\n")
    with pytest.raises(MrlabError, match=r"line 3: '1\.500'"):
        links(tmp_path / "a.csv", weighted=True)


def test_what_networkx_hands_out(tmp_path):
    graph = nx.DiGraph([("a", "b", {"weight": 3}), ("a", "c", {"weight": 0.5})])
    nx.write_edgelist(graph, tmp_path / "a.txt")
    for source in (tmp_path / "a.txt", graph.edges(data=True), graph.adj):
        assert links(source, weighted=True)[0] == Counter(graph.edges(data="weight"))
    assert links(graph.edges) == expected(list(graph.edges))
    for unclear in (nx.to_numpy_array(graph), nx.to_pandas_adjacency(graph), {"a": [("b", 3)]}):
        with pytest.raises(MrlabError, match=r"matrix or links|holds tuples"):
            links(unclear)
