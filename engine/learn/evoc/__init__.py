"""EvoC: rules evolved from a table in two phases.

Phase 1 (`pool`) evolves single rules, whose genome is in `premises` and whose operators are in `variation`. Phase 2
evolves a whole rulebase from that pool: an ordered list (`ordering`), or a set of soft voting rules (`voting`).
`drafts` writes either as syntax, and `EvoCClassifier` ties the phases together.
"""

from .classifier import EvoCClassifier

__all__ = ["EvoCClassifier"]
