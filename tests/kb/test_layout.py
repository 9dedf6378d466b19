"""Finding the records among whatever else a file holds, and telling what was left out."""

import warnings

import pytest

from likewise import KnowledgeBase, LikewiseError, ReadWarning

HEADER = "item,town,qty,cost\n"
RECORDS = [
    "A-1,Ames,4,410\n",
    "A-2,Boone,7,655\n",
    "A-3,Ames,2,230\n",
    "B-1,Boone,9,980\n",
    "B-2,Ames,5,515\n",
    "B-3,Boone,6,590\n",
]
BODY, FIRST, SECOND = "".join(RECORDS), "".join(RECORDS[:3]), "".join(RECORDS[3:])
TABLE, COSTS = HEADER + BODY, [410, 655, 230, 980, 515, 590]


@pytest.fixture
def read(saved):
    """Return a text's cells by column, and the notes on how it was read."""

    def cells(text, **options):
        kb = KnowledgeBase().load(saved(text), **options)
        table = kb.library.table
        found = {column.attribute.name: [column.cell(row) for row in range(table.size)] for column in table}
        return found, " ".join(kb.imported.reading)

    return cells


AROUND = {
    "title": ("Bids, by town,,\nPrinted:,2024-01-05,,\n\n" + TABLE, 'Rows 1 to 2 ("Bids") stand above'),
    "labelled numbers": ("Year,,2024,\nRate,,5,\n" + TABLE, "Rows 1 to 2"),
    "long comment": ("# made by a, b, c, d, e\n" * 300 + TABLE, "Rows 1 to 300"),
    "parameters": ("name,value\nrate,5\nyear,2024\n\n" + TABLE, "Rows 1 to 3"),
    "second header": (HEADER + "Pay item,Place,Quantity,Cost in all\n" + BODY, "Row 2 is a second header"),
    "rule": (HEADER + "----,----,---,----\n" + BODY + "(6 rows)\n", "Rows 2 and 9"),
    "notice under the header": (HEADER + '"By local rules, some bids are not shown"\n' + BODY, "Row 2"),
    "pages": ("Bids\n" + HEADER + FIRST + "Page 1 of 2\nBids\n" + HEADER + SECOND, "Rows 7 to 8 repeat the header"),
    "sections": (HEADER + "Earthworks,,,\n" + FIRST + "Paving,,,\n" + SECOND, 'Rows 2 and 6 ("Earthworks")'),
    "subtotals": (
        HEADER + FIRST + "Subtotal,,13,1295\n" + SECOND + "Subtotal,,20,2085\nGrand total,,33,3380\n",
        "Rows 5 and 9 to 10 sum up",
    ),
    "named subtotals": (HEADER + FIRST + "A total,all,13,1295\n" + SECOND + "B total,all,20,2085\n", "Rows 5 and 9"),
    "subtotals in any language": (HEADER + FIRST + "Yhteensä,,13,1295\n" + SECOND + ",,20,2085\n", "Rows 5 and 9"),
    "sections of one record": (
        HEADER + f"Kerbs,,,\n{RECORDS[0]}Total for Kerbs,,4,410\nDrains,,,\n{RECORDS[1]},,7,655\nRoads,,,\n"
        f"{''.join(RECORDS[2:])}Total for Roads,,22,2315\nTOTAL,,33,3380\n",
        "Rows 4, 7 and 13 to 14 sum up",
    ),
    "sum and average": (TABLE + ",,33,563.33\n", "Row 8 sums up"),
    "averages": (TABLE + ",,5.5,563.33\n", "Row 8 sums up"),
    "sum and weighted average": (TABLE + ",,33,655\n", "Row 8 sums up"),
    "average and sum in any language": (TABLE + "Kokku,kõik,5.5,3380\n", "Row 8 sums up"),
    "total or average": (TABLE + "Total/Avg.,all,33,600\n", "Row 8 sums up"),
    "count": (TABLE + "Record count,,6,\n", "Row 8 sums up"),
    "header with a section's name": (HEADER + FIRST + "Paving,town,qty,cost\n" + SECOND, "Row 5 repeats the header"),
    "whole total in any language": (TABLE + "Kokku,kõik,33,3380\n", "Row 8 sums up"),
    "total on top": (HEADER + "All,Iowa,33,3380\n" + BODY, "Row 2 sums up"),
    "statistics": (TABLE + ",,AVG,563.3\n,,STD,251.5\n,,Spannweite,750\n", "Rows 8 to 10 sum up"),
    "whole statistics": (TABLE + "Mean,x,5.5,563.33\nMin,y,2,230\nMax,z,9,980\n", "Rows 8 to 10 sum up"),
    "markups": (TABLE + "Total,,,3380\nContingency,,,338\nTo pay,,,3718\n", "Rows 8 to 10 sum up"),
    "legend": (TABLE + "\nFlags,,,\np,provisional,,\ne,estimated,,\n:,not available,,\n", "Rows 9 to 12"),
    "footnotes": (TABLE + "* one, two, three, four, five\nSource: the county\nPrinted:,,2024,\n", "Rows 8 to 10"),
    "small table below": (TABLE + "\ntown,cost\nAmes,1155\nBoone,2225\n", "Rows 9 to 11 lie outside the largest"),
}


@pytest.mark.parametrize("name", AROUND)
def test_what_is_no_record_is_left_out_and_reported(read, name):
    text, note = AROUND[name]
    cells, notes = read(text)
    assert cells == read(TABLE)[0]
    assert note in notes


@pytest.mark.parametrize(
    "row",
    [
        "C-1,,,",
        "C-1,Ames,,",
        "C-1,Clive,,",
        "Subject,,3,",
        "Subject,,6,",
        "Count Basie,,3,",
        "Total Paving,Ames,3,300",
        "Total,Ames,3,300",
        "Max,,3,300",
        "C-1,Ames,some,ask",
        "C-1,,,ask",
        "#12,Ames,3,",
        "C-1,NA,NA,NA",
        "C-1,Boone,33,12",
    ],
)
@pytest.mark.parametrize("at", [0, 3, 6])
def test_an_odd_record_is_kept(read, row, at):
    cells, notes = read("".join([HEADER, *RECORDS[:at], row + "\n", *RECORDS[at:]]))
    assert (len(cells["cost"]), "left out" in notes) == (7, False)


def test_a_grade_called_average_and_a_series_that_doubles_are_records(read):
    grades = "grade,town,cost\nAverage,Ames,2\nGood,Ames,4\nAverage,Boone,3\nGood,Boone,5\nAverage,,3.5\n"
    assert read(grades)[0]["cost"] == [2, 4, 3, 5, 3.5]
    assert len(read("day,cells\n" + "".join(f"d{day},{2**day}\n" for day in range(20)))[0]["cells"]) == 20


@pytest.mark.parametrize(
    ("header", "names"),
    [
        (",Engineer,,Low bid,\nitem,rate,sum,rate,sum", "item|Engineer rate|Engineer sum|Low bid rate|Low bid sum"),
        ("item,Engineer,,Low bid,\n,rate,sum,rate,sum", "item|Engineer rate|Engineer sum|Low bid rate|Low bid sum"),
        (",A,A,B,B\n,rate,sum,rate,sum\nitem,,,,", "item|A rate|A sum|B rate|B sum"),
        ("item,qty,price,,\n,,low,mid,high", "item|qty|price low|price mid|price high"),
        ("item,sold,,let,\n,2019,2020,2019,2020", "item|sold 2019|sold 2020|let 2019|let 2020"),
        ("item,2018,2019,2020,2021", "item|2018|2019|2020|2021"),
        ("item,2021-01,2021-02,2021-03,2021-04", "item|2021-01|2021-02|2021-03|2021-04"),
        ("item,31.12.2020,31.12.2021,31.12.2022,2023", "item|31.12.2020|31.12.2021|31.12.2022|2023"),
        ("item,10%,50%,75%,90%", "item|10%|50%|75%|90%"),
        ("0,1,2,3,4", "0|1|2|3|4"),
        ("Bids\n,a,b,c,d", "unnamed 1|a|b|c|d"),
        ("# made today\n# item,a,b,c,d", "item|a|b|c|d"),
    ],
)
def test_the_names_come_from_all_the_rows_that_tell_columns_apart(read, header, names):
    cells, _ = read(f"{header}\nkerb,20,200,22,220\ndrain,21,231,23,253\nfence,25,264,24,288\n")
    assert set(cells) == set(names.split("|"))
    assert cells[names.split("|")[2]] == [200, 231, 264]


@pytest.mark.parametrize("above", ["", "Bids of May\n\n"])
def test_a_file_may_have_no_header(read, above):
    cells, notes = read(above + BODY)
    assert cells["column 4"] == COSTS
    assert f"If it is the header, give --rows {2 + above.count(chr(10))}-." in notes
    assert read("1,2\n3,4\n")[0] == {"column 1": [1, 3], "column 2": [2, 4]}


@pytest.mark.parametrize("other", ["item,town,cost,qty", "item,town,qty (t),cost (€)", "town,item,qty,cost"])
def test_another_header_among_the_records_is_refused_with_a_remedy_that_works(read, other):
    text = f"{HEADER}{FIRST}{other}\n{SECOND}"
    with pytest.raises(LikewiseError, match=r"row 5 is another header.* --rows 2-4 or --rows 6-8"):
        read(text)
    assert read(text, rows="2-4")[0]["cost"] == COSTS[:3]
    assert read(text, rows="6-8")[0][other.split(",")[3]] == COSTS[3:]


def test_small_numbers_add_up_by_chance(read):
    rows = ["1,2,0,1", "0,1,1,3", "1,1,0,2", "0,2,1,2", "2,1.5,1,2", "1,1,1,1", "1,1,1,", "0,1,0,1"]
    assert len(read("a,b,c,d\n" + "\n".join([*rows, ""]))[0]["a"]) == 8


def test_cells_may_start_as_comments_do(read):
    colours = ["#F0E", "#12AB9F", "#C4C4C4", "#000000", "#5a12", "#77B"]
    cells, notes = read("ink,paper\n" + "".join(f"{each},{each}80\n" for each in colours))
    assert (cells["ink"], notes) == (colours, "")


@pytest.mark.parametrize(("opening", "closing"), [('"655', '"980'), ('"655', '980"')])
def test_stray_quotes_that_join_rows_are_refused(read, opening, closing):
    with pytest.raises(LikewiseError, match="row 3 opens a quote that closes only in row 5"):
        read(TABLE.replace("655", opening).replace("980", closing))


def test_a_quoted_cell_may_have_lines_with_separators(read):
    assert read('cost,address\n5,"1 Elm St\nAmes, IA"\n7,"2 Oak St\nBoone, 50036"\n')[0]["cost"] == [5, 7]


@pytest.mark.parametrize(("separator", "quote"), [("\t", ""), (" ", '"'), (",", '"')])
def test_a_header_that_is_one_name_short_stands_beside_row_names(read, separator, quote):
    text = "'qty' 'cost'\n'kerb' 4 410\n'drain' 7 655\n".replace(" ", separator).replace("'", quote)
    cells, notes = read(text)
    assert cells == {"rownames": ["kerb", "drain"], "qty": [4, 7], "cost": [410, 655]}
    assert "one name short" in notes


def test_a_cell_too_many_in_each_row_may_be_decimals(read):
    with pytest.raises(LikewiseError, match=r"Put quotes around .* row names"):
        read("item,cost\nkerb,4,5\ndrain,7,25\n")


def test_the_user_can_say_which_rows_are_the_cases(read):
    assert read("dose,10,20,50\nlow,1,2,4\nhigh,3,5,9\n", rows="2-")[0]["50"] == [4, 9]
    assert read(TABLE + "Total,,33,3380\n", rows="2-")[0]["cost"] == [*COSTS, 3380]
    cells, notes = read(TABLE, rows="4-6")
    assert (cells["cost"], notes) == (COSTS[2:5], "Rows 2 to 3 and 7 are not among the chosen rows, and were left out.")
    for rows, message in [("6-2", "names no rows"), ("x", "names no rows"), ("50-", "last row is 7")]:
        with pytest.raises(LikewiseError, match=message):
            read(TABLE, rows=rows)


def test_two_tables_of_like_size_are_refused_with_the_rows_of_each(read):
    both = TABLE + "\nLettings\nflat,rooms,floor,rent\n" + "".join(f"F{n},{n},2,{n}50\n" for n in range(1, 7))
    with pytest.raises(LikewiseError, match="--rows 2-7 or --rows 11-16"):
        read(both)
    assert read(both, rows="2-7")[0]["cost"] == COSTS
    assert read(both, rows="11-16")[0]["rent"] == [150, 250, 350, 450, 550, 650]


def test_a_later_export_keeps_an_open_range_of_rows_and_only_its_own_notes(saved):
    kb = KnowledgeBase().load(saved("dose,10,20,50\nlow,1,2,4\nhigh,3,5,9\n"), rows="2-")
    kb.load(saved("dose,10,20,50\nlow,1,2,4\nhigh,3,5,9\nmid,2,3,6\n"))
    assert (kb.imported.added, len(kb.libraries)) == (1, 1)
    kb = KnowledgeBase().load(saved(HEADER + FIRST + "Total,,13,1295\n"), rows="2-4")
    kb.load(saved(TABLE + "Total,,33,3380\n"))
    assert (kb.describe()["cases"], kb.describe()["notes"]) == (6, ["Row 8 sums up other rows, and was left out."])


NOTES = ["Row 10 sums up other rows, and was left out.", "qty: 1 value is not a number"]
WITH_NOTES = TABLE + "C-1,Ames,some,300\nC-2,Boone,3,\nTotal,,36,3680\n"


@pytest.mark.parametrize(
    "command",
    [
        "describe",
        "estimate --quantity cost --case 8",
        "estimate --quantity cost --case 8 --json",
        "evaluate --quantity cost --folds 2",
        "fill",
        "carve",
        "import --into kb",
        "import --into kb --dry-run",
        "export out.ttl",
        "query ASK{}",
    ],
)
def test_every_command_tells_once_what_reading_left_out(likewise, saved, monkeypatch, tmp_path, command):
    name, *arguments = command.split()
    monkeypatch.chdir(tmp_path)
    run = likewise(name, saved(WITH_NOTES), *arguments)
    assert run.status == 0, run.err
    assert [" ".join((run.out + run.err).split()).count(note) for note in NOTES] == [1, 1]


def test_python_is_warned_of_what_reading_left_out(saved):
    with pytest.warns(ReadWarning, match="(?s)" + ".*".join(NOTES)) as caught:
        kb = KnowledgeBase().load(saved(WITH_NOTES))
    assert (caught[0].filename, len(kb.imported.to_dict()["reading"])) == (__file__, 2)
    with warnings.catch_warnings(action="error"):
        KnowledgeBase().load(saved(TABLE))


def test_what_a_table_of_new_cases_leaves_out_is_told(saved):
    kb = KnowledgeBase().load(saved(TABLE))
    (estimate,) = kb.estimate_each("cost", saved("To price\n\ntown,qty\nAmes,3\n", "new.csv"))
    assert 'The new cases: Row 1 ("To price") stands above the table, and was left out.' in estimate.warnings


def test_the_unlabelled_sum_of_thousands_is_found(read):
    rows = "".join(f"A-{n},Ames,{n % 7},{n % 90}\n" for n in range(6300))
    assert read(f"{HEADER}{rows},,18900,280350\n")[1] == "Row 6302 sums up other rows, and was left out."


def test_a_summary_is_found_after_many_records_that_look_like_one(read):
    rows = (f"A-{n},{'Average' if n % 2 else 'Good'},,{n % 7}\n" for n in range(1000))
    cells, notes = read(HEADER + "".join(rows) + "Total,,,2997\n")
    assert (len(cells["cost"]), notes) == (1000, "Row 1002 sums up other rows, and was left out.")


@pytest.mark.parametrize(
    ("file", "sheet", "cases"),
    [
        ("bidtabs.xls", None, 989),
        ("bronx.xlsx", None, 1756),
        ("dvf.txt", None, 172),
        ("eurostat.xlsx", "Sheet 1", 32),
        ("kitchenham.arff", None, 145),
        ("redfin.csv", None, 350),
        ("transit_cost.csv", None, 537),
    ],
)
def test_real_exports_have_just_their_records(shared, file, sheet, cases):
    assert KnowledgeBase().load(shared / "data/exports" / file, sheet=sheet).describe()["cases"] == cases
