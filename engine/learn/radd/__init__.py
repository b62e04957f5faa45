"""RADD: a radial-basis network from symptoms to diseases, written out as rules.

`encoding` lays the examples out as a matrix, `network` scores and trains units on it, and `growth` adds units until
the error goal is met. `units` rounds them, and `rules` writes each as a rule. `updating` brings in corrected cases.
"""

from .classifier import RADDClassifier

__all__ = ["RADDClassifier"]
