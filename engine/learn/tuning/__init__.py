"""Fitting the numbers of an author's rules to a table, while the rules stay as they are.

`parameters` finds the numbers that may move, and writes new ones into the text; `vetoes` holds some back. `cases` reads
a table into a program's inputs, and `programs` plans the rules so that each parameter is one more input. `targets` says
how far the goal is from the truth, and `fitting` makes that least. `tuner` keeps the tests passing and cross-validates
it all, and `support` names the rules that add nothing.
"""
