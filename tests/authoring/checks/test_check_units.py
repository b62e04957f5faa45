"""Formulas that mix two units. The rules are synthetic."""

import pytest

INPUTS = 'input load: number 0..90 unit "kg"\ninput part(?x): number 0..900 unit "g"\ninput tare: number unit "g"\n'


@pytest.mark.parametrize(
    ("rules", "count"),
    [
        ("goal g = load + tare", 1),
        ('goal g: number unit "lb" = round(load, 1)', 1),
        ("goal g rule r: if sum(part(?x)) > load then g", 1),
        ("goal g = count(part(?x) > load)", 1),
        ('goal g: number unit "kg" rule r: if load > 0 then g = min(tare, 5)', 1),
        ("goal g = load + tare / 1000", 0),
        ('goal g: number unit "KG" = load', 0),
        ('goal g: number unit "mL" = load', 0),
    ],
)
def test_two_units_of_one_dimension_draw_a_warning(cli, tmp_path, rules, count):
    (path := tmp_path / "crate.rules").write_text(INPUTS + rules)
    _, out, err = cli("check", path)
    assert "error[" not in out + err
    assert (out + err).count("[mixed-units]") == count
