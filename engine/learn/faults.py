"""The two usual kinds of `InputError` in learning."""

from functools import partial

from ..errors import InputError

bad_table = partial(InputError, code="bad-table")
bad_option = partial(InputError, code="bad-option")
