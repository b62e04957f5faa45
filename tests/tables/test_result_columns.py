"""A choice's tie and a number's certainty are columns of their own."""

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import hedgerow

RULES = """
input age: number  input frail: yes/no  goal clinic: one of child, adult  goal dose: number
rule 1: if age <= 18 then clinic is child  rule 2: if age >= 16 then clinic is adult  rule 3: if frail then dose = 2
"""
TABLE = {"age": [17, 40, None], "frail": [0.25, 1.0, 0.0]}


@pytest.mark.parametrize("frame", [dict, pd.DataFrame, pl.DataFrame, pa.table])
def test_a_tie_and_a_weak_number_show(frame):
    scored = hedgerow.loads(RULES).run_table(frame(TABLE))
    scored = scored.to_pydict() if isinstance(scored, pa.Table) else scored
    assert list(scored["clinic_tie"]) == [True, False, False] and list(scored["dose_cf"]) == [0.25, 1, 0]


def test_a_declared_goal_keeps_its_name():
    more = "goal dose_cf: number  goal Clinic_Tie  fact dose_cf = 7  fact Clinic_Tie cf 0.5"
    scored = hedgerow.loads(RULES + more).run_table(TABLE)
    names = "dose_cf", "Clinic_Tie", "dose_cf_result", "clinic_tie_result"
    assert [scored[name][0] for name in names] == [7, 0.5, 0.25, True]
