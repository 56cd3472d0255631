"""The two speaker networks, with their real weights."""

import numpy as np
import pytest

from fixtures.speaker_model import speaker_model
from support import sound
from support.speaker_networks import SEGMENTATION, NetworkError, activity, outputs

NOBODY = 0
SINGLE_SPEAKERS = {1, 2, 3}


@pytest.fixture(scope="module")
def voices(librivox, cards, prompt) -> list[np.ndarray]:
    prompts = [prompt(name) for name in ("agent-alreadyon", "agent-incorrect")]
    return [
        np.concatenate([sound.load(clip.path) for clip in clips])
        for clips in (librivox, cards, prompts)
    ]


@pytest.fixture(scope="module")
def windows(voices) -> list[np.ndarray]:
    reader, _, operator = voices
    turns = np.concatenate([reader[:64000], np.zeros(32000), operator[:64000]])
    return [turns, reader[:160000], operator[:16000], np.zeros(160000), np.zeros(0)]


@pytest.fixture(scope="module")
def clips(voices) -> list[np.ndarray]:
    """Two of each voice."""
    return [half for voice in voices for half in np.array_split(voice, 2)]


def test_two_speakers_in_turn_have_different_classes(windows):
    turns, _, _, silence, nothing = activity(windows).argmax(axis=2)
    first, pause, second = (np.bincount(frames).argmax() for frames in np.split(turns, [240, 350]))
    assert pause == NOBODY
    assert first != second
    assert {first, second} <= SINGLE_SPEAKERS
    assert set(silence) == set(nothing) == {NOBODY}


def test_a_voice_is_nearest_to_itself(clips):
    embeddings = outputs(speaker_model(), clips)
    cosines = embeddings @ embeddings.T
    np.testing.assert_allclose(cosines.diagonal(), 1, atol=1e-5)
    same = np.kron(np.eye(3), np.ones((2, 2))) > 0
    assert cosines[same].min() > 0.6
    assert cosines[~same].max() < 0.4


def test_int8_gives_what_float32_does(windows, clips):
    agree = activity(windows).argmax(axis=2) == activity(windows, precision="float32").argmax(
        axis=2
    )
    assert agree.mean(axis=1).min() > 0.98
    products = outputs(speaker_model(), clips) * outputs(
        speaker_model(), clips, precision="float32"
    )
    assert products.sum(axis=1).min() > 0.99


def test_company_and_threads_do_not_change_a_result(windows, clips):
    longest = np.resize(clips[0], 480000)
    extremes = [longest, clips[2][:1600], longest[::-1], np.zeros(16000)]
    for model, sounds in (SEGMENTATION, windows[:3]), (speaker_model(), clips[:2] + extremes):
        alone = [outputs(model, [samples], threads=1)[0] for samples in sounds]
        assert np.array_equal(outputs(model, sounds * 2, threads=8), alone * 2)


@pytest.mark.parametrize(
    ("segments", "samples", "cause"),
    [
        (True, np.zeros(160001), "160001 samples, and this network takes 0 to 160000"),
        (False, np.zeros(1599), "1599 samples, and this network takes 1600 to 480000"),
        (False, np.zeros(480001), "480001 samples"),
        (True, np.array([0, np.nan]), "not numbers"),
    ],
)
def test_bad_sound_is_refused(segments, samples, cause):
    with pytest.raises(NetworkError, match=cause):
        outputs(SEGMENTATION if segments else speaker_model(), [samples])
