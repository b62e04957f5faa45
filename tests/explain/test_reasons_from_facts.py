"""A table of facts gives its reasons to the rules that read it. The rules are synthetic."""

import hedgerow

RULES = """
input takes(?drug): yes/no default no
fact clash(zinc, iron) because "Each blocks the other."
fact clash(senna, iron) because "It passes too fast."
fact clash(chalk, iron) because "It binds."
goal review
goal give_iron
rule pair: if takes(?a) and clash(?a, iron) then review
rule unsafe: if takes(?a) and clash(?a, iron) then never give_iron
"""


def test_json_has_the_reason_of_each_fact_that_a_rule_rests_on():
    review = hedgerow.loads(RULES).run({"takes": ["zinc", "senna"]}).as_json()["goals"]["review"]
    reasons = {reason["because"] for reason in review["reasons"]}
    assert reasons == {"Each blocks the other.", "It passes too fast."}
    assert review["because"] in reasons


def test_a_veto_quotes_the_fact_that_it_rests_on():
    result = hedgerow.loads(RULES).run({"takes": ["zinc"]})
    assert "give_iron: ruled out: Each blocks the other." in str(result.overview())
    assert result.as_json()["goals"]["give_iron"]["because"] == "Each blocks the other."
