"""What a column's name says about its cells. Only its subject counts: `psa at diagnosis` is about PSA."""

import re

_PERSON = (
    "patient|subject|participant|person|client|customer|employee|student|doctor|physician|surgeon|nurse|midwife|"
    "clinician|consultant|paciente"
)
_HOLDER = (
    "pat|pt|subj|user|member|owner|donor|provider|contact|mother|father|record|chart|case|encounter|account|hosp|"
    "hospital|study|lab|serial|policy|insurance|security|accession|sample|specimen|mobile"
)
_PERSONAL = (
    "(sur|fore|nick|first|last|full|given|family|middle|maiden|vor|nach|patienten|f|l) ?name|initials|nom|pr[eé]nom|"
    "nombre|apellido|nome|cognome|naam|姓名|post(al)? ?code|zip ?(code)?|plz|(tele|cell)?phone|tel|tel[eé]fono?|fax|"
    "e ?mail|mrn|urn|ssn|nhs|npi|passport|iban|[ug]uid|seqn|usubjid|[pe]id|dob|birth ?(date|day)|medical record"
)
_NUMBER = "id|identifier|number|num|no|nr|ref"
_IDENTIFIER = re.compile(
    rf"\b({_PERSONAL}|{_PERSON})( ?({_NUMBER}|name|code|key))?$|\b({_HOLDER}) ?({_NUMBER}|name)$"
    r"|^(name|last|id|identifier|record|chart|unnamed)$"
)
_OFTEN_PEOPLE = re.compile(r"\b(by|mother|father|kin|carer|gp|pt|address( line)?|street|adresse|direcci[oó]n)$")
_CODES = re.compile(r"\b(icd( cm)?|snomed( ct)?|loinc|cpt|drg|code)$|^((main|primary|secondary) )?(diagnosis|diag|dx)$")


def _subject(name: str) -> str:
    """Its words in lower case, up to a bracket or a preposition. `patientID` and `id of patient` are `patient id`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=.)\(.*", " ", name[:200].replace("#", " no"))
    words = re.sub(r"^(name|id) of (.*)", r"\2 \1", " ".join(re.findall(r"[^\W\d_]+", spaced.casefold())))
    return re.split(r" (?:of|at|in|on|per|with|to|since|from|for|and) |^(?:n|num) ", words)[0]


def names_a_person(name: str, text: bool = True) -> bool:
    """Or a record. A plural does so only over `text`, since numbers under `patients` are counts."""
    subject = _subject(name)
    return bool(_IDENTIFIER.search(subject) or (text and _IDENTIFIER.search(subject.removesuffix("s"))))


def may_name_a_person(name: str) -> bool:
    """As `referred by` and `address` do, which may as well hold a few kinds, such as urban and rural."""
    return bool(_OFTEN_PEOPLE.search(_subject(name)))


def names_codes(name: str) -> bool:
    return bool(_CODES.search(_subject(name)))
