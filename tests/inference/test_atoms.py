import pytest

import hedgerow

BOOK = hedgerow.loads("""
input `dose (mg) (oral)`(?drug): number
goal large
rule r: if `dose (mg) (oral)`(aspirin) > 300 then large
""")


@pytest.mark.parametrize("key", ["dose (mg) (oral)(aspirin)", "`dose (mg) (oral)` ( Aspirin )"])
def test_a_name_may_hold_parentheses(key):
    assert BOOK.run({key: 600}).certainty("large") == 1


@pytest.mark.parametrize(
    ("key", "code"),
    [
        pytest.param("(" * 900_000 + ")", "unknown-name", id="closed"),
        pytest.param("(" * 900_000, "unknown-name", id="never closed"),
        pytest.param(f"a{' ' * 900_000}b", "unknown-name", id="spaces"),
        pytest.param(f"dose (mg) (oral)(a{' ' * 900_000}b, c)", "wrong-arity", id="spaces in an argument"),
    ],
)
def test_a_long_key_is_refused_in_one_pass(key, code):
    with pytest.raises(hedgerow.InputError) as refused:
        BOOK.run({key: 1})
    assert refused.value.code == code
