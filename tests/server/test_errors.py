"""Errors have OpenAI's shape, and a status that makes its SDK retry only when that can help."""

import openai
import pytest

from support.raw_client import FORM_TYPE, TRANSCRIPTIONS, form, upload_head
from support.server import eventually


@pytest.mark.parametrize(
    ("name", "value", "hint"),
    [
        ("response_format", "xml", "verbose_json"),
        ("temperature", "1.5", "0 to 1"),
        ("temperature", "nan", "0 to 1"),
        ("temperature", "0,2", "0 to 1"),
        ("seed", "-1", "from 0"),
        ("language", "xx", " de "),
        ("languages", "xx", " de "),
        ("stream", "maybe", "true"),
        ("include", "speakers", "logprobs"),
        ("timestamp_granularities", "letter", "word"),
    ],
)
def test_a_wrong_field_is_named_with_what_it_takes(http, silence, name, value, hint):
    error = http.transcribe(silence, **{name: value}).error(400)
    assert (error["param"], error["type"]) == (name, "invalid_request_error")
    assert value in error["message"]
    assert hint in error["message"]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("X-Priority", "101"),
        ("X-Priority", "high"),
        ("X-Deadline-Ms", "0"),
        ("X-Deadline-Ms", "1s"),
    ],
)
def test_a_wrong_header_is_named(http, silence, name, value):
    assert http.transcribe(silence, {name: value}).error(400)["param"] == name


def test_subtitles_cannot_be_streamed(http, silence):
    error = http.transcribe(silence, stream="true", response_format="srt").error(400)
    assert error["param"] == "stream"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, 'no field "file"'),
        (b"", "empty"),
        (b"%PDF-1.7", "PDF"),
        (b"#EXTM3U\nother.wav\n", "playlist"),
        (b"Dear Elinor,\n" * 99, "format"),
    ],
    ids=["none", "empty", "pdf", "playlist", "text"],
)
def test_a_file_with_no_sound_has_its_cause(http, content, cause):
    assert cause in http.transcribe(content).error(400)["message"]


@pytest.mark.parametrize(
    ("content_type", "body", "cause"),
    [
        ("application/json", b"{}", "multipart/form-data"),
        ("multipart/form-data", form(b"x"), "boundary"),
        ("multipart/form-data; boundary=other", form(b"x"), "boundary"),
        (FORM_TYPE, b"", "boundary"),
        (FORM_TYPE, form(b"x")[:-10], "closing boundary"),
        (FORM_TYPE, form(b"x").replace(b"Content-Disposition", b"Other"), "Content-Disposition"),
        (FORM_TYPE, form(b"x").replace(b' name="file";', b""), "no name"),
        (FORM_TYPE, form(b"x", **{"file[]": "y"}), "one file"),
    ],
    ids=["json", "bare", "mismatch", "empty", "cut", "headless", "nameless", "two"],
)
def test_a_form_that_is_not_well_formed_has_its_cause(http, content_type, body, cause):
    with http.connect() as connection:
        reply = connection.send(
            upload_head(len(body), {"Content-Type": content_type}), body
        ).reply()
    assert cause in reply.error(400)["message"]


def test_an_unknown_route_and_a_wrong_method(http):
    assert "/openapi.json" in http.get("/v1/chat/completions").error(404)["message"]
    http.get("/console/../openapi.json").error(404)
    for method, path, allowed in ("GET", TRANSCRIPTIONS, "POST"), ("PUT", "/health", "GET, HEAD"):
        reply = http.request(method, path)
        reply.error(405)
        assert reply.headers["allow"] == allowed


@pytest.mark.parametrize(
    ("status", "fields", "headers"),
    [
        (400, {"language": "xx"}, {}),
        (403, {}, {"Origin": "https://other.example"}),
        (404, {"model": "huge"}, {}),
        (413, {"prompt": "x" * 70_000}, {}),
        (504, {}, {"X-Deadline-Ms": "1"}),
    ],
    ids=lambda value: value if isinstance(value, int) else "",
)
def test_the_sdk_does_not_retry_what_would_fail_again(
    sdk_for, server, speech, status, fields, headers
):
    sdk = sdk_for(server, max_retries=2, default_headers=headers)
    with pytest.raises(openai.APIStatusError) as failure:
        sdk.audio.transcriptions.create(file=speech, **{"model": "whisper-1"} | fields)
    assert failure.value.status_code == status
    assert failure.value.response.request.headers["x-stainless-retry-count"] == "0"


def test_the_sdk_retries_a_429_until_there_is_room(start, sdk_for, silence, in_background):
    http = start("--max-requests", "1")
    create = sdk_for(http.server, max_retries=20).audio.transcriptions.with_raw_response.create
    with http.stall(form(silence)):
        call = in_background(create, file=silence, model="whisper-1")
        eventually(lambda: http.metric("http_requests_total", status="429"))
    assert call.result().retries_taken > 0
    assert call.result().parse().text == ""
