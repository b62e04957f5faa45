"""Large rulebases work, and those past a limit are refused by name."""

import subprocess
import sys
from random import Random

import networkx
import pytest

import hedgerow

REACH = """
goal reach(n0, ?to)
rule direct: if link(?a, ?b) then reach(?a, ?b)
rule onward: if reach(?a, ?b) and link(?b, ?c) then reach(?a, ?c)
"""


def test_a_chain_5000_rules_deep(eager):
    rules = "\n".join(f"rule {i}: if p{i} then p{i + 1} cf 0.9999" for i in range(5000))
    book, expected = hedgerow.loads(f"input p0: yes/no goal p5000 {rules}"), pytest.approx(0.9999**5000)
    assert [book.run({"p0": 1}).certainty("p5000") for _ in range(4)] == [expected] * 4
    assert book.run_table({"p0": [1.0]})["p5000"][0] == expected
    session = book.consult()
    session.answer("yes")
    assert (session.question, session.result.certainty("p5000")) == (None, expected)


def test_a_first_match_of_1000_rules():
    rules = "\n".join(f"rule {i}: if x < {i} then band = {i}" for i in range(1000))
    book = hedgerow.loads(f"input x: number goal band: number first match {rules} otherwise band = -1 end")
    xs, expected = [-5, 0, 499.5, 998.9, 999] * 8, [0, 1, 500, 999, -1] * 8
    assert [book.run({"x": x}).value("band") for x in xs] == expected
    assert list(book.run_table({"x": xs})["band"]) == expected


@pytest.mark.parametrize("links", ["facts", "answers"])
def test_reachability_from_one_source_over_3000_links(links):
    random = Random(0)
    graph = networkx.DiGraph([(0, 1), *((random.randrange(1500), random.randrange(1500)) for _ in range(3000))])
    names = [f"link(n{a}, n{b})" for a, b in graph.edges]
    if links == "facts":
        result = hedgerow.loads(REACH + "\n".join(f"fact {name}" for name in names)).run()
    else:
        result = hedgerow.loads(REACH + "input link(?a, ?b): yes/no default no open").run(dict.fromkeys(names, True))
    reached = {goal for goal in result.goals if result.certainty(goal) == 1} - {"reach(n0, n0)"}
    assert reached == {f"reach(n0, n{node})" for node in networkx.descendants(graph, 0)}
    assert len(reached) > 1000
    # No goal needs this, so it is grounded when it is asked for.
    a, b = next(edge for edge in graph.edges if edge[0] > 1)
    assert result.certainty(f"reach(n{a}, n{b})") == 1


@pytest.mark.parametrize(
    "rule",
    ["if pair(?x, ?y) and ?x = c{0} then chosen(?x)", "if pair(c{0}, ?y) then chosen(c{0})"],
    ids=["compared", "named"],
)
def test_thousands_of_rules_about_one_constant_each(rule):
    rules = "\n".join(f"fact pair(c{i}, d{i}) rule {i}: {rule.format(i - i % 2)}" for i in range(3000))
    result = hedgerow.loads(f"goal rest(?x) rule rest: if pair(?x, ?y) and not chosen(?x) then rest(?x) {rules}").run()
    assert [result.certainty(f"rest(c{i})") for i in (0, 1, 2998, 2999)] == [0, 1, 0, 1]


def test_lists_of_drugs_among_hundreds():
    facts = "\n".join(f"fact clash(d{i}, d{i + 1}) cf 0.5 fact clash(d{i + 1}, d{i}) cf 0.5" for i in range(300))
    rule = "rule clash: if takes(?a) and takes(?b) and clash(?a, ?b) then review(?a)"
    book = hedgerow.loads(f"input takes(?drug): yes/no default no open goal review(?drug) {rule} {facts}")
    for i in range(1, 13):
        case = {f"takes(d{i})": True, f"takes(d{i + 1 + i % 2})": "yes"} | ({"takes(new)": 1} if i % 3 else {})
        assert book.run(case).range(f"review(d{i})") == ((0, 0) if i % 2 else (0.5, 0.5))
    assert book.run({"takes(d1)": 1, "takes(d2)": None}).range("review(d1)") == (0, 0.5)
    assert book.run({"takes(d1)": 1, "takes(d2)": None, "takes(new)": 1}).range("review(d1)") == (0, 0.5)


def limit(text, **options):
    with pytest.raises(hedgerow.RuleError) as caught:
        hedgerow.loads(text, **options)
    (problem,) = (problem for problem in caught.value.diagnostics if problem.code == "limit")
    return problem.message


def test_the_size_of_a_file(tmp_path):
    with open(tmp_path / "large.rules", "wb") as file:
        file.truncate(32_000_001)
    with pytest.raises(hedgerow.RuleError, match="limit of 32 MB"):
        hedgerow.load(tmp_path / "large.rules")


@pytest.mark.parametrize(
    ("before", "middle", "after"),
    [("not ", "p", ""), ("very ", "p", ""), ("(p or ", "p", ")"), ("abs(", "1", ")"), ("-(", "p", ")")],
)
def test_nesting(before, middle, after):
    def text(depth):
        return f"input p: yes/no goal g: number fact g = ({before * depth}{middle}{after * depth})"

    assert hedgerow.loads(text(98)).run({"p": 1}).value("g") == 1
    assert "limit of 100" in limit(text(101))
    assert "limit of 100" in limit(text(3000))


def test_a_long_text_far_past_a_limit_is_refused_before_it_is_parsed():
    assert "limit of 100" in limit("rule 1: if " + "(" * 5_000_000)
    assert "limit of 100" in limit("rule 1: if " + "not " * 5_000_000)
    assert "limit of 1,000,000" in limit("fact g\n" * 1_000_001)
    assert hedgerow.loads(f'title "{"(" * 300_000}" # {"not " * 2000}').title


def test_a_long_line_of_unclosed_quotes_is_read_once():
    with pytest.raises(hedgerow.RuleError, match="not closed"):
        hedgerow.loads('title "' + 'a\\"' * 300_000)


def test_the_depth_of_includes(tmp_path):
    for depth in range(33):
        (tmp_path / f"{depth}.rules").write_text(f'include "{depth - 1}.rules"' if depth else "goal g fact g")
    assert hedgerow.loads('include "31.rules"', folder=tmp_path).run().certainty("g") == 1
    assert "limit of 32" in limit('include "32.rules"', folder=tmp_path)


def test_a_file_that_is_no_rule_file_gets_a_bounded_report():
    assert "stopped after 100" in limit("rule ,\n" * 5000)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems do not enforce the cap")
@pytest.mark.parametrize(
    "premise", ["thing(?a) and thing(?b) and thing(?c) and thing(?d)", "p(?a) or p(?b) or p(?c) or p(?d)"]
)
def test_too_many_instances_are_refused_under_a_cap_on_memory_and_time(premise):
    facts = "\n".join(f"fact thing(c{i})" for i in range(300))
    text = f"input p(?x): yes/no goal g {facts} rule tie: if thing(?x) and p(?x) then g rule big: if {premise} then g"
    script = """if True:
        import resource, sys, hedgerow
        resource.setrlimit(resource.RLIMIT_AS, (500_000_000,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
        try:
            hedgerow.loads(sys.stdin.read())
        except hedgerow.RuleError as error:
            print(error)"""
    done = subprocess.run([sys.executable, "-c", script], input=text, capture_output=True, text=True, check=True)
    assert "rule big takes the rulebase past the limit of 1,000,000 rule instances" in done.stdout


def test_a_case_that_brings_too_many_constants_is_refused_and_spoils_nothing():
    book = hedgerow.loads("input p(?x): yes/no goal g rule triple: if p(?a) and p(?b) and p(?c) then g")
    with pytest.raises(hedgerow.RuleError, match="rule triple takes the rulebase past the limit"):
        book.run({f"p(c{i})": 1 for i in range(101)})
    assert book.run({"p(c0)": 0.5}).certainty("g") == 0.5
