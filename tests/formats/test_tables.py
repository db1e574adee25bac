import csv
import gc
import io
import random
from decimal import Decimal

import pytest

from crowdcode.core.errors import InvalidInput
from crowdcode.formats.tables import Table, write_csv
from crowdcode.formats.text import MAX_RECORD, TextFile
from tests.formats.files import stream

ROWS = [["007", "a, b; c", "NA"], ["7", 'say "hi"\nthen go', ""]]
CLEAN = 'id,text,gold\n007,"a, b; c",NA\n7,"say ""hi""\nthen go",\n'


def table(text, known=("id", "text", "gold")):
    return Table(TextFile(stream(text), "t.csv"), known.__contains__)


def written(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


SAVED_AS = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "semicolons": written([["id", "text", "gold"], *ROWS], delimiter=";"),
    "tabs": written([["id", "text", "gold"], *ROWS], delimiter="\t"),
    "old Mac line ends": written([["id", "text", "gold"], *ROWS], lineterminator="\r"),
    "title": 'Birds, "spring" batch\n\n' + CLEAN,
    "padded title": "Birds,,\n,,\n" + CLEAN,
    "export details": "Exported by,someone\nDate,2026-01-01\n\n" + CLEAN,
    "separator hint": "sep=;\n" + written([["id", "text", "gold"], *ROWS], delimiter=";"),
    "empty rows": CLEAN.replace("NA\n", "NA\n\n,,\n  \n") + ",,\n",
    "short row": CLEAN.replace('go",', 'go"'),
    "trailing separator": written([[*row, ""] for row in (["id", "text", "gold"], *ROWS)]),
    "spaces": CLEAN.replace("id,text,gold", " ID , Text ,GOLD").replace("007,", " 007 , "),
}


@pytest.mark.parametrize("known", [("id", "text", "gold"), ()], ids=["known names", "unknown names"])
@pytest.mark.parametrize("saved", SAVED_AS)
def test_a_table_reads_the_same_however_it_was_saved(saved, known):
    if saved == "export details" and not known:
        known = ("id",)  # With two rows of data, only a name can tell details from a header.
    read = table(SAVED_AS[saved], known)

    assert read.keys == ["id", "text", "gold"]
    assert list(read) == ROWS


def test_a_known_word_among_the_data_is_not_the_header():
    assert list(table("medal,count\ngold,3\nsilver,2\n")) == [["gold", "3"], ["silver", "2"]]


def test_one_column_keeps_its_commas():
    assert list(table('text\nwell, yes\n"no; never"\n')) == [["well, yes"], ["no; never"]]


def test_long_cells_and_rows_across_chunks():
    rows = [[str(number), "é\r\n" * (100_000 if number == 5 else number % 50) + "."] for number in range(5_000)]

    assert list(table(written([["id", "text"], *rows]))) == rows


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b"", "t.csv: the file is empty"),
        ("id,text\n1,café".encode("cp1252"), "not UTF-8"),
        ("id,text\n1,a".encode("utf-16"), "not UTF-8"),
        ('Title\nid,text\n1,"a\nb"\n2,c,d\n', "line 5: 3 cells under a header of 2"),
        ('id,text\n1,a\n2,"b\n3,c\n', "line 3: a quote is not closed"),
    ],
)
def test_faults_are_named(text, message):
    with pytest.raises(InvalidInput, match=message):
        list(table(text))


def test_an_endless_line_is_refused():
    with pytest.raises(InvalidInput, match="over the limit"):
        table(b"x" * (2 * MAX_RECORD))


def test_the_stream_stays_open():
    source = stream(CLEAN)
    list(Table(TextFile(source, "t.csv"), bool))
    gc.collect()

    assert not source.closed


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", " =1", "＝1", "'=1", "-"])
def test_formulas_are_written_as_text(text):
    _, (cell,) = csv.reader(io.StringIO("".join(write_csv(["id"], [[text]]))))

    assert cell == "'" + text


@pytest.mark.parametrize("value", ["-1", "+2.5", "-1e-3", -1, "'tis", "a=b"])
def test_numbers_and_plain_text_are_left_alone(value):
    assert "".join(write_csv(["id"], [[value]])) == f"id\r\n{value}\r\n"


def test_the_writer_agrees_with_the_standard_one():
    rng = random.Random(0)
    cells = [None, "", "a", 'say "hi"', "a,b", "a\nb", "a\rb", "é", 1, 1.0, True, 1e-7, Decimal("1.00"), Decimal("1.0")]
    rows = [rng.choices(cells, k=rng.randint(1, 4)) for _ in range(3_000)]

    assert "".join(write_csv(["id"], rows)) == written([["id"], *rows])


def test_whatever_is_written_reads_back():
    rng = random.Random(0)
    rows = [["".join(rng.choices("='+-@\"1,;\n\t a", k=5)).strip() or "x" for _ in range(3)] for _ in range(3_000)]

    assert list(table("".join(write_csv(["id", "text", "gold"], rows)))) == rows
