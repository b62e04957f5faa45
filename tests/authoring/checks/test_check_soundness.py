"""What `check` says of synthetic rulebases, against running each on a grid of cases."""

import itertools
import random
import re

import numpy as np
import pytest

import hedgerow

HEAD = """
input x: number 0..6
  term low = ramp(3, 1)
  term mid = triangle(2, 3, 5)
  term high = s(4, 6)
  term peak = gaussian(1, 0.3)
  term step = sigmoid(4, 20)
input y: number 0..4
input a: yes/no
input b: yes/no
input c: one of red, green, blue
let score = a + b + (x > 3)
let ratio = x / y
infer step
infer level: number 0..8 combine max
goal g: one of u, v
goal n: number 0..5 combine mean
goal p
"""
AXES = {
    "x": np.arange(0, 6.1, 0.5),
    "y": np.arange(0, 4.1, 0.5),
    "a": [0, 1],
    "b": [0, 1],
    "c": ["red", "green", "blue"],
}
GRID = dict(zip(AXES, map(np.array, zip(*itertools.product(*AXES.values()), strict=True)), strict=True))
HOLED = {
    name: np.where(np.random.default_rng(seed).random(len(column)) < 0.3, None if name == "c" else np.nan, column)
    for seed, (name, column) in enumerate(GRID.items())
}


def condition(draw, depth, derived):
    if depth and draw.random() < 0.6:
        parts = [f"({condition(draw, depth - 1, derived)})" for _ in range(draw.choice([2, 2, 3]))]
        joined = [" and ".join(parts)] * 3 + [" or ".join(parts)] * 3 + [" xor ".join(parts), f"not {parts[0]}"]
        return draw.choice([*joined, f"at least 2 of ({', '.join(parts)})"])
    sign = draw.choice(["<", "<=", ">", ">=", "=", "!="])
    plain = [
        f"x {sign} {draw.randint(0, 7)}",
        f"y {sign} {draw.randint(0, 4)}",
        f"x is {draw.choice(['', 'not ', 'very '])}{draw.choice(['low', 'mid', 'high', 'peak', 'step'])}",
        f"c is {draw.choice(['', 'not '])}{draw.choice(AXES['c'])}",
        draw.choice(["a", "b", "not a", "b is no", "c in (red, blue)"]),
    ]
    rare = [f"score {sign} {draw.randint(0, 4)}", f"ratio {sign} 1", f"x {sign} y", "y is unknown", "x is not unknown"]
    rare += ["step", "not step", "step > 0.5", f"level {sign} 2"] * derived
    return draw.choice(plain if draw.random() < 0.75 else rare)


def rulebase(seed):
    draw, lines, premises = random.Random(seed), [HEAD], {}

    def rule(conclusions, derived=True):
        name = f"r{len(premises)}"
        premises[name] = condition(draw, draw.choice([0, 1, 1, 2]), derived)
        return f"rule {name}: if {premises[name]} then {draw.choice(conclusions)}"

    settings = ["set threshold = 0.3", "set and = product", "set or = probsum"]
    lines += [setting for setting in settings if draw.random() < 0.2]
    lines += [
        rule(["step", "step cf 0.4", "step cf 0.25", "not step cf 0.5"], False) for _ in range(draw.randint(1, 3))
    ]
    lines += [rule(["level = 1", "level = x", "level = y + 1"], False) for _ in range(2)]
    lines += ["fact level = 0"] * draw.randint(0, 1)
    choices = ["g is u", "g is v cf 0.6"] * 4 + ["not g is u cf 0.7", "never g is v", "n = 2", "n = y", "n = x", "p"]
    lines += [rule(choices) for _ in range(draw.randint(0, 4))]
    lines += [rule(["p", "p cf 0.5", "not p"]) for _ in range(3)]
    lines += [draw.choice(["first match", "first match skipping unknown"])]
    lines += [rule([*choices, "not p"]) for _ in range(draw.randint(2, 5))]
    lines += ["otherwise g is v and n = 1"] * draw.randint(0, 1) + ["end"]
    return "\n".join(lines), premises


def confirm(seed, check, run_example):
    text, premises = rulebase(seed)
    found = check(text)
    assert not [problem for problem in found if problem.severity == "error"]
    results = hedgerow.loads(text).run_table(GRID)
    for goal, has_gap in (("g", None in results["g"]), ("n", np.isnan(results["n"]).any())):
        said = [x for x in found if x.code in ("gap", "not-exhaustive", "no-rule") and f"`{goal}`" in x.message]
        assert not has_gap or any(x.severity == "warning" for x in said), goal
    for problem in found:
        names = re.findall(r"rule (r\d+)", problem.message)
        if problem.code == "gap":
            result = run_example(text, problem)
            rest = {name: values[1] for name, values in AXES.items() if f" {name} = " not in problem.message}
            goal = problem.message[1]
            assert result.value(goal) is result.what_if(rest).result.value(goal) is None, problem
        elif problem.code == "overlap":
            result = run_example(text, problem)
            assert result.certainty("g is u") == pytest.approx(result.certainty("g is v")), problem
            assert result.certainty("g") > 0, problem
        elif problem.code == "contradiction":
            verdicts = {x.goal: x.verdict + x.remark for x in run_example(text, problem).conclusions()}
            assert "`p`" not in problem.message or "contradict" in verdicts["p"], problem
        elif problem.code in ("never-fires", "hidden-rule"):
            line = text.split("\n")[problem.line - 1]
            marked = text.replace(line, f"{line} and fired") + "\ngoal fired"
            for table in (GRID, HOLED):
                assert hedgerow.loads(marked).run_table(table)["fired"].max() == 0, problem
        elif problem.code == "counted-twice" and len(names) == 2:
            probes = "".join(f"\ngoal q{name}\nrule q{name}: if {premises[name]} then q{name}" for name in names)
            narrow, wide = map(hedgerow.loads(text + probes).run_table(GRID).get, (f"q{name}" for name in names))
            assert (wide[narrow > 0] > 0).all(), problem
    return found


@pytest.mark.parametrize("first", range(0, 120, 30))
def test_every_claim_holds_and_no_gap_goes_unmentioned(first, check, run_example):
    codes = {problem.code for seed in range(first, first + 30) for problem in confirm(seed, check, run_example)}
    assert codes >= {"gap", "never-fires", "hidden-rule", "counted-twice", "contradiction", "overlap"}
