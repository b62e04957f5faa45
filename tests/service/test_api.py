import json
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import pytest
import schemathesis
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from openapi_spec_validator import validate
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

import hedgerow

CASES = {
    "tibial": {"age": 24, "weight": "121 lb"},
    "sick_child": {"convulsions": True, "born": "2025-03-01", "visit": "2026-03-01", "cough": None},
    "medication_review": {
        "takes": ["warfarin", "ibuprofen", "metformin", "tramadol", '"ibuprofin"'],
        "dose": {"tramadol": 100},
        "review": "2026-03-05",
        "egfr": {"2026-03-01 08:00": 25},
    },
    "child_benefit": {"child": ["first"], "born": {"first": "2020-02-02"}, "claim": "2026-01-01", "income": "£70,000"},
    "bacteremia": {"?organism": ["o1", "o2"], "stain(o1)": {"negative": 0.7}, "specimen": "blood"},
    "clinic": {"sign": {"rash": 0.5}, "sugar": "300 mg/dL", "thirst": 0.7},
}


@pytest.mark.parametrize("name", CASES)
def test_run_gives_what_the_command_prints(server, rule_files, cli, name):
    printed = cli("run", rule_files[name], "--case", "-", "--json", typed=json.dumps(CASES[name])).out
    assert server.request(f"/api/{name}/run", {"answers": CASES[name]}).json == json.loads(printed)


def test_a_reply_has_nothing_of_the_case_before(server, rule_files):
    book = hedgerow.load(rule_files["plain"])
    for a, b in product([0.4, None, 0, 1e-7, 1], repeat=2):
        answers = {"a": a, "b": b}
        assert server.request("/api/plain/run", {"answers": answers}).json == book.run(answers).as_json()


def test_consult_asks_until_nothing_is_left(server):
    known, answers = {"sign": ["rash"], "sugar": 12, "thirst": True, "smoker": False}, {}
    while (reply := server.request("/api/clinic/consult", {"answers": answers}).json)["question"]:
        name = reply["question"]["name"]
        answers[name] = known[name]
    assert answers == known
    assert reply["settled"] and reply["goals"]["refer"]["certainty"] == pytest.approx(0.9)


@pytest.mark.parametrize(
    ("body", "status", "code", "input"),
    [
        ('{"answers": {"age": 200}}', 422, "out-of-range", "age"),
        ('{"answers": {"agee": 20}}', 422, "unknown-name", "agee"),
        ('{"answers": {"age": 20, "age": 30}}', 422, "duplicate", None),
        ('{"age": 20}', 422, "bad-request", None),
        ('{"answers": {}, "age": 20}', 422, "bad-request", None),
        ('{"answers": {"age": NaN}}', 400, "not-json", None),
        (b"\xff", 400, "not-json", None),
        pytest.param("[" * 50_000, 400, "not-json", None, id="deep"),
        pytest.param(" " * 1_000_001, 413, "too-large", None, id="large"),
        pytest.param([b" " * 500_001] * 2, 413, "too-large", None, id="large, in chunks"),
    ],
)
def test_a_bad_request_is_told_its_cause(server, body, status, code, input):
    reply = server.request("/api/tibial/run", body)
    assert (reply.status, reply.json["code"], reply.json["input"]) == (status, code, input)


def test_a_client_that_sends_all_before_it_reads_is_told_that_its_body_is_too_large(server):
    assert server.request("/api/tibial/run", b" " * 12_000_000, {"Connection": "close"}).status == 413


def test_wrong_addresses(server):
    assert "did you mean `tibial`" in server.request("/api/tibal/run", {"answers": {}}).json["error"]
    assert server.request("/api/tibial/run").headers["allow"] == "POST"
    assert [server.request(path).status for path in ("/nothing", "/-/views.py", "/-/../routes.py")] == [404] * 3


def test_too_many_names_are_refused(server):
    reply = server.request("/api/child_benefit/run", {"answers": {"child": [f"c{n}" for n in range(2_001)]}})
    assert (reply.status, reply.json["code"], reply.json["input"]) == (422, "limit", "child")


def test_a_hundred_clients_each_get_their_own_answer(server):
    def morphine(dose):
        answers = {"takes": ["tramadol"], "dose": {"tramadol": dose}}
        return server.request("/api/medication_review/run", {"answers": answers}).json["goals"]["opioids"]["value"]

    with ThreadPoolExecutor(100) as clients:
        assert list(clients.map(morphine, range(100))) == pytest.approx([dose * 0.2 for dose in range(100)])


def test_the_openapi_document_is_valid_and_typed(server):
    validate(document := server.request("/openapi.json").json)
    schemas = document["components"]["schemas"]
    assert schemas["tibial.answers"]["properties"]["age"]["maximum"] == 120
    chest = schemas["sick_child.conclusions"]["properties"]["goals"]["properties"]["chest"]
    assert chest["properties"]["value"]["enum"] == ["severe_pneumonia", "pneumonia", "cold", None]
    reply = server.request("/api/sick_child/run", {"answers": {"cough": True}}).json
    declared = schemas["sick_child.conclusions"]["properties"]
    assert reply.keys() == declared.keys()
    for name, goal in reply["goals"].items():
        assert goal.keys() <= declared["goals"]["properties"][name]["properties"].keys()


@pytest.mark.parametrize(("name", "call"), [(name, ("run", "consult")[place % 2]) for place, name in enumerate(CASES)])
def test_generated_requests_get_the_documented_replies(server, name, call):
    operation = schemathesis.openapi.from_url(f"{server.url}/openapi.json")[f"/api/{name}/{call}"]["POST"]
    checks = [not_a_server_error, status_code_conformance, response_schema_conformance]
    assert operation.Case(body={"answers": CASES[name]}).call_and_validate(checks=checks).status_code == 200

    @settings(max_examples=12, phases=[Phase.generate])
    @given(st.one_of([operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode]))
    def conforms(case):
        case.call_and_validate(checks=checks)

    conforms()


def _outcomes(document):
    return {name: (goal["value"], goal["settled"]) for name, goal in document["goals"].items()}, document["advice"]


@pytest.mark.parametrize("name", CASES)
def test_an_opened_trace_has_the_conclusions_that_it_was_saved_with(server, rule_files, name):
    result = hedgerow.load(rule_files[name]).run(CASES[name])
    opened = server.request(f"/-/{name}/open", result.trace({"patient": "A17"})).json
    reply = server.request(f"/api/{name}/consult", {"answers": opened["answers"]}).json
    assert (reply["question"], opened["about"]) == (None, {"patient": "A17"})
    assert _outcomes(reply) == _outcomes(result.as_json())
    assert "warning" not in opened["notices"]


def test_only_the_answers_of_a_trace_are_taken(server):
    other = hedgerow.loads("""
        input sugar: number unit "mg/dL"
        input thirst: yes/no
        rule theirs: if thirst or sugar > 1 then advise urgent "From the other rules."
    """)
    opened = server.request("/-/clinic/open", other.run({"sugar": 20, "thirst": True}).trace()).json
    assert opened["answers"] == {"thirst": True}
    assert "under other rules" in opened["notices"] and "was given in mg/dL" in opened["notices"]
    assert "From the other rules" not in json.dumps(opened)
    assert "not a Hedgerow trace" in server.request("/-/clinic/open", "{}").json["error"]


@pytest.mark.parametrize("name", CASES)
def test_the_form_is_drawn_with_and_without_answers(server, name):
    for answers in {}, CASES[name]:
        assert "<fieldset" in server.request(f"/-/{name}/form", {"answers": answers}).json["view"]


def test_the_form_asks_about_a_drug_only_once_it_is_listed(server):
    def form(answers):
        return server.request("/-/medication_review/form", {"answers": answers}).json["view"]

    assert "How much" not in form({})
    assert form({"takes": ["codeine", "warfarin"]}).count("How much") == 1


def test_answers_about_a_name_go_when_it_leaves_its_list(server):
    answers = {"?organism": ["o1", "o2"], "stain(o1)": "negative", "stain(o2)": "positive"}
    reply = server.request("/-/bacteremia/step", {"answers": answers, "given": {"?organism": ["o2"]}}).json
    assert reply["answers"] == {"?organism": ["o2"], "stain(o2)": "positive"}
