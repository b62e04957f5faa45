"""exp and log in plain arithmetic, since LLVM would call the C library for one lane at a time.

These are only ever compiled. They agree with `math` to within a few units in the last place.
"""

from math import floor, inf

ON_BITS = {
    "_low_bits_as_exponent": [("shl", 52)],
    "_exponent_as_low_bits": [("lshr", 52), ("or", 0x433 << 52)],
    "_mantissa": [("and", (1 << 52) - 1), ("or", 0x3FF << 52)],
}
"""What the functions below do to the 64 bits of a float."""
_BIASED = 2.0**52 + 1023
"""Adding it leaves a whole number, biased as an exponent is, in the lowest bits."""
_LOG_2_HIGH, _LOG_2_LOW = (
    0.6931471803691238,
    1.9082149292705877e-10,
)  # the first ends in zeros, so its multiples are exact
_low_bits_as_exponent = _exponent_as_low_bits = _mantissa = float


def _near_zero(x: float, twos: float) -> float:
    """exp(x − twos × ln 2) − 1, by Taylor's series."""
    r = x - twos * _LOG_2_HIGH - twos * _LOG_2_LOW
    s = r * r
    odd = 1.0 / 6.0 + s * (1.0 / 120.0 + s * (1.0 / 5040.0 + s * (1.0 / 362880.0 + s * (1.0 / 39916800.0))))
    even = 1.0 / 24.0 + s * (1.0 / 720.0 + s * (1.0 / 40320.0 + s * (1.0 / 3628800.0 + s * (1.0 / 479001600.0))))
    return r + s * (0.5 + r * (odd + s * s * s * s * s * (1.0 / 6227020800.0)) + s * even)


def exp(x: float) -> float:
    x = -750.0 if x < -750.0 else 710.0 if x > 710.0 else x
    twos = floor(x * 1.4426950408889634 + 0.5)
    half = floor(twos * 0.5)  # two factors, since 2 ** twos alone may be out of range
    scaled = (1.0 + _near_zero(x, twos)) * _low_bits_as_exponent(half + _BIASED)
    return scaled * _low_bits_as_exponent(twos - half + _BIASED)


def expm1(x: float) -> float:
    """For x at most 0."""
    x = -50.0 if x < -50.0 else x
    twos = floor(x * 1.4426950408889634 + 0.5)
    scale = _low_bits_as_exponent(twos + _BIASED)
    return scale * _near_zero(x, twos) + (scale - 1.0)


def log(x: float) -> float:
    """For x above 0: ln 2 for each halving that brings it near 1, and 2 artanh((m − 1) / (m + 1)) for what is left."""
    normal = x * 18014398509481984.0 if x < 1e-300 else x
    m, twos = _mantissa(normal), _exponent_as_low_bits(normal) - _BIASED - (54.0 if x < 1e-300 else 0.0)
    twos = twos + 1.0 if m > 1.4142135623730951 else twos
    m = m * 0.5 if m > 1.4142135623730951 else m
    z = (m - 1.0) / (m + 1.0)
    s = z * z
    q = s * s
    first = 2.0 / 3.0 + q * (2.0 / 7.0 + q * (2.0 / 11.0 + q * (2.0 / 15.0 + q * (2.0 / 19.0))))
    second = 2.0 / 5.0 + q * (2.0 / 9.0 + q * (2.0 / 13.0 + q * (2.0 / 17.0 + q * (2.0 / 21.0))))
    return twos * _LOG_2_HIGH + (z + z + (z * (s * first + q * second) + twos * _LOG_2_LOW)) if x < inf else x


def log1p(x: float) -> float:
    """The second term makes good what was rounded off 1 + x."""
    whole = 1.0 + x
    return log(whole) + (x - (whole - 1.0)) / whole
