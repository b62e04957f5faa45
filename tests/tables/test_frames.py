"""`run_table` on what users hold, against `run` on each row."""

import random
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hedgerow
from hedgerow import InputError
from hedgerow.calculus.program import vector

TABLE = {
    "weight": [55.5, 80.1, None, 900.0],
    "breathing_rate": [18, None, 30, 20],
    "smoker": [True, False, None, True],
    "ward": ["medical", "day case", None, "medical"],
}
EXPECTED = {
    "total": [73.5, np.nan, np.nan, np.nan],
    "total_cf": [1, 1, 1, np.nan],
    "total_settled": [True, False, False, False],
    "review": [0.75, 0, 0, np.nan],
    "review_settled": [True, True, False, False],
    "team": ["blue", "green", None, None],
    "team_cf": [1, 0.5, 0, np.nan],
    "team_tie": [False] * 4,
    "team_settled": [True, True, False, False],
    "error": [None, None, None, "`weight`: 900 is outside its range, 1 to 400 kg"],
}
TEXT = {name: [None if cell is None else str(cell) for cell in cells] for name, cells in TABLE.items()}
KINDS = {
    "lists": lambda: TABLE,
    "lists of text": lambda: TEXT,
    "object arrays": lambda: {name: np.array(cells, object) for name, cells in TABLE.items()},
    "str arrays": lambda: {name: np.array([cell or "" for cell in cells]) for name, cells in TEXT.items()},
    "masked": lambda: {**TABLE, "breathing_rate": np.ma.masked_equal([18, -1, 30, 20], -1)},
    "dict of series": lambda: {**dict(pd.DataFrame(TABLE).items()), "ward": pl.Series(TABLE["ward"])},
    "pandas": lambda: pd.DataFrame(TABLE),
    "pandas, nullable": lambda: pd.DataFrame(TABLE).convert_dtypes(),
    "pandas, Arrow": lambda: pd.DataFrame(TABLE).convert_dtypes(dtype_backend="pyarrow"),
    "pandas, categories": lambda: pd.DataFrame(TABLE).astype("category"),
    "pandas, text": lambda: pd.DataFrame(TEXT),
    "polars": lambda: pl.DataFrame(TABLE),
    "polars, text": lambda: pl.DataFrame(TEXT),
    "polars, narrow": lambda: pl.DataFrame(TABLE).cast({"weight": pl.Float32, "ward": pl.Categorical}),
    "Arrow": lambda: pa.table(TABLE),
    "Arrow batch": lambda: pa.record_batch(TEXT),
    "Arrow, decimal": lambda: pa.table({**TABLE, "weight": [cell and Decimal(cell) for cell in TEXT["weight"]]}),
    "Arrow, chunked": lambda: pa.table(
        {
            name: pa.chunked_array([pa.array(c[i : i + 2]).dictionary_encode() for i in (0, 2)])
            for name, c in TEXT.items()
        }
    ),
}


def listed(column):
    return column.to_pylist() if hasattr(column, "to_pylist") else list(column)


@pytest.mark.parametrize("make", KINDS.values(), ids=KINDS)
def test_the_same_kind_comes_out(make, book):
    result = book.run_table(table := make())
    assert type(result) is type(table)
    np.testing.assert_equal({name: listed(result[name]) for name in EXPECTED}, EXPECTED)


@pytest.mark.parametrize("make", [dict, pd.DataFrame, pl.DataFrame, pa.table])
def test_no_rows(make, book):
    result = book.run_table(make({name: [] for name in TABLE}))
    assert [len(result[name]) for name in EXPECTED] == [0] * len(EXPECTED)


def test_pandas_keeps_its_index_and_its_cells(book):
    frame = pd.DataFrame(TABLE, index=["b", "a", "a", "c"])
    before = frame.copy()
    assert list(book.run_table(frame).index) == ["b", "a", "a", "c"]
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ([TABLE], "a table is a dict of columns"),
        (pl.LazyFrame(TABLE), "collect"),
        ({**TABLE, "weight": 60}, "`weight` must be a list"),
        ({**TABLE, "weight": np.ones((4, 2))}, "`weight` must be a list"),
        ({**TABLE, "weight": [60]}, "`weight` has 1"),
        (pd.DataFrame(TABLE).rename(columns={"weight": "wieght"}), "did you mean `wieght`"),
        (pd.DataFrame(TABLE).rename(columns={"ward": "weight"}), "both the input"),
    ],
)
def test_what_is_no_table_is_an_error(table, message, book):
    with pytest.raises(InputError, match=message):
        book.run_table(table)


@pytest.mark.parametrize("spell", [float, str])
@pytest.mark.parametrize("odd", [None, True, "55 kg", "1,234", "inf", b"60", 10**400, pd.NA, [60], "\ud800"], ids=ascii)
def test_one_odd_cell_in_a_long_column_reads_as_it_does_alone(odd, spell, book):
    def last(weights):
        others = {name: cells[:1] * len(weights) for name, cells in TABLE.items()}
        return {name: cells[-1] for name, cells in book.run_table({**others, "weight": weights}).items()}

    np.testing.assert_equal(last([*map(spell, np.linspace(1, 400, 1200)), odd]), last([odd]))


def test_a_narrow_float_is_the_decimal_that_was_meant():
    book = hedgerow.loads("input height: number goal tall rule 1: if height > 1.7 then tall")
    assert list(book.run_table({"height": np.float32([1.7, 1.71])})["tall"]) == [0, 1]


def test_columns_may_bring_constants():
    book = hedgerow.loads(
        "input gram(?o): one of neg, pos  goal enteric(?o)  rule 1: if gram(?o) is neg then enteric(?o) cf 0.8"
    )
    result = book.run_table(pl.DataFrame({"gram(o1)": ["neg", "pos"], "gram(o2)": ["neg 50%", None]}))
    assert (list(result["enteric(o1)"]), list(result["enteric(o2)"])) == ([0.8, 0], [0.4, 0])


DECLARED = """
input x: number 0..10 optional  term low = z(2, 8)  term mid = gaussian(5, 2)  term high = ramp(4, 9)
input y: number 0..10 default 3
input p: yes/no optional  input q: yes/no default no
input c: one of a, b, d optional
goal g  goal k: one of u, v, w  goal n: number combine sum
"""
ATOMS = "x > 4|x <= y|2 < y < 7|x is low|x is very mid|x is high|p|q|c is a|c in (b, d)|c is unknown|x is unknown"
ANSWERS = {
    "x": [0.0, 4.0, 4.5, 9.0],
    "y": [1.0, 4.5, 8.0],
    "p": ["yes", "no"],
    "q": [True, False],
    "c": ["a", "b", "d"],
}


def random_rules(rng):
    def condition(depth):
        if not depth or rng.random() < 0.3:
            return rng.choice(ATOMS.split("|"))
        form = rng.choice(["({} and {})", "({} or {})", "({} xor {})", "not ({})", "at least 2 of ({}, {}, q)"])
        return form.format(condition(depth - 1), condition(depth - 1))

    def rules(conclusions):
        cfs = rng.choice([[1], [1, 0.6, 0.3]])
        return [
            f"rule r{rng.getrandbits(40)}: if {condition(2)} then {rng.choice(conclusions)}".format(rng.choice(cfs))
            for _ in range(rng.randint(1, 4))
        ]

    choices = rules(["k is u cf {}", "k is v cf {}", "k is w cf {}"])
    if opening := rng.choice(["", "first match", "first match skipping unknown"]):
        choices = [opening, *choices, "otherwise k is w", "end"]
    others = rules(["g cf {}", "g cf {}", "not g cf {}", "never g"]) + rules(["n = y", "n = 2", "n = x / (y - 1)"])
    setting = rng.choice(["", "set threshold = 0.2", "set and = product set or = probsum"])
    return "\n".join([DECLARED, setting, *choices, *others])


@settings(max_examples=100)
@given(st.integers(0, 2**32))
def test_a_table_agrees_with_its_cases(seed):
    """Whether the inputs are plain, graded, unknown or left out, for each takes its own way through the columns."""
    rng = random.Random(seed)
    book = hedgerow.loads(random_rules(rng))
    extra = rng.choice([{}, {name: [None] for name in ANSWERS}, {"p": ["30%"], "c": ["a 60%, b 20%", None]}])
    names = [name for name in ANSWERS if rng.random() < 0.9] or ["x"]
    cases = [{name: rng.choice(ANSWERS[name] + extra.get(name, [])) for name in names} for _ in range(20)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(vector, "_MOST_ROWS", 64)
        table = book.run_table({name: np.array([case[name] for case in cases] * 5) for name in names}, ranges=True)
    for row, case in enumerate(cases, 60):
        result = book.run(case)
        number = result.value("n")
        numbers = [
            result.certainty("g"),
            *result.range("g"),
            *result.range("k is v"),
            np.nan if number is None else number,
        ]
        got = [table[name][row] for name in ("g", "g_low", "g_high", "k_v_low", "k_v_high", "n")]
        np.testing.assert_allclose(got, numbers, atol=1e-12)
        assert table["k"][row] == result.value("k")
        assert table["n_cf"][row] == pytest.approx(result.certainty("n"))
        best = [value for value in "uvw" if result.certainty(f"k is {value}") == pytest.approx(table["k_cf"][row])]
        assert table["k_tie"][row] == (result.value("k") is not None and len(best) > 1)
        assert [table[f"{goal}_settled"][row] for goal in "gkn"] == [result.settled(goal) for goal in "gkn"]


@pytest.mark.parametrize("kind", ["timedelta64[ns]", "datetime64[ns]"])
@pytest.mark.parametrize("frame", [dict, pd.DataFrame])
def test_a_time_is_not_read_as_its_nanoseconds(kind, frame):
    result = hedgerow.loads("input stay: number goal long").run_table(frame({"stay": np.array([5, "NaT"], kind)}))
    assert "is not a number" in result["error"][0] and result["error"][1] is None


def test_the_widest_polars_integers():
    table = pl.DataFrame({"x": pl.Series([95, None], dtype=pl.Int128)})
    np.testing.assert_equal(hedgerow.loads("input x: number goal y: number fact y = x").run_table(table)["y"][0], 95)
