"""What a column's name says about its cells. Names are compared as words, so `patientID` is `patient id`."""

import re

_PEOPLE = (
    "patient|subject|subj|participant|person|client|customer|member|employee|student|user|owner|resident|"
    "donor|author|applicant|doctor|physician|surgeon|nurse|clinician|consultant|provider|gp|carer|kin|guardian|"
    "contact|paciente"
)
_RECORDS = "record|chart|case|encounter|account|hospital|serial|policy|insurance|security|card|licen[cs]e|accession"
_NUMBERED = "number|num|no|nr|nummer|ref"
_PERSONAL = (
    "(sur|fore|nick|first|last|full|given|family|middle|maiden|user|vor|nach) ?name|[fl]name|initials|nom|prénom|"
    "prenom|nombre|apellidos?|nome|cognome|naam|address( line)?|addr|street|adresse|anschrift|strasse|dirección|"
    "direccion|post(al)? ?code|zip ?(code)?|plz|(tele|cell)?phone|tel|telefon|telefono|teléfono|téléphone|mobile|fax|"
    "e ?mail|mrn|ssn|nhs|npi|passport|iban|uuid|guid|seqn|usubjid|[pe]id|dob|birth ?(date|day)|date of birth"
)
_THINGS = (
    "diagnosis|diagnoses|diag|dx|icd|snomed|loinc|cpt|atc|ndc|drg|rxnorm|disease|condition|procedure|drug|medicine|"
    "medication|treatment|test|organism|species|gene|country|nation|nationality|state|region|county|city|site|ward|"
    "hospital|clinic|department|specialty|product|brand|model|item|type|class|category|group|status|source|disposition|reason|"
    "cause|symptom|complaint|occupation|job|education|language|colou?r|month|day|arm|stage|grade"
)
_MEASURES = (
    "age|years?|days|months|hours|minutes|count|total|sum|amount|salary|income|wages?|pay|earnings|price|costs?|"
    "charges?|revenue|sales|balance|budget|loan|gain|loss|population|gdp|platelets?|plt|rbc|wbc|cells|copies|load|"
    "weight|height|length|area|volume|pressure|distance|dose|score|rate|level|size|bytes|duration"
)

_IDENTIFIES = re.compile(
    rf"\b({_PERSONAL}|{_PEOPLE})( ?({_NUMBERED}))?( (home|work|cell|primary|full|hash))?$"
    rf"|\b({_PEOPLE}|pat|pt) ?(name|id|code|key|{_NUMBERED})$"
    rf"|\b({_RECORDS}) ?({_NUMBERED}|id)$|^name of (the )?({_PEOPLE})"
)
_LABELS = re.compile(r"\b(name|id|identifier)$|^(id|name)\b")
_NUMBERS_ROWS = re.compile(rf"\b(id|index|key|code|{_NUMBERED})\b|^unnamed")
_COUNTS = re.compile(r"^(n|num|number of|no of|has|is)\b|\b(per|at|with|to|since)\b")
_THING = re.compile(rf"\b({_THINGS})\b")
_MEASURE = re.compile(rf"\b({_MEASURES})\b")
_CODE = re.compile(r"\b(icd|snomed|loinc|cpt|drg)\b|\bcode$")
_DIAGNOSIS = re.compile(r"\b(diagnosis|diag|dx)$")


def _words(name: str) -> str:
    """In lower case, and without digits or what is in brackets."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=.)\(.*", " ", name[:200].replace("#", " no"))
    return " ".join(re.findall(r"[^\W\d_]+", spaced.casefold()))


def names_a_person(name: str) -> bool:
    """As `surname`, `patient`, `home phone` and `record no` do, and `drug name` and `years at address` do not."""
    words = _words(name)
    if _COUNTS.search(words):
        return False
    return bool(_IDENTIFIES.search(words) or (_LABELS.search(words) and not _THING.search(words)))


def may_number_rows(name: str) -> bool:
    return bool(_NUMBERS_ROWS.search(_words(name)))


def names_things(name: str) -> bool:
    """Such as diagnoses, drugs or countries."""
    return bool(_THING.search(_words(name)))


def names_a_measure(name: str) -> bool:
    return bool(_MEASURE.search(_words(name)))


def names_codes(name: str) -> bool:
    """Whether its numbers are codes, as in `icd9` or `diagnosis code`."""
    return bool(_CODE.search(_words(name))) and not names_a_measure(name)


def may_name_codes(name: str) -> bool:
    return names_codes(name) or (bool(_DIAGNOSIS.search(_words(name))) and not names_a_measure(name))
