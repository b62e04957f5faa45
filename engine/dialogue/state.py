"""Where a consultation stands. Commands read and change this, and a `Session` passes each line to them."""

from collections.abc import Iterable
from typing import Any

from ..explain.figures import counted
from ..explain.reasons.alerts import urgent_alerts
from ..explain.reasons.overview import Alert
from ..explain.what_if import compare
from ..inference.advice import Recommendation
from ..inference.cases.series import Series
from ..inference.consulting.consultation import Consultation
from ..inference.consulting.questions import Question
from ..result import Result
from ..rulebase import Rulebase
from .events import Alerts, Event, Notice
from .following import Steps, conversions
from .results import comparison_events, conclusion_events


class SessionState:
    def __init__(self, book: Rulebase, sensitivity: float = 0, files: bool = False, origin: str | None = None) -> None:
        self.book, self.sensitivity, self.files, self.origin = book, sensitivity, files, origin
        self.consultation = book.consult()
        self.own_files: list[str] = []
        """The traces of this consultation, which `save` may write again."""
        self.about: dict[str, str] = {}
        """Notes for its traces, such as whose case it is."""
        self.steps: Steps = "on"
        self.stopped = False
        """Whether the user said `done` while questions remained."""
        self.proving: str | None = None
        """The statement whose proof is shown once nothing more can be asked about it."""
        self.has_ended = False
        self._concluded: object = None
        self._offered = False
        self._alerts: dict[Recommendation, Alert] = {}

    @property
    def question(self) -> Question | None:
        return None if self.stopped and not self.consultation.is_aside else self.consultation.question

    @property
    def result(self) -> Result:
        """While a question is put, an input that has not been asked has not taken its default."""
        return self.consultation.progress if self.question else self.consultation.result

    def conclude(self, again: bool = False) -> list[Event]:
        """The conclusions, unless these very ones were the last given."""
        if self._concluded is self.consultation.case and not again:
            return []
        self._concluded = self.consultation.case
        return [Notice("Conclusions", "heading"), *conclusion_events(self.consultation.result, self.sensitivity)]

    def changes_since(self, before: Result) -> Iterable[Event]:
        return [*conversions(before, self.result), *comparison_events(compare(before, self.result))]

    def new_alerts(self) -> list[Event]:
        """The urgent advice that has been given since this was last asked, and any that was given and has lapsed."""
        earlier, self._alerts = self._alerts, urgent_alerts(self.result) if self.book.model.advice else {}
        standing = {word for given in self._alerts for word in (given.statement, given.text)}
        lapsed = [given.text for given in earlier if standing.isdisjoint((given.statement, given.text))]
        events: list[Event] = [Notice(f"No longer advised: “{text}”", "warning") for text in lapsed]
        new = [alert for alert in self._alerts.values() if alert not in earlier.values()]
        return [*events, Alerts(new)] if new else events

    def take_over(self, book: Rulebase, recorded: dict[str, Any], earlier: Rulebase) -> list[Event]:
        """Begin again under a rulebase, from those answers recorded under an `earlier` one that fit it."""
        from ..explain.traces.cases import restore_case

        case, faults = restore_case(book.model, recorded, earlier.model)
        self.consultation = Consultation(book.engine, case, names_all=recorded.get("finished", True))
        self.book, self.proving = book, None
        dropped = (Notice(f"Dropped an answer that no longer fits: {fault}", "warning") for fault in faults)
        whole = {symbol.name for symbol in case.lists} | {x.name for x, _ in case.subjects if isinstance(x, Series)}
        kept = len(whole) + sum(atom.name not in whole for atom in case.answers)
        return [Notice(f"Kept {counted(kept, 'answer')}."), *dropped]
