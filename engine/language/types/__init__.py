"""The types of value. Each module here but `value_type` and `spellings` defines one, and is found by being here."""

from importlib import import_module
from pkgutil import iter_modules

from .value_type import ValueType

for module in iter_modules(__path__):
    import_module(f".{module.name}", __name__)

_classes = ValueType.__subclasses__()
for _class in _classes:  # the list grows on the way
    _classes += _class.__subclasses__()

TYPES = {type_.kind: type_ for type_ in _classes if "kind" in vars(type_)}
TYPE_EXAMPLES = [f"{type_.keyword} {type_.example}".strip() for type_ in TYPES.values()]
