"""Samples in NumPy arrays. What could be read in two ways is refused."""

import operator
import struct

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import InvalidInput

INT16_SCALE = 32768
LOUDEST = 8
"""Decoders and filters overshoot full scale by a little. Integers cast to floats go far beyond."""
RATES = range(1000, 3_072_001)


def frames_of(samples: ArrayLike) -> NDArray[np.float32]:
    """With a column for each channel, and a full scale of 1."""
    array = np.asarray(samples)
    if array.ndim == 1:
        array = array[:, np.newaxis]
    elif array.ndim != 2 or not {1, 2} & set(array.shape):
        raise InvalidInput(
            f"an array of the shape {array.shape} is neither mono nor stereo; "
            "pass one recording, with its channels mixed or one of them chosen"
        )
    elif array.shape[1] not in (1, 2):
        array = array.T

    if array.dtype.kind == "i" and array.dtype.itemsize == 2:
        return np.ascontiguousarray(array / np.float32(INT16_SCALE), dtype="<f4")
    if array.dtype.kind != "f":
        raise InvalidInput(
            f"an array of {array.dtype} does not tell its full scale; "
            "pass int16, or floats from -1 to 1"
        )
    peak = _peak(array)
    if not np.isfinite(peak):
        raise InvalidInput("the array holds NaN or infinity")
    if peak > LOUDEST:
        raise InvalidInput(
            f"the array reaches {peak:g}, but full scale for floats is 1; "
            f"if its samples have 16 bits, divide it by {INT16_SCALE}"
        )
    return np.ascontiguousarray(array, dtype="<f4")


def doubts_of_scale(frames: NDArray[np.float32]) -> tuple[str, ...]:
    """True silence looks the same, so these cannot be errors."""
    if frames.size == 0 or (peak := _peak(frames)) > 1 / INT16_SCALE:
        return ()
    return (f"its peak is only {peak:g}; was it scaled twice, or cast to int16 with no scaling?",)


def as_wav(frames: NDArray[np.float32], rate: int) -> list[memoryview]:
    """The parts of a file. An array is then mixed, resampled and split just as a file is."""
    if operator.index(rate) not in RATES:
        raise InvalidInput(f"sample_rate must be {RATES[0]} to {RATES[-1]}, in Hz; it is {rate}")
    unknown_size, ieee_float, channels = 0xFFFF_FFFF, 3, frames.shape[1]
    header = struct.pack(
        "<4sI8sIHHIIHH4sI",
        *(b"RIFF", min(36 + frames.nbytes, unknown_size), b"WAVEfmt ", 16, ieee_float, channels),
        *(rate, 4 * channels * int(rate), 4 * channels, 32),
        *(b"data", min(frames.nbytes, unknown_size)),
    )
    return [memoryview(header), bytes_of(frames)]


def as_pcm(samples: ArrayLike, encoding: str, channels: int) -> memoryview:
    """For a live stream of that format."""
    frames = frames_of(samples)
    if frames.shape[1] != channels:
        raise InvalidInput(f"the stream has {channels} channels, and the array {frames.shape[1]}")
    if encoding == "float32":
        return bytes_of(frames)
    if encoding != "pcm16":
        raise InvalidInput(f"a stream of {encoding} takes bytes, and no array")
    scaled = np.rint(frames * INT16_SCALE).clip(-INT16_SCALE, INT16_SCALE - 1)
    return bytes_of(scaled.astype("<i2"))


def bytes_of(array: NDArray[np.generic]) -> memoryview:
    return array.reshape(-1).view(np.uint8).data


def _peak(array: NDArray[np.floating]) -> float:
    return float(np.maximum(array.max(initial=0), -array.min(initial=0)))
