from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from cineeval import tables
from cineeval.errors import InputError
from cineeval.tables import read_table, write_csv

COLUMNS = {"item": ["条目"], "score": ["得分", "final score"]}
CLEAN = [("连衣裙转身", Decimal("3.5")), ("b", 4)]


def read(path):
    return [(row["item"], row.number("score")) for row in read_table(path, COLUMNS, required=COLUMNS).rows]


@pytest.fixture
def save(tmp_path):
    def save(text, encoding="utf-8"):
        path = tmp_path / "ratings.csv"
        path.write_bytes(text.encode(encoding))
        return path

    return save


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize(
    "text",
    [
        "item,score\n连衣裙转身,3.5\nb,4",
        "ITEM;Final_Score\r\n连衣裙转身;3,5\r\nb;4\r\n",
        "条目\t得分\n连衣裙转身\t３．５\nb\t４\n",
        "sep=;\nitem;score\n连衣裙转身;3,500\nb;4\n",
        'Scores, "round 2\n\nscore, item,,\n3.5, "连衣裙转身",,\n,,,\n\n4,b\n',
        "条目，得分\n连衣裙转身，3.5\nb，4\n",
    ],
)
def test_text_as_it_is_saved(save, text, encoding):
    assert read(save(text, encoding)) == CLEAN


def test_an_empty_cell_between_tabs_keeps_its_place(save):
    assert read(save("item\tnote\tscore\na\t\t4\n")) == [("a", 4)]


def test_a_workbook_with_a_cover_sheet_and_a_title(tmp_path):
    book = Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet()
    for row in (["Round 2"], [], ["Item", "得分"], ["连衣裙转身", 3.5], [], ["b", 4.0]):
        sheet.append(row)
    book.save(tmp_path / "ratings.xlsx")
    assert read(tmp_path / "ratings.xlsx") == CLEAN
    assert [row.line for row in read_table(tmp_path / "ratings.xlsx", COLUMNS).rows] == [4, 6]


def test_rows_know_their_lines_and_other_columns_their_names(save):
    table = read_table(save('title\nitem,Rater A\n"two\nlines",1\n\nb,2\n'), COLUMNS)
    assert table.columns == ["item", "Rater A"]
    assert [(row.line, row["Rater A"]) for row in table.rows] == [(3, "1"), (6, "2")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no header row"),
        ("a,3\n", "no header row"),
        ("item,rater\n", "line 1: has no 'score' column"),
        ("item,score,得分\n", "two columns mean 'score'"),
        ("item,score\na,3,5\n", "line 2: has more cells"),
        ('item,score\na,3\n"b,4\nc,5\n', "line 3: is not valid CSV"),
        ("item,score\na,NaN\n", "line 2: score: 'NaN' is not a number"),
        ('item,score\na,"1,234"\n', "ambiguous"),
    ],
)
def test_refusals_name_the_file_and_the_cause(save, text, cause):
    with pytest.raises(InputError, match=rf"ratings\.csv: .*{cause}"):
        read(save(text))


def test_limits(save, tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "MAX_ROWS", 2)
    monkeypatch.setattr(tables, "MAX_UNPACKED_BYTES", 100)
    with pytest.raises(InputError, match="limit of 2 lines"):
        read(save("item,score\na,1\nb,2\n"))
    Workbook().save(tmp_path / "big.xlsx")
    with pytest.raises(InputError, match="unpacks to more"):
        read(tmp_path / "big.xlsx")


def test_written_formulas_stay_text_and_numbers_stay_numbers(tmp_path):
    write_csv(tmp_path / "out.csv", ["item", "=x"], [["=1+1", -2], ["@a", None], ["-b", 0.5]])
    assert (tmp_path / "out.csv").read_bytes() == b"\xef\xbb\xbfitem,'=x\r\n'=1+1,-2\r\n'@a,\r\n'-b,0.5\r\n"


@given(st.lists(st.text("='+-@,;\"\n 字a").map(str.strip), max_size=5))
def test_what_is_written_reads_back(tmp_path_factory, items):
    path = tmp_path_factory.getbasetemp() / "round_trip.csv"
    write_csv(path, ["item", "score"], [[item, 1] for item in items])
    assert [item for item, _ in read(path)] == items
