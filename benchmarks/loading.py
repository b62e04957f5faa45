"""Loading and first use of synthetic rulebases, from the usual size to past the limits.

    pip install clipspy zen-engine
    python benchmarks/loading.py [parse] [reach] [scale]

`parse` is beside lark's own parse of the text into its tree. `reach` is beside CLIPS, from the text to the nodes that
one source leads to. `scale` gives each rulebase a process of its own, capped at 4 GB, for its time and peak memory.
"""

import gc
import sys
import tempfile
from importlib.resources import files
from pathlib import Path
from random import Random

from lark import Lark
from networks import network, network_text
from timing import hardware, rates, row, usage

import hedgerow

REACH = """goal reach(n0, ?to)
rule direct: if link(?a, ?b) then reach(?a, ?b)
rule onward: if reach(?a, ?b) and link(?b, ?c) then reach(?a, ?c)
"""
USE = """
import resource, sys, time, hedgerow
resource.setrlimit(resource.RLIMIT_AS, (4_000_000_000,) * 2)
def lap(label, last=[time.process_time()]):
    last.append(time.process_time())
    print(f"{label} {last[-1] - last[-2]:.2f} s", end=", ")
try:
    book = hedgerow.load(sys.argv[1])
    lap("load")
    case = {name: 0.5 for name, symbol in book.inputs.items() if not symbol.arity}
    case |= {f"takes(d{index})": True for index in range(10) if "takes" in book.inputs}
    book.run(case)
    lap("first case")
    for _ in range(100):
        book.run(case)
    lap("100 more")
except hedgerow.RuleError as error:
    assert error.diagnostics[0].code == "limit"
    lap("refused in")
"""


def links(count):
    random = Random(count)
    return [(0, 1), (0, 2), *((random.randrange(count // 3), random.randrange(count // 3)) for _ in range(count - 2))]


def reach_text(count, rules=REACH):
    return rules + "\n".join(f"fact link(n{a}, n{b})" for a, b in links(count))


def formulary_text(count):
    random, drugs = Random(count), count // 25
    facts = (f"fact interacts(d{a}, d{b}) cf 0.8" for a in range(drugs) for b in random.sample(range(drugs), 25))
    rule = "rule pair: if takes(?a) and takes(?b) and interacts(?a, ?b) then clash(?a, ?b)"
    return "\n".join(["input takes(?drug): yes/no default no  goal clash(?a, ?b)", rule, *facts])


def pairs_text(constants):
    facts = "\n".join(f"fact thing(c{index})" for index in range(constants))
    return f"input p: yes/no goal g rule pairs: if p and thing(?a) and thing(?b) then g\n{facts}"


def parse():
    bare = Lark(files("hedgerow.grammar").joinpath("rules.lark").read_text("utf-8"), parser="lalr")
    for count in (100, 10_000):
        text = network_text(*network(count, Random(0)))

        def tree(text=text):
            gc.disable()  # as Hedgerow does
            bare.parse(text)
            gc.enable()

        ours, theirs = rates([lambda text=text: hedgerow.loads(text), tree], 3)
        row(f"load {count:,} rules", 1000 / ours, 1000 / theirs, "lark alone", "ms")


def reach():
    from peers import clips_reach

    def reached(result):
        return {goal[10:-1] for goal in result.goals if result.certainty(goal)}

    for count in (5_000, 50_000):
        text, facts = reach_text(count), " ".join(f"(link n{a} n{b})" for a, b in links(count))
        case = {f"link(n{a}, n{b})": True for a, b in links(count)}
        works = [
            lambda text=text: reached(hedgerow.loads(text).run()),
            lambda case=case: reached(hedgerow.loads(REACH + "input link(?a, ?b): yes/no default no open").run(case)),
            lambda facts=facts: clips_reach(facts),
        ]
        assert works[0]() == works[1]() == works[2]()
        *ours, theirs = rates(works, 2)
        for label, speed in zip(("facts", "answers"), ours, strict=True):
            row(f"reach over {count:,} {label}", 1000 / speed, 1000 / theirs, "CLIPS", "ms")


def scale():
    texts = {
        "10,000 rules": lambda: network_text(*network(10_000, Random(0))),
        "100,000 rules": lambda: network_text(*network(100_000, Random(0))),
        "ten drugs, 5,000 facts": lambda: formulary_text(5_000),
        "ten drugs, 50,000 facts": lambda: formulary_text(50_000),
        "reach over 5,000 facts": lambda: reach_text(5_000),
        "reach over 50,000 facts": lambda: reach_text(50_000),
        "980,100 instances": lambda: pairs_text(990),
        "100,000,000 instances": lambda: pairs_text(10_000),
        "every path over 5,000 facts": lambda: reach_text(5_000, REACH.replace("n0", "?from")),
    }
    with tempfile.TemporaryDirectory() as folder:
        for label, text in texts.items():
            (path := Path(folder, "large.rules")).write_text(text())
            used = usage([sys.executable, "-c", USE, path])
            assert used.status == 0, used.output
            print(f"{label:<30}{used.output}peak {used.megabytes:,.0f} MB", flush=True)


if __name__ == "__main__":
    parts = {"scale": scale, "parse": parse, "reach": reach}  # a child's peak memory starts from this process's
    if not {*sys.argv[1:]} <= parts.keys():
        sys.exit(__doc__)
    print(hardware())
    for name, part in parts.items():
        if name in (sys.argv[1:] or parts):
            part()
