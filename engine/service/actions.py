"""What a request can ask of a rulebase. An action is a function of the rulebase and the body alone."""

import logging
from collections.abc import Callable

from ..errors import HedgerowError, InputError, RuleError
from ..rulebase import Rulebase
from . import api
from .messages import Reply, refusal, without_message
from .pages import opening, signoff, views

Action = Callable[[Rulebase, bytes], Reply]

API_ACTIONS: dict[str, Action] = {"run": api.run, "consult": api.consult}
PAGE_ACTIONS: dict[str, Action] = {
    "step": views.step,
    "form": views.form,
    "summary": views.summary,
    "preview": views.preview,
    "check": views.check,
    "explain": views.explain,
    "report": views.report,
    "trace": views.trace,
    "open": opening.open_trace,
}
_ACTIONS = API_ACTIONS | PAGE_ACTIONS | {"rules": signoff.contents}


def perform(action: str, book: Rulebase, body: bytes) -> Reply:
    try:
        return _ACTIONS[action](book, body)
    except InputError as error:
        return refusal(
            400 if error.code == "not-json" else 422, error.code, str(error), error.input, error.advice.meant
        )
    except RuleError as error:  # the case takes the rules past a limit
        return refusal(422, error.diagnostics[0].code, error.diagnostics[0].advised)
    except HedgerowError as error:
        return refusal(422, "failed", str(error))
    except Exception as error:
        logging.getLogger("hedgerow").error(without_message(error))
        return refusal(500, "internal", "Hedgerow failed on this request; the server's log says where")
