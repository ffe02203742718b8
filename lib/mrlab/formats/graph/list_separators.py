"""Works out what separates the links within a field, as the comma does in `ann<TAB>bo,cy`."""

from mrlab.errors import excerpt
from mrlab.formats import cells
from mrlab.formats.graph import columns
from mrlab.formats.graph.sample import NUMBER, Sample, all_match
from mrlab.formats.graph.separators import NAMES


def list_separators(sample: Sample, lines: list[str], main: str, header: list[str]) -> str:
    """Those beside the `main` one, which follows the first field."""
    rows = {line: sample.split(line, main) for line in lines}
    rests = [row[1] for row in rows.values() if len(row) > 1]
    found = _brackets(rests, [row[0] for row in rows.values() if row])
    if sample.options.separator:
        return found + "".join(cells.SEPARATORS[name] for name in sample.options.separator[1:])
    if found:
        return found + "," + " " * all("," not in rest and len(found) == 2 for rest in rests)
    if main != " " and any(len(row) > 2 for row in rows.values()):
        return ""
    for mark in ",;| \t".replace(main, main if main == "," else ""):  # quotes may keep a list in one cell
        split = {line: sample.split(line, main + found) for line in lines} if found else rows
        fields = _Fields(split, main + found, mark)
        if (separates := fields.are_lists(header)) is None:
            line, field = next(iter(fields.mixed.items()))
            option = f"--separator {NAMES[main]}"
            remedy = f"give {option} for a name, or {option} --separator {NAMES[mark]} for a list"
            raise sample.ambiguous(line, f"{excerpt(field)} may be one name or a list; {remedy}")
        found += mark * separates
    return found


def _brackets(fields: list[str], sources: list[str]) -> str:
    """The brackets and quotes of lists, sets or tuples, as Python and JSON write them."""
    # Round and curly ones may be part of a name, as in a grid's `(0, 1)`.
    is_one_per_node = len(set(sources)) == len(sources) and not any(source[:1] in "({" for source in sources)
    for pair in ("[]", "{}", "()") if is_one_per_node and any("," in field for field in fields) else ("[]",):
        if fields and all(field.startswith(pair[0]) and field.endswith((pair[1], ",")) for field in fields):
            quotes = (quote for quote in "'\"" if all(field.startswith((pair[0] + quote, pair)) for field in fields))
            return pair + next(quotes, "")
    return ""


class _Fields:
    """The fields that still hold a `mark`, once lines have been split at the `others`."""

    def __init__(self, rows: dict[str, list[str]], others: str, mark: str) -> None:
        self.others, self.mark = others, mark
        self.mixed = {
            line: field for line, row in rows.items() for field in row[1 : None if others[1:] else 2] if mark in field
        }
        self.parts = [[part.strip('" ') for part in field.split(mark) if part.strip()] for field in self.mixed.values()]
        self.sources = {row[0] for row in rows.values() if row}
        words = {name for names in self.parts for name in names}
        self.are_mostly_nodes = len(words & self.sources) * 2 > len(words)  # unlike `New York` beside `York`
        self.have_nodes = sum(not self.sources.isdisjoint(names) for names in self.parts) * 2 >= len(self.parts)
        # Lists have a line per node, and a name would have a space after its comma.
        self.is_one_per_node = len(self.sources) == len(rows)
        self.are_tight = mark != " " and self.is_one_per_node and not any(f"{mark} " in f for f in self.mixed.values())
        self.are_nodes = self.are_mostly_nodes or (self.are_tight and self.have_nodes)

    def are_lists(self, header: list[str]) -> bool | None:
        """None where they may as well be names."""
        main, mark = self.others[0], self.mark
        if main == " " and mark == "\t":
            return True
        if not self.mixed or any(mark in source for source in self.sources):
            return False
        if all_match(NUMBER, (word for names in self.parts for name in names for word in name.split())):
            return True
        if mark == " " and self.others[1:]:  # the lists have a separator already
            return self.are_mostly_nodes
        if columns.say_lists(header):
            may_be_full_names = mark == " " and all(len(names) == 2 and names[1].istitle() for names in self.parts)
            return self.have_nodes or (self.is_one_per_node and not may_be_full_names) or None
        if header and main != ":":  # no table has colons between its columns
            return self._are_lists_in_table(columns.end_in_several(header))
        return self.are_nodes or (self.have_nodes and self.is_one_per_node) or self.are_tight or main in " :" or None

    def _are_lists_in_table(self, may_be_several: bool) -> bool | None:
        """Below a header such as `source,target`, they are names unless the rows cast doubt on it."""
        has_signs = len(self.parts) > 1 and (self.have_nodes or self.are_tight or may_be_several)
        if not (self.is_one_per_node and (self.are_nodes or has_signs)):
            return False
        return (self.are_nodes and may_be_several) or None
