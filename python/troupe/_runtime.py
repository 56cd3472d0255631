"""The runtime, and the requests that it takes."""

import asyncio
import os
import weakref
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, Literal, Self, Unpack

from . import _native
from ._bells import Bell, start_reading_mail
from ._errors import InvalidInput
from ._inputs import (
    Array,
    Audio,
    Patience,
    Script,
    input_of,
    is_slow_to_take,
    keyword_list,
    lexicon_entries,
    script_bytes,
)
from ._live import LiveStream
from ._options import (
    AlignOptions,
    ListenOptions,
    SpeakOptions,
    TranscribeOptions,
    TurnOptions,
    given,
)
from ._request import Request
from ._results import SpeakerTurn, Speech, Transcript, sound_fields, transcript_from
from ._streams import SegmentStream, SoundStream

Name = str | os.PathLike[str]


class Runtime:
    """Runs requests on shared models, which load on first use. Any thread or task may call it, and
    those that do so at once share its batches.

    The arguments are the command line's flags of the same names. `config` is a YAML file, which
    they beat.
    """

    def __init__(
        self,
        model: Name | None = None,
        *,
        voice: Name | None = None,
        lexicon: Name | None = None,
        device: str | None = None,
        precision: Literal["auto", "int8", "float32"] | None = None,
        padding: Literal["auto", "thin", "full"] | None = None,
        threads: int | None = None,
        max_batch: int | None = None,
        vad_model: Name | None = None,
        speaker_model: Name | None = None,
        config: Name | None = None,
    ) -> None:
        settings = {
            "model": model,
            "voice": voice,
            "lexicon": lexicon,
            "device": device,
            "precision": precision,
            "padding": padding,
            "threads": threads,
            "max_batch": max_batch,
            "vad_model": vad_model,
            "speaker_model": speaker_model,
        }
        texts = {name: str(_plain(value)) for name, value in settings.items() if value is not None}
        self._engine = _native.Engine.start(config, texts)
        # It also runs at exit, while the interpreter can still wake those who wait.
        self._stop = weakref.finalize(self, self._engine.stop)
        start_reading_mail()

    def close(self) -> None:
        """Ends the requests that are in flight with `Stopped`, and frees the models."""
        self._stop()

    @property
    def is_closed(self) -> bool:
        return not self._stop.alive

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        await asyncio.to_thread(self.close)

    def load(self, model: Name | None = None) -> None:
        """Loads a model ahead of use, and keeps it however long it is idle."""
        _load(partial(self._engine.load_model, {"model": _plain(model)}))

    def load_voice(self, voice: Name | None = None) -> None:
        _load(partial(self._engine.load_voice, {"voice": _plain(voice)}))

    def transcribe(self, audio: Audio, **options: Unpack[TranscribeOptions]) -> Transcript:
        return _transcript(self._hear(audio, given(options, TranscribeOptions)))

    async def transcribe_async(
        self, audio: Audio, **options: Unpack[TranscribeOptions]
    ) -> Transcript:
        return await self._transcript_async(audio, given(options, TranscribeOptions))

    def transcribe_stream(
        self, audio: Audio, **options: Unpack[TranscribeOptions]
    ) -> SegmentStream:
        """With speakers or split channels, the segments all come at the end."""
        return SegmentStream(self._hear(audio, given(options, TranscribeOptions), stream=True))

    def align(self, audio: Audio, script: Script, **options: Unpack[AlignOptions]) -> Transcript:
        """Times for a known text: a str, or the Path or bytes of a file of text, SRT or VTT."""
        fields = given(options, AlignOptions) | {"script": script_bytes(script)}
        return _transcript(self._hear(audio, fields))

    async def align_async(
        self, audio: Audio, script: Script, **options: Unpack[AlignOptions]
    ) -> Transcript:
        fields = given(options, AlignOptions) | {"script": script_bytes(script)}
        return await self._transcript_async(audio, fields)

    def speaker_turns(
        self, audio: Audio, **options: Unpack[TurnOptions]
    ) -> tuple[SpeakerTurn, ...]:
        """Who spoke when, with nothing transcribed."""
        return _transcript(self._hear(audio, given(options, TurnOptions) | _TURNS_ONLY)).turns

    async def speaker_turns_async(
        self, audio: Audio, **options: Unpack[TurnOptions]
    ) -> tuple[SpeakerTurn, ...]:
        return (
            await self._transcript_async(audio, given(options, TurnOptions) | _TURNS_ONLY)
        ).turns

    def speak(self, text: str, **options: Unpack[SpeakOptions]) -> Speech:
        """`text` is plain, or Markdown. The format is WAV unless another is named."""
        request = self._say(text, given(options, SpeakOptions))
        with request.waiting():
            sound = request.bell.until(request.job.whole_sound)
        return Speech(**sound_fields(sound), format=options.get("format") or "wav")

    async def speak_async(self, text: str, **options: Unpack[SpeakOptions]) -> Speech:
        request = self._say(text, given(options, SpeakOptions))
        with request.waiting():
            sound = await request.bell.until_async(request.job.whole_sound)
        return Speech(**sound_fields(sound), format=options.get("format") or "wav")

    def speak_stream(self, text: str, **options: Unpack[SpeakOptions]) -> SoundStream:
        """For playing as it comes. By default that is 16-bit PCM at 24 kHz, with no header."""
        fields = {"format": "pcm"} | given(options, SpeakOptions)
        return SoundStream(self._say(text, fields, stream=True))

    def listen(self, sample_rate: int, **options: Unpack[ListenOptions]) -> LiveStream:
        fields = _native_options(given(options, ListenOptions)) | {"sample_rate": sample_rate}
        line = _native.Line(fields)
        request = Request(self, partial(self._engine.listen, line, fields))
        return LiveStream(
            request, line, options.get("encoding") or "pcm16", options.get("channels") or 1
        )

    def _hear(
        self,
        audio: Audio,
        options: dict[str, Any],
        patience: Patience | None = None,
        stream: bool = False,
    ) -> Request:
        patience = patience or Patience(options.get("timeout"))
        fields = _native_options(options)
        source = input_of(audio, options.get("sample_rate"), patience, hold=stream)
        if (seconds := patience.seconds_left()) is not None:
            fields["timeout"] = seconds
        submit = partial(self._engine.hear, source.recording, fields, stream)
        request = Request(self, submit, source.name)
        request.warn(source.warnings)
        return request

    def _say(self, text: str, options: dict[str, Any], stream: bool = False) -> Request:
        if not isinstance(text, str):
            raise TypeError(f"text must be a str, not {type(text).__name__}")
        fields = _native_options(options) | {"text": text}
        return Request(self, partial(self._engine.speak, fields, stream))

    async def _transcript_async(self, audio: Audio, options: dict[str, Any]) -> Transcript:
        if is_slow_to_take(audio):
            patience = Patience(options.get("timeout"))
            try:
                request = await asyncio.to_thread(self._hear, audio, options, patience)
            finally:
                patience.give_up()
        else:
            request = self._hear(audio, options)
        with request.waiting():
            return _with_warnings(
                request, await request.bell.until_async(request.job.whole_transcript)
            )


_TURNS_ONLY = {"diarize": True, "turns_only": True}


def _transcript(request: Request) -> Transcript:
    with request.waiting():
        return _with_warnings(request, request.bell.until(request.job.whole_transcript))


def _with_warnings(request: Request, whole: dict[str, Any]) -> Transcript:
    request.warn(whole["warnings"])
    return transcript_from(whole | {"warnings": request.warnings})


def _load(start: Callable[[int], _native.Loading]) -> None:
    bell = Bell()
    loading = start(bell.number)
    bell.until(lambda: loading.is_done() or None)


def _plain(value: object) -> object:
    """A Path drops its "./", and must not then be taken for a name on the hub."""
    return os.path.abspath(value) if isinstance(value, os.PathLike) else value


def _sample_of_speaker(sample: Audio) -> _native.Recording:
    if isinstance(sample, Array):
        raise TypeError("known_speakers takes paths, bytes and file objects, and no array")
    return input_of(sample, None, Patience(), hold=True).recording


def _native_options(options: Mapping[str, Any]) -> dict[str, Any]:
    fields = dict(options) | {name: _plain(options.get(name)) for name in ("model", "voice")}
    if isinstance(options.get("speaker"), int):
        fields["speaker"] = str(options["speaker"])
    if "keywords" in options:
        fields["keywords"] = keyword_list(options["keywords"])
    if "lexicon" in options:
        fields["lexicon"] = lexicon_entries(options["lexicon"])
    names_speakers = "speakers" in options or bool(options.get("known_speakers"))
    diarize = options.get("diarize", names_speakers)
    if not isinstance(diarize, bool):
        raise TypeError("diarize must be True or False")
    if names_speakers and not diarize:
        raise InvalidInput("speakers and known_speakers cannot go with diarize=False")
    if diarize:
        count = options.get("speakers", "auto")
        fields["speakers"] = "-".join(
            map(str, count if isinstance(count, tuple | list) else [count])
        )
        fields["known_speakers"] = {
            name: _sample_of_speaker(sample)
            for name, sample in options.get("known_speakers", {}).items()
        }
    return fields
