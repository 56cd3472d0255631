"""Reads a recording inside a worker, for the peers that cannot read every format themselves."""

import av  # type: ignore[import-not-found]
import numpy as np
from numpy.typing import NDArray

from bench.compare import SAMPLE_RATE

Sound = NDArray[np.float32]


def read_sound(path: str) -> Sound:
    resampler = av.AudioResampler("flt", "mono", SAMPLE_RATE)
    with av.open(path) as file:
        frames = [*file.decode(audio=0), None]
    return np.concatenate(
        [out.to_ndarray()[0] for one in frames for out in resampler.resample(one)]
    )
