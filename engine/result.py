"""What users get for one case."""

from .inference.evaluation import Evaluation


class Result(Evaluation):
    """The conclusions of one case: `certainty`, `range`, `value` and `settled`, and the reasons for them."""

    __slots__ = ()
