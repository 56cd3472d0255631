"""Speech to text and text to speech. Threads and tasks that share a runtime share its batches.

import troupe
print(troupe.transcribe("talk.mp3").text)
"""

from ._default import align, default_runtime, speak, transcribe
from ._errors import (
    DeadlineExceeded,
    Error,
    InternalError,
    InvalidInput,
    ModelUnavailable,
    Overloaded,
    Stopped,
)
from ._inputs import Audio
from ._live import LiveStream
from ._native import VERSION
from ._options import (
    AlignOptions,
    CueLimits,
    ListenOptions,
    SpeakOptions,
    TranscribeOptions,
    TurnOptions,
)
from ._results import (
    LiveEvent,
    Segment,
    Sound,
    SpeakerTurn,
    Speech,
    SpokenWord,
    Token,
    Transcript,
    UnscriptedSpeech,
    Word,
)
from ._runtime import Runtime
from ._streams import SegmentStream, SoundStream

__version__ = VERSION
__all__ = [
    "AlignOptions",
    "Audio",
    "CueLimits",
    "DeadlineExceeded",
    "Error",
    "InternalError",
    "InvalidInput",
    "ListenOptions",
    "LiveEvent",
    "LiveStream",
    "ModelUnavailable",
    "Overloaded",
    "Runtime",
    "Segment",
    "SegmentStream",
    "Sound",
    "SoundStream",
    "SpeakOptions",
    "SpeakerTurn",
    "Speech",
    "SpokenWord",
    "Stopped",
    "Token",
    "TranscribeOptions",
    "Transcript",
    "TurnOptions",
    "UnscriptedSpeech",
    "Word",
    "align",
    "default_runtime",
    "speak",
    "transcribe",
]

# Tracebacks and pickles then have the public names, which outlive any move between our files.
for _name in __all__:
    if isinstance(globals()[_name], type):
        globals()[_name].__module__ = __name__
