import { postForm } from "./api.js";
import { element, setNotice, setText } from "./dom.js";
import { askForKey } from "./key-dialog.js";

const CONFIRMATION_MS = 1500;
const DOWNLOAD_START_MS = 60_000;

/** The buttons that copy and download a finished transcript. */
export class Exports {
  #root;
  #problem;
  #stem;
  #onSaved;
  #getTranscript = null;

  /** `problem` is a notice. `onSaved` is called when the user has the transcript as it is now. */
  constructor(root, problem, fileName, onSaved) {
    this.#root = root;
    this.#problem = problem;
    this.#stem = fileName.replace(/(?<=.)\.[^.]*$/, "");
    this.#onSaved = onSaved;
    for (const button of root.querySelectorAll("[data-format]")) {
      const { format } = button.dataset;
      button.addEventListener("click", () => this.#attempt(() => this.#download(format)));
    }
    const label = root.querySelector(".copy span");
    label.parentNode.addEventListener("click", () => this.#attempt(() => this.#copy(label)));
  }

  /** `getTranscript` gives verbose JSON with its corrections, or is null while there is none. */
  offer(getTranscript) {
    this.#getTranscript = getTranscript;
    for (const button of this.#root.querySelectorAll("button")) button.disabled = !getTranscript;
    this.#root.querySelector("[data-format=rttm]").hidden = !getTranscript?.().turns;
  }

  async #attempt(work) {
    setNotice(this.#problem, "");
    try {
      await work();
    } catch (error) {
      if (error.wantsKey && await askForKey()) this.#attempt(work);
      else setNotice(this.#problem, error.message);
    }
  }

  /** The server makes the other formats, so they are the same as the command line's. */
  async #as(format) {
    const json = JSON.stringify(this.#getTranscript());
    if (format === "json") return `${json}\n`;
    const form = new FormData();
    form.append("response_format", format === "txt" ? "text" : format);
    form.append("file", new Blob([json]), `${this.#stem}.json`);
    return postForm("v1/transcripts/format", form);
  }

  async #download(format) {
    download(`${this.#stem}.${format}`, await this.#as(format));
    if (format !== "rttm") this.#onSaved();
  }

  async #copy(label) {
    const copied = await copy(this.#as("txt").then((text) => text.trimEnd()));
    if (copied) this.#onSaved();
    setText(label, copied ? "Copied" : "Not allowed");
    setTimeout(() => setText(label, "Copy"), CONFIRMATION_MS);
  }
}

function download(name, text) {
  // Browsers add ".txt" to the name of anything that is typed as plain text.
  const url = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  element("a", { href: url, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(url), DOWNLOAD_START_MS);
}

/** Takes a promise, since Safari allows a copy only at once after the click. */
async function copy(promisedText) {
  try {
    await navigator.clipboard.write([new ClipboardItem({ "text/plain": promisedText })]);
    return true;
  } catch {
    // A page that came over plain HTTP from another machine has only the older way.
    const text = await promisedText;
    const fill = (event) => {
      event.clipboardData.setData("text/plain", text);
      event.preventDefault();
    };
    document.addEventListener("copy", fill);
    const copied = document.execCommand("copy");
    document.removeEventListener("copy", fill);
    return copied;
  }
}
