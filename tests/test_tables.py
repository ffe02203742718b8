"""Tables and objects as other tools hand them out: the right columns are read, or mrlab asks."""

import json
from collections import Counter
from decimal import Decimal

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest

import mrlab
from mrlab import MrlabError
from references import rows
from saved_forms import edges

LINKS = [("ann", "bo"), ("bo", "cy"), ("cy", "ann"), ("cy", "bo")]
WEIGHTED = pd.DataFrame(LINKS, columns=["source", "target"]).assign(weight=[1.0, 2.0, 3.0, 4.0])
SENTENCES = ["the match ended in a draw", "shares fell sharply on monday", "a draw on monday"]
WORDS = Counter(" ".join(SENTENCES).split())


def counts(source, **options):
    return dict(rows(mrlab.wordcount(source, **options)))


@pytest.mark.parametrize(
    "header",
    [
        "user_id,friend_id,source",
        "page,link,source",
        "caller,callee,start,end",
        "node1,node2,from,to",
        "x,y,start,end",
        "drug,target,source",
        "user_id,item_id,target",
    ],
)
def test_later_columns_do_not_pass_for_the_ends(tmp_path, header):
    extra = ",09:00" * (header.count(",") - 1)
    (tmp_path / "a.csv").write_text(header + "".join(f"\n{a},{b}{extra}" for a, b in LINKS))
    with pytest.raises(MrlabError, match="are a link's ends"):
        edges(tmp_path / "a.csv")
    assert edges(tmp_path / "a.csv", source_column="1", target_column="2") == LINKS


def test_a_table_of_nodes_beside_the_links_is_refused(tmp_path):
    (tmp_path / "edges.csv").write_text("Source,Target\n1,2\n2,1\n")
    (tmp_path / "nodes.csv").write_text("Id,Label\n1,Ann\n2,Bo\n")
    with pytest.raises(MrlabError, match=r"nodes\.csv: 'Id' and 'Label' look like nodes"):
        mrlab.pagerank(tmp_path)


@pytest.mark.parametrize("delimiter", " \t,;")
def test_weights_as_networkx_writes_them(tmp_path, delimiter):
    weighted = [("ann", "bo", 0.5), ("bo", "cy", 2.0), ("cy", "ann", 1e-9)]
    graph = nx.DiGraph()
    graph.add_weighted_edges_from(weighted)
    nx.write_edgelist(graph, tmp_path / "a.txt", delimiter=delimiter)
    assert edges(tmp_path / "a.txt", weighted=True) == weighted


def test_a_workbook_keeps_small_weights_and_its_row_numbers(tmp_path):
    weighted = [("007", "b", 1e-12), ("007", "1.50", 0.1234567890123), ("b", "007", 1.0)]
    frame = pd.DataFrame(weighted, columns=["source", "target", "weight"]).assign(note="two\nlines")
    frame.to_excel(tmp_path / "a.xlsx", index=False)
    assert edges(tmp_path / "a.xlsx", weighted=True) == weighted
    pd.DataFrame({"id": ["a", "b", "a"], "text": "two\nlines"}).to_excel(tmp_path / "b.xlsx", index=False)
    with pytest.raises(MrlabError, match=r"line 2\b.*line 4\b|line 4\b.*line 2\b"):
        mrlab.tfidf(tmp_path / "b.xlsx")


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("person,company,start_date,end_date", "{},{},2020-01-01,2021-01-01"),
        ("player1,player2,date_from,date_to", "{},{},2020-01-01,2021-01-01"),
        ("_id,_labels,name,_start,_end,_type", "7,,x,{},{},KNOWS"),
        ("id,link_id,from_node,to_node", "7,8,{},{}"),
        ("id,link,source,target", "7,8,{},{}"),
        ("trip,start,end", "7,{},{}"),
    ],
)
def test_plain_ends_among_other_columns(tmp_path, header, row):
    (tmp_path / "a.csv").write_text("\n".join([header, *(row.format(*link) for link in LINKS)]))
    assert edges(tmp_path / "a.csv") == LINKS


@pytest.mark.parametrize(
    "source",
    [
        WEIGHTED.set_index("source"),
        WEIGHTED.set_index(["source", "target"])["weight"],
        WEIGHTED.to_dict("records"),
        WEIGHTED.to_dict("list"),
        list(WEIGHTED.itertuples()),
        nx.from_pandas_edgelist(WEIGHTED, edge_attr=True, create_using=nx.MultiDiGraph).edges,
    ],
    ids=lambda source: type(source).__name__,
)
def test_weighted_links_in_python(source):
    assert edges(source, weighted=True) == list(WEIGHTED.itertuples(index=False, name=None))


def test_a_misspelt_weight_of_a_networkx_graph():
    with pytest.raises(MrlabError, match="unknown weight 'wieght'"):
        edges(nx.from_pandas_edgelist(WEIGHTED, edge_attr=True), weight_column="wieght")


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame({"user": [1, 2], "friends": [np.array([2, 3]), np.array([1])]}),
        pd.DataFrame({"user": [1, 2], "friends": ["2,3", "1"]}),
        pd.DataFrame({"user": [1, 2], "friend1": [2, 1], "friend2": [3, None]}),
        pd.DataFrame({"a": ["1", "2"], "b": [[2, 3], [1]]}).set_index("a"),
        pd.DataFrame({"citer": [1, 1, 2], "paper": [2, 3, 1]}).set_index("citer"),
        pl.DataFrame({"a": [Decimal("1.00"), Decimal("1.00"), Decimal("2.00")], "b": [2, 3, 1]}),
    ],
    ids=["arrays", "text", "columns", "indexed-lists", "indexed", "decimals"],
)
def test_frames_and_their_parquet_files(tmp_path, frame):
    (frame.write_parquet if isinstance(frame, pl.DataFrame) else frame.to_parquet)(tmp_path / "a.parquet")
    assert edges(frame) == edges(tmp_path / "a.parquet") == [("1", "2"), ("1", "3"), ("2", "1")]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"friend": [1], "weight": [2]}, "are a link's ends"),
        ({"source": [b"\xff"], "target": [b"\xfe"]}, "ids are bytes"),
        ({"source": [1], "target": [[{"id": 2, "w": 0.5}]]}, "'target' holds no plain ids"),
        ({"source": [[1]], "target": [2]}, "'source' holds no plain ids"),
        ({"Source": [1], "Target": [2], "Type": ["Undirected"]}, "says Undirected"),
    ],
)
def test_parquet_that_is_no_plain_graph(columns, message):
    with pytest.raises(MrlabError, match=message):
        mrlab.pagerank(pl.DataFrame(columns))


def test_a_small_parquet_part_does_not_hide_the_lists_of_the_others(tmp_path):
    for user, friends in enumerate(["1", "0,2", "1"]):
        pl.DataFrame({"user": [user], "friends": [friends]}).write_parquet(tmp_path / f"{user}.parquet")
    assert edges(tmp_path) == [("0", "1"), ("1", "0"), ("1", "2"), ("2", "1")]


def test_what_only_resembles_another_layout(tmp_path):
    (tmp_path / "a.txt").write_text("".join(f"# {2000 + n}\n{n + 2} {n + 5}\n{n + 2} 1\n" for n in range(12)))
    assert len(edges(tmp_path / "a.txt")) == 24
    WEIGHTED.assign(city="x").to_parquet(tmp_path / "b", partition_cols=["city"])
    assert edges(tmp_path / "b") == LINKS
    for link in [("#a", "Cy Oz"), ("a", "http://b/?q=1,2")]:
        assert edges(pd.DataFrame([link], columns=["page", "links"])) == [link]
    assert edges({"a": {"b": 2}, "b": ["cy"]}, weighted=True)[:2] == [("a", "b", 2), ("b", "cy", 1)]
    assert edges(pd.DataFrame({"movie": ["a"], "year": [1999]}).rename_axis("id")) == [("a", "1999")]


def test_an_end_in_the_names_of_folders(tmp_path):
    pd.DataFrame({"user": [1, 2], "friend": [2, 1], "n": 5}).to_parquet(tmp_path / "a", partition_cols=["user"])
    with pytest.raises(MrlabError, match="'user' is in the names of its folders"):
        edges(tmp_path / "a")


def test_notes_beside_a_graph_are_left_out(tmp_path):
    (tmp_path / "README.txt").write_text("See the paper for more\n")
    np.savetxt(tmp_path / "links.txt", [[1, 2], [2, 1]], "%d")
    result = mrlab.pagerank(tmp_path)
    assert (result.nodes, result.summary["left_out"]) == (2, ["README.txt"])
    (tmp_path / "citation.txt").write_text("3 1\n")
    assert mrlab.pagerank(tmp_path).nodes == 3
    assert edges(np.array([[1, 2], [2, 1], [1, 3]], np.float32)) == [("1", "2"), ("2", "1"), ("1", "3")]


def test_matrix_market_as_network_repository_writes_it(tmp_path):
    (tmp_path / "a.mtx").write_text("%MatrixMarket matrix coordinate pattern symmetric\n3 3 2\n2 1\n3 2\n")
    assert mrlab.pagerank(tmp_path / "a.mtx").edges == 4
    (tmp_path / "b.txt").write_text("% 3 3 3\n1 2\n2 3\n3 1\n")
    assert edges(tmp_path / "b.txt") == [("1", "2"), ("2", "3"), ("3", "1")]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.mtx", "3 3 2\n2 1\n3 2\n", "no %%MatrixMarket line"),
        ("a.sif", "a pp b\nb pd c d\ne\n", "SIF files are not read"),
        ("a.lgl", "".join(f"# n{n}\nn{n + 1} 3\n" for n in range(12)), "LGL files are not read"),
        ("a.dat", "1::1193::5::978300760\n1::661::3::978302109\n", ":: between them are not read"),
        ("a.txt", "Row(src=1, dst=2)\nRow(src=2, dst=1)\n", "are not read"),
        ("a.dat", "2B,410,AER,2965,KZN,2990,,0\n2B,410,ASF,2966,KZN,2990,Y,0\n", "--source-column"),
        ("a.dat", "100 7 8 MP MP\n120 8 9 MP PC\n140 9 7 PC MP\n", "--source-column"),
    ],
)
def test_public_layouts_that_would_be_other_graphs(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(MrlabError, match=message):
        mrlab.pagerank(tmp_path / name)


@pytest.mark.parametrize("labels", [{"category": ["sport", "business", "sport"]}, {"label": [0, 1, 0]}])
def test_a_column_named_document_may_be_the_text(tmp_path, labels):
    frame = pd.DataFrame({"document": SENTENCES, **labels})
    frame.to_csv(tmp_path / "a.csv", index=False)
    frame.assign(id=[1, 2, 3]).to_csv(tmp_path / "a.txt", sep="\t", index=False)
    assert counts(frame) == counts(tmp_path / "a.csv") == counts(tmp_path / "a.txt") == WORDS


def test_documents_as_arrays_and_counters_beside_odd_columns():
    words = np.array(" ".join(SENTENCES * 100).split())
    frame = pd.DataFrame({"id": [1], "text": [words], "z": [1j], "raw": [b"x"], "few": pd.arrays.SparseArray([0])})
    assert counts(frame) == counts({"a": Counter(words)}) == Counter(words)
    with pytest.raises(MrlabError, match="'raw' holds no plain text"):
        counts(frame, text_column="raw")


def json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


ASKED = {
    "nested.jsonl": (json_lines({"id": n, "tokens": ["a", "b"], "lang": "en"} for n in range(3)), "holds the text"),
    "late.csv": ("id,country,comment\n" + "1,uk,\n" * 250 + "2,uk,a late one\n", "holds the text"),
    "renamed.jsonl": (json_lines([{"text": "a"}] * 300 + [{"full_text": "b"}]), "line 301: it has no 'text'"),
    "array.json": (json.dumps([{"id": 1, "text": "a"}]), "not JSON Lines"),
    "stray.tsv": ('id\ttext\n1\t"Great film\n2\tplain\n3\tscreen is 15"\n', "line 2: .* --quotes no"),
    "spark.csv": ('id,text\n1,"say \\"hi\\", then go"\n', "a backslash does not escape"),
    "form.csv": ("Timestamp,What did you like most?\n" + "2020/01/02 10:00:00,the tea\n" * 4, "--header"),
    "numbered.csv": ("idx,sentence1\n" + "".join(f"{n},some more tea\n" for n in range(4)), "--header"),
    "questions.csv": ("Q1,Q2\n" + "yes,some more tea\n" * 4, "--header"),
    "one.csv": ("Customer Feedback\n" + "it was very good\n" * 12, "--header"),
}


@pytest.mark.parametrize("name", ASKED)
def test_tables_of_texts_with_two_readings(tmp_path, name):
    text, message = ASKED[name]
    (tmp_path / name).write_text(text)
    with pytest.raises(MrlabError, match=message):
        counts(tmp_path / name)


def test_made_up_names_before_empty_columns(tmp_path):
    (tmp_path / "a.csv").write_text("v1,v2,,,\n" + "".join(f"ham,{text},,,\n" for text in SENTENCES))
    assert counts(tmp_path / "a.csv", text_column="v2") == WORDS
