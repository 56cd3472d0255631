import { element, setText } from "./dom.js";

const CONFIRMATION_MS = 1500;
const DOWNLOAD_START_MS = 60_000;

/** The buttons that copy and download a finished transcript. */
export class Exports {
  #buttons;
  #getResult = null;

  constructor(root, fileName) {
    const stem = fileName.replace(/(?<=.)\.[^.]*$/, "");
    this.#buttons = root.querySelectorAll("button");
    for (const button of root.querySelectorAll("[data-format]")) {
      const { format } = button.dataset;
      button.addEventListener("click", () => download(`${stem}.${format}`, this.#as(format)));
    }
    const copyButton = root.querySelector(".copy");
    copyButton.addEventListener("click", () => this.#copy(copyButton.querySelector("span")));
  }

  /** `getResult` gives `text`, `srt` and `vtt` as they are now, or is null while there are none. */
  offer(getResult) {
    this.#getResult = getResult;
    for (const button of this.#buttons) button.disabled = !getResult;
  }

  #as(format) {
    const result = this.#getResult();
    return format === "txt" ? `${result.text}\n` : result[format];
  }

  async #copy(label) {
    setText(label, await copy(this.#getResult().text) ? "Copied" : "Not allowed");
    setTimeout(() => setText(label, "Copy"), CONFIRMATION_MS);
  }
}

function download(name, text) {
  // Browsers add ".txt" to the name of anything that is typed as plain text.
  const url = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  element("a", { href: url, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(url), DOWNLOAD_START_MS);
}

async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // A page that came over plain HTTP from another machine has only the older way.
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
