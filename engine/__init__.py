"""Hedgerow: fuzzy hedges, certainty factors and backward chaining in one rule language.

`load` or `loads` gives a `Rulebase`. Its `run` gives a `Result`, its `run_table` scores a table, and its `consult`
begins a `Consultation`. Mistakes in rules raise `RuleError`, and mistakes in a case raise `InputError`.
"""

from .errors import Diagnostic, HedgerowError, InputError, RuleError
from .inference.consultation import Consultation
from .inference.questions import Question
from .result import Result
from .rulebase import Rulebase, load, loads
from .version import VERSION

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
    "load",
    "loads",
]
