"""Cells of delimited text, straight into one matrix.

pandas and Arrow make an object of every column of every piece, which for wide tables takes several times as long as the
parsing. Only plain numbers are parsed here. Other cells are handed back.
"""

from fractions import Fraction

import numpy as np

from ggmdesk.kernels import as_index, inlined, kernel

ROW, COLUMN, START, STOP = range(4)
_BLANK, _TAB, _LINE_END, _QUOTE, _MINUS, _PLUS, _ZERO, _N, _A, _E = b' \t\n"-+0NAe'
_MAX_MANTISSA = 10**17  # later digits would not fit a 64-bit integer
_EXACT_MANTISSA, _EXACT_POWER = 2**53, 22
_MAX_POWER = 250  # further out, the halves of a product could overflow or underflow
# Each power of ten as the sum of two doubles.
_EXACT_POWERS = [Fraction(10) ** k for k in range(-_MAX_POWER, _MAX_POWER + 1)]
_POWERS = np.array([float(power) for power in _EXACT_POWERS])
_REMAINDERS = np.array([float(power - Fraction(float(power))) for power in _EXACT_POWERS])


@inlined
def _halves(number: float) -> tuple[float, float]:
    """Two doubles of 26 bits that add up to it, so that products of halves are exact."""
    high = np.int64(np.float64(number).view(np.int64) & -(2**27)).view(np.float64)
    return high, number - high


@inlined
def _scaled(mantissa: int, power: int) -> float:
    """The double nearest to mantissa × 10^power, from a product in twice the precision (Dekker 1971)."""
    if mantissa < _EXACT_MANTISSA and abs(power) <= _EXACT_POWER:
        scale = _POWERS[_MAX_POWER + abs(power)]
        return mantissa / scale if power < 0 else mantissa * scale
    rounded, scale = float(mantissa), _POWERS[_MAX_POWER + power]
    (a, b), (c, d) = _halves(rounded), _halves(scale)
    rest = (mantissa - np.int64(rounded)) * scale + rounded * _REMAINDERS[_MAX_POWER + power]
    return a * c + ((a * d + b * c) + (b * d + rest))


@inlined
def _parse_number(text: np.ndarray, at: int, decimal: int) -> tuple[float, int]:
    """The number that starts here and where it stops, or NaN."""
    is_negative = text[at] == _MINUS
    at += is_negative or text[at] == _PLUS
    mantissa, power, has_point, has_digit = 0, 0, False, False
    while True:
        digit = as_index(text[np.uint64(at)]) - _ZERO
        if np.uint64(digit) < 10:
            if mantissa < _MAX_MANTISSA:
                mantissa, power = 10 * mantissa + digit, power - has_point
            else:
                power += not has_point
            has_digit = True
        elif digit + _ZERO == decimal and not has_point:
            has_point = True
        else:
            break
        at += 1
    if has_digit and text[at] | 32 == _E:
        first = at + 1 + (text[at + 1] == _MINUS or text[at + 1] == _PLUS)
        stop, exponent = first, 0
        while _ZERO <= text[stop] <= _ZERO + 9 and exponent < 1000:
            stop, exponent = stop + 1, 10 * exponent + as_index(text[stop]) - _ZERO
        if stop > first:
            at, power = stop, power + (-exponent if text[at + 1] == _MINUS else exponent)
    if not has_digit or abs(power) > _MAX_POWER:
        return np.nan, at
    size = _scaled(mantissa, power)
    return -size if is_negative else size, at


@inlined
def _ends_cell(byte: int, separator: int) -> bool:
    return (byte == separator) | (byte == _LINE_END) | ((separator == _BLANK) & (byte == _TAB))


@kernel
def scan(
    text: np.ndarray, separator: int, decimal: int, is_name: np.ndarray, numbers: np.ndarray, widths: np.ndarray,
    spans: np.ndarray,
) -> tuple[int, int, int]:  # fmt: skip
    """Fill ``numbers`` (rows, columns) from UTF-8 bytes that end in a line end.

    ``spans`` (any, 4) gets the row, column, start and stop of cells that are not plain numbers, and of all those in
    columns for which ``is_name``. ``widths`` (rows,) gets each row's number of cells, up to its last that is not empty.
    Return how many rows, spans and bytes are complete. A row is incomplete if a quotation mark in it is still open.
    """
    row = column = at = n_spans = done_spans = done = 0
    width = len(is_name)
    widths[0] = 0
    while at < len(text):
        start = at
        value, at = _parse_number(text, at, decimal if decimal != separator else -1)
        # Most cells are a bare number with more cells after it.
        if text[np.uint64(at)] == separator and value == value and column < width and not is_name[np.uint64(column)]:
            numbers[np.uint64(row), np.uint64(column)] = value
            column, at, widths[np.uint64(row)] = column + 1, at + 1, column + 1
            continue
        at = start
        while text[at] == _BLANK or (separator == _BLANK and text[at] == _TAB):
            at += 1
        start, is_quoted = at, text[at] == _QUOTE
        value, at = _parse_number(text, at + is_quoted, decimal if is_quoted or decimal != separator else -1)
        is_plain = value == value
        if at == start and text[at] == _N and text[at + 1] == _A:
            at, is_plain = at + 2, True
        if is_quoted:
            is_plain &= text[at] == _QUOTE and text[at + 1] != _QUOTE
            while text[at] != _QUOTE or text[at + 1] == _QUOTE:
                at += 1 + (text[at] == _QUOTE)
                if at == len(text):
                    return row, done_spans, done
            at += 1
        while not _ends_cell(text[at], separator):
            is_plain &= text[at] == _BLANK
            at += 1
        if at > start + 2 * is_quoted:
            widths[row] = column + 1
            if column < width and (is_name[column] or not is_plain):
                spans[n_spans, ROW], spans[n_spans, COLUMN] = row, column
                spans[n_spans, START], spans[n_spans, STOP] = start, at
                n_spans += 1
        if column < width:
            numbers[row, column] = value if is_plain else np.nan
        column += 1
        at += 1
        if text[at - 1] == _LINE_END:
            for rest in range(column, width):
                numbers[row, rest] = np.nan
            row, column, done_spans, done = row + 1, 0, n_spans, at
            if row == len(numbers):
                break
            widths[row] = 0
    return row, done_spans, done
