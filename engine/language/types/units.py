"""Units: how people spell them, and converting between those of one dimension.

pint does the arithmetic, and never sees what a person wrote: it would take `gr` for grains and `Mg` for tonnes. Only
the spellings here are admitted. Pints, gallons, tons and calories are not, since each has more than one size.
"""

import re
from functools import cache, lru_cache
from typing import Any, NamedTuple
from unicodedata import normalize

from .spellings import is_same_unit

CURRENCIES = frozenset("£$€¥₹₩₪₦₱₺₽")
"""These are written before the number."""
POINT_CURRENCIES = frozenset("£$¥₹₩")
"""Where these are used, a comma groups thousands."""

_PREFIXES = {"k": "kilo", "": "", "d": "deci", "c": "centi", "m": "milli", "u": "micro", "mc": "micro"}
_PREFIXES |= {"n": "nano", "p": "pico", "f": "femto"}
_METRIC = {
    # Each symbol's name in pint, its prefixes, and its names in full.
    "g": ("gram", "k m u mc n p", "gram gramme"),
    "m": ("meter", "k c m u n", "metre meter"),
    "L": ("liter", "d c m u mc f", "litre liter"),
    "mol": ("mole", "m u mc n p", "mole"),
    "s": ("second", "m", "second sec"),
    "Pa": ("pascal", "k", "pascal"),
    "J": ("joule", "k", "joule"),
    "W": ("watt", "k", "watt"),
    "Wh": ("watt_hour", "k", ""),
    "Hz": ("hertz", "k", ""),
    "bar": ("bar", "m", ""),
    "Gy": ("gray", "c m", ""),
    "IU": ("international_unit", "k m u mc", ""),
    "U": ("enzyme_unit", "k m u", ""),
    "Eq": ("equivalent", "m u", ""),
}
_OTHERS = {
    "kilogram": "kgs kilo kilos",
    "gram": "gm gms",
    "pound": "lb lbs pound pounds",
    "ounce": "oz ounce ounces",
    "stone": "st stone stones",
    "inch": 'in inch inches "',
    "foot": "ft foot feet '",
    "yard": "yd yard yards",
    "mile": "mi mile miles",
    "milliliter": "cc mls",
    "minute": "min mins minute minutes",
    "hour": "h hr hrs hour hours",
    "day": "d day days",
    "week": "wk wks week weeks",
    "month": "mo mos month months",
    "year": "y yr yrs year years",
    "degree_Celsius": "°C C degC celsius centigrade",
    "degree_Fahrenheit": "°F F degF fahrenheit",
    "millimeter_Hg": "mmHg",
    "centimeter_H2O": "cmH2O",
    "hectopascal": "hPa",
    "psi": "psi",
    "kilocalorie": "kcal",
    "hectare": "ha hectare hectares",
    "acre": "acre acres",
}
_SHORT_FORMS = {"mph": "mi/h", "kph": "km/h", "mM": "mmol/L", "uM": "umol/L", "nM": "nmol/L"}
_PART = re.compile(r"(?P<times>\d+(?:\.\d+)?)?(?P<name>cmH2O|\D*?)\^?(?P<power>[23])?", re.IGNORECASE)


class Conversion(NamedTuple):
    factor: float = 1.0
    offset: float = 0.0

    def __call__(self, number: Any) -> Any:
        """Of a float or an array."""
        return number * self.factor + self.offset


def _plain(unit: str) -> str:
    """With `u` for `µ`, `2` for `²`, and no spaces."""
    text = normalize("NFKC", re.sub("″|”|''", '"', unit).replace("º", "°")).replace("μ", "u")
    text = re.sub(r"(?i)\bdeg(rees?)?\s+(?=[cf])", "", text)
    return "".join(re.sub("[′’]", "'", re.sub(r"(?i)\s+per\s+", "/", text)).split())


def is_spelling_of(written: str, unit: str) -> bool:
    return is_same_unit(_plain(written), _plain(unit))


@cache
def _spellings() -> dict[str, tuple[str, str]]:
    """From each spelling in lower case to that spelling and pint's name."""
    names = {word: name for name, words in _OTHERS.items() for word in words.split()}
    for symbol, (name, prefixes, words) in _METRIC.items():
        for prefix in ("", *prefixes.split()):
            full = [_PREFIXES[prefix] + word + ending for word in words.split() for ending in ("", "s")]
            names |= dict.fromkeys([prefix + symbol, *full], _PREFIXES[prefix] + name)
    return {word.lower(): (word, name) for word, name in names.items()}


def _parts(unit: str) -> list[tuple[float, str, int]] | None:
    """What stands before and after each `/`: a multiple, pint's name, and a power. `/24h` is (24, "hour", 1)."""
    text = _plain(unit)
    parts, usual = [], []
    for piece in (text := _SHORT_FORMS.get(text, text)).split("/"):
        part = _PART.fullmatch(piece)
        if part is None or (part["name"] and part["name"].lower() not in _spellings()):
            return None
        word, name = _spellings().get(part["name"].lower(), ("", ""))
        if len(word) == 1 and part["name"] != word and word not in "LCFg":  # `u` is no `U`, nor `M` a metre
            return None
        parts.append((float(part["times"] or 1), name, int(part["power"] or 1)))
        usual.append(piece[: part.start("name")] + word + piece[part.end("name") :])
    return parts if is_same_unit(text, "/".join(usual)) and all(times for times, _, _ in parts) else None


def is_unit(written: str) -> bool:
    return written in CURRENCIES or any(name for _, name, _ in _parts(written) or ())


@cache
def _registry() -> Any:
    import pint

    registry: Any = pint.UnitRegistry()
    registry.define("international_unit = [potency]")
    registry.define("equivalent = [valence]")
    return registry


@lru_cache(256)
def conversion(written: str, unit: str) -> Conversion | None:
    """None unless both are known, and alike in dimension part by part: `mg/kg` is no `mL/L`, though both are ratios."""
    if is_spelling_of(written, unit):
        return Conversion()
    ours, theirs = _parts(written), _parts(unit)
    if ours is None or theirs is None or len(ours) != len(theirs):
        return None
    factor = 1.0
    for index, ((times, name, power), (other_times, other, other_power)) in enumerate(zip(ours, theirs, strict=True)):
        ratio = times / other_times
        if (name, power) != (other, other_power):
            source, target = _registry().Unit(name) ** power, _registry().Unit(other) ** other_power
            if source.dimensionality != target.dimensionality:
                return None
            if name.startswith("degree"):
                if len(ours) > 1 or power != 1 or ratio != 1:
                    return None
                zero, hundred = (_registry().Quantity(x, name).m_as(other) for x in (0.0, 100.0))
                return Conversion((hundred - zero) / 100, zero)
            ratio *= _registry().Quantity(1.0, source).m_as(target)
        factor = factor / ratio if index else ratio
    return Conversion(factor)


def is_part_of(number: float, unit: str, larger: str) -> bool:
    """Whether an amount is less than one of a larger unit, as the 10 in of `5 ft 10 in` is."""
    convert = conversion(unit, larger)
    return convert is not None and not convert.offset and convert.factor < 1 and convert(number) < 1


def with_unit(digits: str, unit: str | None) -> str:
    """`5 mg`, `£5` or `−£5`."""
    if unit in CURRENCIES:
        return re.sub(r"^[−-]?", lambda sign: f"{sign[0]}{unit}", digits)
    return f"{digits} {unit}" if unit else digits
