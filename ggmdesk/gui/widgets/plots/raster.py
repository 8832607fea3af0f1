"""Thousands of smooth lines into one image. Qt takes 2 µs for a thin one, and 50 times as long for a wide one."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtGui import QColor, QImage

from ggmdesk.kernels import brief_kernel, inlined

_FAINT = 0.08  # nobody can see the steps in a line with less ink
_CHANNELS, _HALVES = np.uint64(0x00FF00FF00FF00FF), np.uint64(0x0080008000800080)


class Strokes(NamedTuple):
    """Lines that share one pen. Lengths are in the image's pixels."""

    lines: np.ndarray  # (n, 2 ends, xy)
    colour: str
    width: float
    opacity: float
    dash: float = 1e4
    gap: float = 0.0


def stroked(batches: Sequence[Strokes], width: int, height: int) -> QImage:
    """Draw antialiased lines on a transparent image, which is one pixel wider and taller than asked for."""
    image = QImage(width + 1, height + 1, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(0)
    pixels = np.frombuffer(image.bits(), np.uint32).reshape(height + 1, width + 1)
    for lines, colour, *numbers in batches:
        _stroke(pixels, np.ascontiguousarray(lines, float), QColor(colour).rgba(), *map(float, numbers))
    return image


def try_stroking() -> None:
    """Call the kernel once, so that it is ready before the first drawing."""
    stroked([Strokes(np.zeros((1, 2, 2)), "black", 1, 1)], 1, 1)


@inlined
def _unpack_channels(pixel: int) -> np.uint64:
    """Put a spare byte above each channel, so that one multiplication serves all four."""
    return (np.uint64(pixel) | np.uint64(pixel) << np.uint64(24)) & _CHANNELS


@inlined
def _blend(pixels: np.ndarray, at: int, ink: np.uint64, in_256ths: int) -> None:
    alpha, index = np.uint64(in_256ths), np.uint64(at)
    mixed = (_unpack_channels(pixels.flat[index]) * (np.uint64(256) - alpha) + ink * alpha + _HALVES) >> np.uint64(
        8
    ) & _CHANNELS
    pixels.flat[index] = np.uint32(mixed | mixed >> np.uint64(24))


@brief_kernel
def _stroke(
    pixels: np.ndarray, lines: np.ndarray, colour: int, width: float, opacity: float, dash: float, gap: float
) -> None:
    """Blend (n, 2 ends, xy) lines into (rows, columns) premultiplied ARGB pixels, in the manner of Wu (1991).

    It steps along each line's longer axis u, and inks the pixels that the line covers across it, in v.
    """
    ink, (n_rows, n_columns) = _unpack_channels(colour), pixels.shape
    for k in range(len(lines)):
        is_steep = abs(lines[k, 1, 1] - lines[k, 0, 1]) > abs(lines[k, 1, 0] - lines[k, 0, 0])
        u, v = (1, 0) if is_steep else (0, 1)
        n_u, n_v, u_step, v_step = (n_rows, n_columns, n_columns, 1) if is_steep else (n_columns, n_rows, 1, n_columns)
        first = int(lines[k, 1, u] < lines[k, 0, u])
        start, end, across = lines[k, first, u], lines[k, 1 - first, u], lines[k, first, v]
        if not end > start:
            continue
        slope = (lines[k, 1 - first, v] - across) / (end - start)
        slope += 1e-9 * (abs(slope) < 1e-9)
        stretch = np.sqrt(1 + slope * slope)
        # Thin lines are drawn one pixel wide, with the same amount of ink.
        is_smooth = width > 1.2 or opacity * width > _FAINT
        thickness = max(width * stretch, 1.0) if is_smooth else 1.0
        strength = int(256 * min(opacity * width * stretch / thickness, 1.0) + 0.5)
        across += (0.5 - start) * slope - thickness / 2  # of its border, in the pixels at u = 0
        entry, leave = (0.01 - across) / slope, (n_v - 1.01 - thickness - across) / slope
        low, high = max(start - 0.5, 0.0, min(entry, leave)), min(end - 0.5, n_u - 1.0, max(entry, leave))
        if not (high > low and np.isfinite(across) and thickness < n_v - 2):
            continue
        # Fixed point from here on: 2¹⁶ to a pixel, and 2³² for the border, whose errors add up.
        at, span = int(np.ceil(low)), int(thickness * 65536)
        border, rise = int((across + at * slope) * 2.0**32), int(slope * 2.0**32)
        period, drawn = int(max((dash + gap) / stretch, 1) * 65536) + 1, int(dash / stretch * 65536) + 1
        phase = int((at + 0.5 - start) * 65536) % period
        for origin in range(at * u_step, (int(high) + 1) * u_step, u_step):
            if not is_smooth:
                _blend(pixels, origin + (border + 2**31 >> 32) * v_step, ink, strength * (phase < drawn))
            elif phase < drawn:
                index, cover = origin + (border >> 32) * v_step, 65536 - (border >> 16 & 65535)
                _blend(pixels, index, ink, strength * cover + 32768 >> 16)
                left = span - cover
                while left > 65536:
                    index, left = index + v_step, left - 65536
                    _blend(pixels, index, ink, strength)
                _blend(pixels, index + v_step, ink, strength * left + 32768 >> 16)
            border += rise
            phase += 65536 - period * (phase + 65536 >= period)
