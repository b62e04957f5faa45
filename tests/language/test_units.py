"""Answers in other units. All rules are synthetic."""

import subprocess
import sys

import pytest

import hedgerow


def read(answer, unit, more=""):
    return hedgerow.loads(f'input x: number unit "{unit}" {more} goal y = x').run({"x": answer}).value("y")


@pytest.mark.parametrize(
    ("answer", "unit", "expected"),
    [
        ("121 lb", "kg", 54.88467677),
        ("3500g", "kg", 3.5),
        ("70 KG", "kg", 70),
        ("11 st 4 lb", "kg", 71.66759446),
        ("7 lb 8 oz", "g", 3401.942775),
        ("170 cm", "m", 1.7),
        ("5'10\"", "cm", 177.8),
        ("5 ft 10 in", "m", 1.778),
        ("100.4 °F", "°C", 38),
        ("100.4F", "°C", 38),
        ("-40 degrees Celsius", "°F", -40),
        ("80 µmol/L", "umol/L", 80),
        ("80 μmol/l", "µmol/L", 80),
        ("0,08 mmol/L", "umol/L", 80),
        ("5 mM", "umol/L", 5000),
        ("250 mcg", "mg", 0.25),
        ("12 g/dL", "g/L", 120),
        ("1 mg/100 mL", "mg/L", 10),
        ("1200 mL/24h", "mL/h", 50),
        ("2 mg per kg", "ug/kg", 2000),
        ("16 kPa", "mmHg", 120.0098522),
        ("18 months", "years", 1.5),
        ("2 weeks", "days", 14),
        ("2 uIU/mL", "mIU/L", 2),
        ("1.8 m²", "cm2", 18000),
        ("30 mph", "km/h", 48.28032),
        ("4.5 10^9/L", "10^9/L", 4.5),
        ("£1,200.50", "£", 1200.5),
        ("£1,200", "£", 1200),
        ("-$5", "$", -5),
        ("1.200,50 €", "€", 1200.5),
    ],
)
def test_units_of_one_dimension_convert(answer, unit, expected):
    assert read(answer, unit) == pytest.approx(expected, rel=1e-7)


@pytest.mark.parametrize(
    ("answer", "unit"),
    [
        ("70 cm", "kg"),
        ("5 gr", "mg"),
        ("5 u", "mg"),
        ("5 Mg", "mg"),
        ("5 Mg", "g"),
        ("5 M", "cm"),
        ("5 mM", "cm"),
        ("5 G/L", "g/dL"),
        ("5 MIU", "IU"),
        ("2 pints", "mL"),
        ("5 mL/L", "mg/kg"),
        ("90 mg/dL", "mmol/L"),
        ("4 mEq/L", "mmol/L"),
        ("5 ft 10 kg", "cm"),
        ("$5", "£"),
        ("€1.200", "€"),
        ("1,234 g", "kg"),
        ("5 kg kg", "kg"),
        ("5 mg/0 mL", "mg/L"),
        ("70 80 kg", "kg"),
    ],
)
def test_what_is_not_surely_meant_is_refused(answer, unit):
    with pytest.raises(hedgerow.InputError, match="`x`"):
        read(answer, unit)


def test_a_declared_unit_converts_before_the_range_is_checked():
    book = hedgerow.loads('input c: number 20..2000 unit "umol/L" also "mg/dL" * 88.4 goal y = c')
    assert book.run({"c": "1.9 mg/dL"}).value("y") == pytest.approx(167.96)
    assert book.run({"c": "19 mg/L"}).value("y") == pytest.approx(167.96)
    with pytest.raises(hedgerow.InputError, match=r"outside its range.*write 1\.9 mg/dL"):
        book.run({"c": 1.9})
    with pytest.raises(hedgerow.InputError, match='"120 mg/dL" is 10608 umol/L, which is outside'):
        book.run({"c": "120 mg/dL"})
    assert read("180 mg/dL", "mmol/L", 'also "mg/dL" / 18') == pytest.approx(10)


def test_pint_is_imported_only_when_a_unit_differs():
    rules = 'input c: number unit "umol/L" also "mg/dL" * 88.4 goal y = c'
    script = f"""import sys, hedgerow
for answer in "80 µmol/l", "1 MG/DL", "1 mmol/L":
    hedgerow.loads({rules!r}).run({{"c": answer}})
    print("pint" in sys.modules)"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["False", "False", "True"]


@pytest.mark.parametrize(("unit", "text"), [("£", "£1,200.50"), ("€", "€1200.50"), ("mg", "1200.5 mg")])
def test_an_amount_is_written_as_people_write_it(unit, text):
    declared = hedgerow.loads(f'input x: number unit "{unit}"').inputs["x"].type
    assert (declared.text(1200.5), declared.read(text)) == (text, 1200.5)


@pytest.mark.parametrize(
    ("unit", "text", "number"),
    [
        ("months", "1 yr 6 mo", 18),
        ("days", "38 weeks 2 days", 268),
        ("min", "1h 30min", 90),
        ("in", "5’10”", 70),
        ("in", "5'10''", 70),
        ("£/week", "£1,200.50/week", 1200.5),
        ("kg", "5 lb 3 st", None),
        ("kg", "7 lb 40 oz", None),
        ("mg", "5 mg 10 mg", None),
        ("months", "1y 6m", None),
        ("£", "£5/week", None),
    ],
)
def test_an_amount_in_two_parts_or_for_a_period(unit, text, number):
    book = hedgerow.loads(f'input given: number unit "{unit}" goal read = given')
    if number is None:
        with pytest.raises(hedgerow.InputError):
            book.run({"given": text})
    else:
        assert book.run({"given": text}).value("read") == pytest.approx(number)
