"""The benchmarks' rules as zen-engine and CLIPS take them. Each builder returns a function of one case."""

import json
from itertools import chain, pairwise

import clips
import zen

FUNCTIONS = {"and": "min", "or": "max"}


def _zen(*steps):
    nodes = [{"type": "inputNode"}, *({"type": kind, "content": x} for kind, x in steps), {"type": "outputNode"}]
    nodes = [node | {"id": str(i), "name": str(i), "position": {"x": 0, "y": 0}} for i, node in enumerate(nodes)]
    edges = [
        {"id": f"e{b['id']}", "sourceId": a["id"], "targetId": b["id"], "type": "edge"} for a, b in pairwise(nodes)
    ]
    content = zen.ZenDecisionContent(json.dumps({"nodes": nodes, "edges": edges}))
    return zen.ZenEngine().create_decision(content).evaluate


def zen_network(goals, concluded):
    """One node of expressions for each layer."""

    def formula(rules):
        return "1 - " + " * ".join(f"(1 - {cf} * {FUNCTIONS[c]}([{', '.join(names)}]))" for c, names, cf in rules)

    layers = ([{"id": n, "key": n, "value": formula(rules)} for n, rules in layer.items()] for layer in concluded)
    evaluate = _zen(*(("expressionNode", {"expressions": layer}) for layer in layers))
    return lambda case: [*map(evaluate(case)["result"].get, goals)]


def zen_list(names, rows):
    """A first-hit decision table. A row is its tests, by input, and its outcome."""
    table = {
        "hitPolicy": "first",
        "inputs": [{"id": name, "name": name, "field": name} for name in names],
        "outputs": [{"id": "out", "name": "out", "field": "out"}],
        "rules": [
            {"_id": str(index), **dict.fromkeys(names, ""), **tests, "out": json.dumps(outcome)}
            for index, (tests, outcome) in enumerate(rows)
        ],
    }
    evaluate = _zen(("decisionTableNode", table))
    return lambda case: evaluate(case)["result"]["out"]


def environment(*constructs):
    built = clips.Environment()
    for construct in constructs:
        built.build(construct)
    return built


def clips_network(goals, concluded):
    """All the rules for a conclusion are one CLIPS rule, which spares it from combining facts."""

    def construct(name, rules):
        patterns = " ".join(f"({p} ?{p})" for p in dict.fromkeys(p for rule in rules for p in rule.premises))
        doubts = " ".join(f"(- 1 (* {cf} ({FUNCTIONS[c]} ?{' ?'.join(names)})))" for c, names, cf in rules)
        return f"(defrule {name} {patterns} => (assert ({name} (- 1 (* {doubts})))))"

    inputs = sorted({p for rules in concluded[0].values() for rule in rules for p in rule.premises})
    given = " ".join(f"({name} (nth$ {index} ?x))" for index, name in enumerate(inputs, 1))
    read = " ".join(f"(nth$ 1 (fact-slot-value (nth$ 1 (find-fact ((?f {g})) TRUE)) implied))" for g in goals)
    built = environment(
        *(construct(*pair) for layer in concluded for pair in layer.items()),
        f"(deffunction solve ($?x) (reset) (assert {given}) (run) (create$ {read}))",
    )
    return lambda case: built.find_function("solve")(*map(case.get, inputs))


def clips_interactions(pairs):
    """From the drugs taken to those to avoid. The interactions stay in working memory between cases."""
    built = environment(
        "(defglobal ?*found* = (create$))",
        "(defrule avoid (takes ?a) (interacts ?a ?b) => (bind ?*found* (create$ ?*found* ?b)))",
        "(deffunction solve ($?drugs) (bind ?*found* (create$)) (bind ?facts (create$))"
        " (foreach ?d ?drugs (bind ?facts (create$ ?facts (assert (takes ?d)))))"
        " (run) (foreach ?f ?facts (retract ?f)) ?*found*)",
    )
    for a, b in pairs:
        built.assert_string(f'(interacts "{a}" "{b}")')
    return lambda drugs: set(built.find_function("solve")(*drugs))


def clips_reach(facts):
    """The nodes that n0 leads to, from the text of the facts."""
    built = environment(
        "(defrule direct (link n0 ?b) => (assert (reach n0 ?b)))",
        "(defrule onward (reach ?a ?b) (link ?b ?c) => (assert (reach ?a ?c)))",
        f"(deffacts links {facts})",
    )
    built.reset()
    built.run()
    return {str(fact[1]) for fact in built.find_template("reach").facts()}


def zen_formulas(formulas):
    """One node of expressions, by name. Each can read those before it as `$.name`."""
    lines = [{"id": name, "key": name, "value": formula} for name, formula in formulas.items()]
    evaluate = _zen(("expressionNode", {"expressions": lines}))
    return lambda case: evaluate(case)["result"]


def clips_review(pairs, potencies):
    """From the drugs taken and their doses to their number, their weighted sum, and those that interact."""
    built = environment(
        "(defglobal ?*stop* = (create$) ?*load* = 0)",
        "(defrule clash (takes ?a) (takes ?b) (interacts ?a ?b) => (bind ?*stop* (create$ ?*stop* ?a)))",
        "(defrule load (dose ?a ?mg) (potency ?a ?p) => (bind ?*load* (+ ?*load* (* ?mg ?p))))",
        "(deffunction solve (?size $?given) (bind ?*stop* (create$)) (bind ?*load* 0) (bind ?facts (create$))"
        " (foreach ?d (subseq$ ?given 1 ?size) (bind ?facts (create$ ?facts (assert (takes ?d)))))"
        " (loop-for-count (?i (div (- (length$ ?given) ?size) 2)) (bind ?at (+ ?size (* 2 ?i)))"
        "  (bind ?facts (create$ ?facts (assert (dose (nth$ (- ?at 1) ?given) (nth$ ?at ?given))))))"
        " (run) (foreach ?f ?facts (retract ?f)) (create$ ?size ?*load* ?*stop*))",
    )
    for a, b in pairs:
        built.assert_string(f'(interacts "{a}" "{b}")')
    for drug, potency in potencies.items():
        built.assert_string(f'(potency "{drug}" {potency})')

    def review(case):
        solve = built.find_function("solve")
        size, load, *stop = solve(len(case["takes"]), *case["takes"], *chain.from_iterable(case["dose"].items()))
        return size, load, set(stop)

    return review


def clips_loaded(path):
    """An environment with the facts of a file, read by `load-facts`."""
    built = environment("(defrule clash (takes ?a) (takes ?b) (interacts ?a ?b) => (assert (stop ?a)))")
    built.load_facts(str(path))
    return built
