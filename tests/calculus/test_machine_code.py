"""Machine code gives what the interpreter gives, and keeps out of a program's way. All rules and data are synthetic."""

import gc
import math
import multiprocessing
import pickle
import subprocess
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from itertools import product
from random import Random

import numpy as np
import pytest

import hedgerow
from hedgerow.calculus.program.instructions import Program
from hedgerow.calculus.program.native import compiler, machine
from hedgerow.calculus.program.payback import Payback
from hedgerow.calculus.program.primitives import PRIMITIVES, scalar_function
from hedgerow.calculus.program.scalar import Accepted, compile_case
from hedgerow.calculus.program.vector import VectorProgram
from hedgerow.calculus.shapes import HedgedShape, Shape
from hedgerow.calculus.term_goals import Defuzzifier

pytestmark = pytest.mark.usefixtures("eager")

DEGREES = [0.0, 5e-324, 1e-300, 1e-17, 1e-9, 0.1, 0.3, 0.5, 0.5 + 1e-13, 0.9, 1 - 1e-13, 1.0]
NUMBERS = [math.nan, -1.7e308, -750.0, -709.0, -2.5, -1.0, *DEGREES, 2.0, 3.0, 709.7, 709.8, 1e18, 1.7e308]
ANY = [*NUMBERS, math.inf, -math.inf]
OPERANDS = {
    **dict.fromkeys(("min", "max", "probsum", "scale", "cut", "doubt"), (DEGREES, DEGREES)),
    **dict.fromkeys(("weight", "spline", "arc"), (DEGREES,)),
    **{name: (DEGREES, DEGREES) for name in PRIMITIVES if name.endswith(("_and", "_or"))},
    **dict.fromkeys(("rise", "gaussian", "sigmoid", "spike", "concave"), (NUMBERS, [-1.0], [0.001, 2.0])),
    "pow": (ANY + [x / 10 for x in range(400)], ANY),
    "joint_weight": (DEGREES[:-1], DEGREES),
    "hedge": (DEGREES, [0.5, 1.7, 2.0, 3.0]),
    "balance": ([*DEGREES, 40.0, 800.0, math.inf],) * 2,
    "fall": (NUMBERS, [2.0], [-1.0]),
    "trapezoid": (NUMBERS, [-1.0], [-0.9, 0.5], [0.5, 1.9], [2.0]),
    "bell": (NUMBERS, [0.5], [0.001, 2.0], [0.5, 3.0]),
    "whole_bell": (NUMBERS, [0.5], [0.001, 2.0], [1.0, 2.0, 3.0, 4.0]),
}
"""What a primitive may be given, unless that is any number."""
FORMULAS = "add", "sub", "mul", "div", "pow", "sqrt", "log", "exp", "floor"
"""These must agree to the last digit."""

RULES = """
input age: number 0..120 term old = gaussian(90, 20) term young = points(0, 1, 20, 0.8, 50, 0)
input fever: yes/no
goal dose: number 0..100 term low = triangle(0, 20, 60) term high = gaussian(80, 15)
goal admit
rule a: if age is old then dose is low
rule b: if age is young or fever then dose is high
rule c: if fever and age > 65 then admit cf 0.8
rule d: if age is young then not admit cf 0.3
"""
CASE = {"age": 70.5, "fever": 0.6}


def outcome(result):
    return result.value("dose"), result.certainty("admit"), result.settled("admit")


def compiled(text=RULES, case=CASE):
    book = hedgerow.loads(text)
    for _ in range(4):
        result = book.run(case)
        book.run_table({name: [answer] for name, answer in case.items()})
    assert result.plan.native
    return book


def interpreted(case):
    return pytest.approx(outcome(hedgerow.loads(RULES).run(case)), rel=1e-12)


@pytest.mark.parametrize("name", sorted(PRIMITIVES.keys() - {"pick"}))
def test_a_primitive_is_the_same_in_every_back_end(name):
    function, program, random = scalar_function(name), Program(), Random(name)
    choices = OPERANDS.get(name, [ANY] * function.__code__.co_argcount)
    rows = list(product(*choices))
    if len(choices) == 1:
        rows += [(random.random() ** 9 * (1 if name in OPERANDS else random.uniform(-745, 745)),) for _ in range(3000)]
    slot = program.emit(name, *(program.leaf("input", index) for index in range(len(choices))))
    expected = pytest.approx(
        [function(*row) for row in rows], rel=1e-14 * (name not in FORMULAS), abs=2e-323, nan_ok=True
    )
    vector, columns = VectorProgram(program, [slot]), list(np.array(rows).T)
    by_numpy, by_lanes = (vector.run(columns, len(rows))[0].tolist() for _ in range(2))
    native = compile_case(program, [slot], [Accepted()] * len(choices), Payback(program, [slot]))
    assert vector._form(())._compiled
    assert by_numpy == expected
    assert by_lanes == expected
    assert [native.outputs(row)[0] for row in rows] == expected


@pytest.mark.parametrize("fever", [True, 0, 2, "yes", Decimal(1)])
def test_an_answer_is_read_the_same_once_the_rules_are_compiled(fever):
    def read(book, age):
        try:
            return [None if x is None else round(x, 9) for x in outcome(book.run({"age": age, "fever": fever}))]
        except hedgerow.InputError as error:
            return str(error)

    book = compiled()
    for age in 70, True, 121.0, -0.1, 10**400, math.nan, math.inf, "70", None, np.float32(64.9), [1]:
        assert read(book, age) == read(hedgerow.loads(RULES), age)


@pytest.mark.parametrize("case", [{"age": 70.0, "fevre": 1.0}, {**CASE, "weight": 1.0}])
def test_an_unknown_key_is_still_refused(case):
    with pytest.raises(hedgerow.InputError, match="no input"):
        compiled().run(case)


@pytest.mark.parametrize("rows", [0, 1, 7, 33, 32_768, 32_769, 100_001])
def test_any_length_stride_and_type_of_array(rows, monkeypatch):
    monkeypatch.setattr("hedgerow.calculus.program.vector._WORK_OF_A_THREAD", 1)
    book, ages = compiled(), np.arange(rows) % 7 * 16
    expected = np.array([hedgerow.loads(RULES).run({"age": 16 * n, "fever": True}).value("dose") for n in range(7)])
    unaligned = np.frombuffer(b"x" + ages.astype(float).tobytes(), float, offset=1)
    strided = np.repeat(ages, 3).astype(float)[::3], ages[::-1].astype(float)[::-1]
    for column in (*strided, unaligned, *(ages.astype(kind) for kind in (">f8", "f4", "f2", "u1", "i8"))):
        table = book.run_table({"age": column, "fever": np.broadcast_to(True, rows)})
        np.testing.assert_allclose(table["dose"], expected[ages // 16], rtol=1e-12)


def test_threads_share_a_rulebase_while_it_is_being_compiled():
    book, cases = hedgerow.loads(RULES), [{"age": float(age), "fever": 0.6} for age in range(0, 120, 10)]

    def work(case):
        doses = {book.run_table({name: [answer] * 100 for name, answer in case.items()})["dose"][99] for _ in range(5)}
        return [*doses, *{book.run(case).value("dose") for _ in range(500)}]

    with ThreadPoolExecutor(4) as pool:
        for case, doses in zip(cases, pool.map(work, cases), strict=True):
            assert doses == pytest.approx([hedgerow.loads(RULES).run(case).value("dose")] * len(doses), rel=1e-12)


def test_a_compiled_rulebase_and_its_results_are_pickled():
    book = compiled()
    assert outcome(pickle.loads(pickle.dumps(book)).run(CASE)) == interpreted(CASE)
    assert outcome(pickle.loads(pickle.dumps(book.run(CASE)))) == interpreted(CASE)


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="the system cannot fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_process_forked_during_a_compilation_runs_the_code_and_compiles_more():
    book, context, done = compiled(), multiprocessing.get_context("fork"), threading.Event()
    results = context.Queue()

    def keep_compiling():
        slot = (program := Program()).leaf("input", 0)
        while not done.wait(0.001):
            compile_case(program, [slot], [Accepted()], Payback(program, [slot]))

    def work():
        results.put([outcome(own.run(CASE)) for own in (book, compiled())])

    (thread := threading.Thread(target=keep_compiling)).start()
    try:
        for _ in range(4):
            context.Process(target=work, daemon=True).start()
            assert results.get(timeout=60) == [interpreted(CASE)] * 2
    finally:
        done.set()
        thread.join()


def in_a_process(script):
    opening = f"import gc, sys, threading, hedgerow\nbook, case = hedgerow.loads({RULES!r}), {CASE}\n"
    return subprocess.check_output([sys.executable, "-c", opening + script], text=True).split()


def test_garbage_can_run_a_case_as_it_is_collected():
    assert in_a_process("""
for _ in range(20_000):
    book.run(case)
class Service:
    def __del__(self):
        print(self.book.run(case).settled("admit"))
service = Service()
service.book, service.itself = book, service
del book, service
gc.collect()""") == ["True"]


def test_a_thread_that_outlives_the_main_one_runs_a_large_table():
    assert in_a_process("""
import numpy as np
table = {name: np.full(1_000_000, answer) for name, answer in case.items()}
def work():
    threading.main_thread().join()
    print(book.run_table(table)["admit_settled"].sum())
threading.Thread(target=work).start()""") == ["1000000"]


@pytest.mark.parametrize("source", ["def clipped_centroid(work, count):\n    return 1.0", "def half_writt"])
def test_a_source_file_that_has_changed_is_not_compiled(source, monkeypatch):
    monkeypatch.setattr(machine, "_LIBRARY", {})
    monkeypatch.setattr("inspect.getsource", lambda _: source)
    book = hedgerow.loads(RULES)
    results = [book.run(CASE) for _ in range(4)]
    assert (results[-1].plan.native, outcome(results[-1])) == (None, interpreted(CASE))


@pytest.mark.parametrize("method", ["centroid", "mom"])
@pytest.mark.parametrize("scaled", [False, True])
def test_a_defuzzifier_stays_within_its_lists_whatever_the_levels(method, scaled):
    """Python raises an `IndexError` where machine code would read on."""
    shapes = (
        Shape("triangle", (0.0, 2.0, 6.0)),
        Shape("gaussian", (5.0, 2.0)),
        Shape("trapezoid", (4.0, 4.0, 9.0, 12.0)),
    )
    goal = Defuzzifier(tuple(map(HedgedShape, shapes)), (0.0, 10.0), scaled, method)
    for levels in product([math.nan, -math.inf, -1.0, 0.0, 5e-324, 0.5, 1.0, 2.0, math.inf], repeat=3):
        assert isinstance(goal.scalar(*levels), float)


def test_the_interpreter_serves_where_generated_code_is_forbidden(monkeypatch):
    def forbid():
        raise PermissionError

    monkeypatch.setattr(machine, "_prepare", forbid)
    book = hedgerow.loads(RULES)
    for _ in range(4):
        result, table = book.run(CASE), book.run_table({name: [answer] for name, answer in CASE.items()})
        assert outcome(result) == (table["dose"][0], table["admit"][0], True) == interpreted(CASE)
    assert result.plan.native is None


def test_machine_code_is_freed_with_its_rulebase(monkeypatch):
    made = []

    def watched(*arguments):
        made.append(weakref.ref(code := machine.MachineCode(*arguments)))
        return code

    monkeypatch.setattr(compiler, "MachineCode", watched)
    book = compiled()
    gc.collect()
    assert [code() is not None for code in made] == [True, True]
    del book
    gc.collect()
    gc.collect()  # a table's program goes once its plan has
    assert [code() for code in made] == [None, None]


def test_a_few_cases_and_a_small_table_load_no_llvm():
    assert in_a_process("""
for _ in range(20):
    book.run(case).conclusions()
book.run_table({"age": [70.0] * 100, "fever": [True] * 100})
print("llvmlite" in sys.modules)
for _ in range(20_000):
    book.run(case)
print("llvmlite" in sys.modules)""") == ["False", "True"]
