"""Hedgerow: fuzzy hedges, certainty factors and backward chaining in one rule language.

`load` or `loads` gives a `Rulebase`. Its `run` gives a `Result`, its `run_table` scores a table, and its `consult`
begins a `Consultation`. Mistakes in rules raise `RuleError`, and mistakes in a case raise `InputError`.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import Diagnostic, HedgerowError, InputError, RuleError
from .inference.consulting.consultation import Consultation
from .inference.consulting.questions import Question
from .result import Result
from .rulebase import Rulebase, load, loads
from .version import VERSION

if TYPE_CHECKING:
    from .authoring.importing.files import import_file
    from .authoring.testing.running import run_tests
    from .replaying import replay

__version__ = VERSION
__all__ = [
    "Consultation",
    "Diagnostic",
    "HedgerowError",
    "InputError",
    "Question",
    "Result",
    "RuleError",
    "Rulebase",
    "import_file",
    "load",
    "loads",
    "replay",
    "run_tests",
]
_ON_FIRST_USE = {
    "from_skfuzzy": ".authoring.importing.from_skfuzzy",
    "import_file": ".authoring.importing.files",
    "replay": ".replaying",
    "run_tests": ".authoring.testing.running",
}


def __getattr__(name: str) -> Any:
    if name == "learn":
        return import_module(".learn", __name__)
    if name not in _ON_FIRST_USE:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_ON_FIRST_USE[name], __name__), name)
