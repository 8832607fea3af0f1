"""exp in single precision, in a form that loops can vectorise."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from ggmdesk.kernels import f32, inlined, intrinsic_for


@intrinsic_for(lambda bits: np.int32(bits).view(np.float32))
def _float_with_bits(_: Any, bits: Any) -> Any:
    return types.float32(types.int32), lambda _context, builder, _, given: builder.bitcast(given[0], ir.FloatType())


@inlined
def fast_exp(x: float) -> float:
    """Approximate exp(x) to about five digits, by range reduction and a Taylor series.

    Arguments beyond ±60 count as ±60.
    """
    power = min(max(x, f32(-60)), f32(60)) * f32(1.442695041)
    exponent = np.floor(power + f32(0.5))
    r = (power - exponent) * f32(0.693147181)
    series = f32(1) + r * (f32(1) + r * (f32(1 / 2) + r * (f32(1 / 6) + r * (f32(1 / 24) + r * f32(1 / 120)))))
    return _float_with_bits(np.int32((np.int32(exponent) + 127) << 23)) * series
