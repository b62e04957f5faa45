"""The consultation in a browser, and a JSON API. `application` makes the ASGI application that `hedgerow serve` runs.

A request passes `guard`, and `routes` finds its action in `actions`. That is done at once if it should be quick,
and otherwise by one of the `workers`. No part keeps anything of a case between requests.
"""

from .routes import application

__all__ = ["application"]
