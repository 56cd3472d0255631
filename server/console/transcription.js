import { ApiError, authorization } from "./api.js";
import { EventStream } from "./event-stream.js";

/**
 * Transcribes a file, and resolves to its `text` and `warnings`. `onUpload` gets the share that
 * is sent; `onPart` gets each piece as verbose JSON, and the file's length if it states one.
 * `signal` hangs up, which cancels the work.
 */
export function transcribe(file, options, { signal, onUpload, onPart }) {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    // Unlike fetch, this tells how far an upload has come.
    const request = new XMLHttpRequest();
    const stream = new EventStream();

    const readEvents = () => {
      if (request.status !== 200) return;
      for (const event of stream.take(request.responseText)) {
        if (event.error) reject(new ApiError(event.error.message));
        else if (event.part) onPart(event.part, event.expected_duration);
        else if (event.type === "transcript.text.done") resolve(event);
      }
    };

    request.upload.addEventListener("progress", ({ loaded, total }) => onUpload(loaded / total));
    request.addEventListener("progress", readEvents);
    request.addEventListener("loadend", () => {
      readEvents();
      reject(failureOf(request)); // Does nothing if the stream had a proper ending.
    });
    signal.addEventListener("abort", () => request.abort());

    request.open("POST", `v1/audio/${options.translate ? "translations" : "transcriptions"}`);
    for (const header of Object.entries(authorization())) request.setRequestHeader(...header);
    request.send(formOf(file, options));
  });
}

function formOf(file, { model, language, diarize }) {
  const form = new FormData();
  form.append("model", model);
  form.append("language", language);
  if (diarize) form.append("speakers", "auto");
  form.append("stream", "true");
  form.append("response_format", "verbose_json");
  form.append("timestamp_granularities[]", "word");
  form.append("file", file);
  return form;
}

function failureOf({ status, responseText }) {
  if (status > 200) return ApiError.fromReply(status, responseText);
  return new ApiError("The connection to the server was lost, or the file could not be read.");
}
