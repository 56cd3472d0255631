import { byId, element, setText } from "./dom.js";
import { Exports } from "./exports.js";
import { bytes, capitalised, clock, duration, percent } from "./format.js";
import { askForKey } from "./key-dialog.js";
import { chosenOptions } from "./options.js";
import { Player } from "./player.js";
import { Slots } from "./slots.js";
import { Speakers } from "./speakers.js";
import { Transcript } from "./transcript.js";
import { transcribe } from "./transcription.js";

// A browser opens six connections to a server, and the live picture needs some of them.
const connections = new Slots(4);

addEventListener("beforeunload", (event) => {
  if (document.querySelector(".job.unsaved")) event.preventDefault();
});

/** One file's card, from its upload to its subtitles. */
export class Job {
  card = byId("job-template").content.firstElementChild.cloneNode(true);

  #file;
  #speakers;
  #transcript;
  #player;
  #exports;
  #attempt;
  #lastPart;

  constructor(file) {
    this.#file = file;
    this.#speakers = new Speakers(this.#find(".speakers"));
    this.#transcript = new Transcript(this.#find(".transcript"), this.#speakers, {
      onPick: (time) => this.#player.playFrom(time),
      onCorrect: () => {
        this.#setUnsaved(true);
        this.#showDoubts();
      },
    });
    this.#exports = new Exports(this.#find(".exports"), this.#find(".export-problem"), file.name,
      () => this.#setUnsaved(false));
    this.#player = new Player(this.card, file, {
      onTime: (time) => this.#transcript.highlight(time),
      onUnplayable: () => this.#notify("warning", "This browser cannot play this file."),
    });

    this.card.setAttribute("aria-label", file.name);
    Object.assign(this.#find(".name"), { textContent: file.name, title: file.name });
    this.#find(".cancel").addEventListener("click", () => this.#attempt.abort());
    this.#find(".retry").addEventListener("click", () => this.#mayDiscard() && this.start());
    this.#find(".remove").addEventListener("click", () => this.#mayDiscard() && this.#remove());
    this.#find(".next-doubt").addEventListener("click", () => this.#transcript.nextDoubt());
    this.#find(".correct").addEventListener("click", () => this.#transcript.edit());
  }

  async start() {
    const options = chosenOptions();
    this.#reset();
    const { signal } = this.#attempt;
    try {
      await connections.run(() => this.#transcribe(options, signal), signal);
    } catch (error) {
      if (error.wantsKey && await askForKey()) {
        this.start();
      } else if (signal.aborted) {
        this.#end("Cancelled");
      } else {
        this.#end("Failed");
        this.#notify("bad", error.message);
      }
    }
  }

  #reset() {
    this.#attempt = new AbortController();
    this.#lastPart = null;
    this.#transcript.clear();
    this.#speakers.clear();
    this.#exports.offer(null);
    this.#setUnsaved(false);
    this.#find(".notices").replaceChildren();
    this.#showButton("cancel");
    this.#showProgress("Waiting", 0, bytes(this.#file.size));
  }

  async #transcribe(options, signal) {
    const startedAt = performance.now();
    const result = await transcribe(this.#file, options, {
      signal,
      onUpload: (share) => this.#showUpload(share),
      onPart: (part, expected) => this.#showPart(part, expected),
    });
    const taken = duration((performance.now() - startedAt) / 1000);
    const length = clock(this.#lastPart?.duration ?? 0);
    const language = options.translate ? "translated" : capitalised(this.#lastPart?.language ?? "");

    this.#exports.offer(() => this.#transcript.toJSON());
    result.warnings?.forEach((warning) => this.#notify("warning", warning));
    if (result.text) this.#end("Done", language, `${length} in ${taken}`);
    else this.#end("Done", `no speech in ${length}`);
  }

  #showUpload(share) {
    const size = bytes(this.#file.size);
    if (share < 1) this.#showProgress("Uploading", share, `${percent(share)} of ${size}`);
    else this.#showProgress("Transcribing", 0);
  }

  #showPart(part, expected) {
    const reached = part.duration;
    this.#lastPart = part;
    this.#transcript.append(part);
    this.#showDoubts();
    this.#player.setLength(Math.max(reached, expected ?? 0));
    if (expected) {
      const place = `${clock(reached)} of ${clock(expected)}`;
      this.#showProgress("Transcribing", reached / expected, place);
    } else {
      this.#showProgress("Transcribing", null, clock(reached));
    }
  }

  /** `share` is null if there is no telling how much is left. */
  #showProgress(phase, share, ...facts) {
    const bar = this.#find("progress");
    bar.hidden = false;
    if (share === null) bar.removeAttribute("value");
    else bar.value = share;
    this.#showPhase(phase, facts);
  }

  #end(phase, ...facts) {
    this.#find("progress").hidden = true;
    this.#showButton(phase === "Done" ? null : "retry");
    this.#showPhase(phase, facts);
  }

  #showPhase(phase, facts) {
    setText(this.#find(".phase"), phase);
    setText(this.#find(".facts"), facts.filter(Boolean).map((fact) => ` · ${fact}`).join(""));
  }

  /** Cancel and Try again share a place, and the focus must not be lost with the one that goes. */
  #showButton(name) {
    const buttons = [this.#find(".cancel"), this.#find(".retry")];
    const hadFocus = buttons.includes(document.activeElement);
    for (const button of buttons) button.hidden = !button.classList.contains(name);
    if (hadFocus) this.#find(`.${name ?? "play"}`).focus();
  }

  #showDoubts() {
    const count = this.#transcript.doubtCount;
    const button = this.#find(".next-doubt");
    setText(button, `${count} doubtful`);
    button.hidden = count === 0;
  }

  /** Corrections are only in the page until they are copied or downloaded. */
  #setUnsaved(isUnsaved) {
    this.card.classList.toggle("unsaved", isUnsaved);
  }

  #mayDiscard() {
    return !this.card.matches(".unsaved") || confirm("Discard your corrections?");
  }

  #notify(tone, message) {
    this.#find(".notices").append(element("p", { className: `notice ${tone}` }, message));
  }

  #remove() {
    this.#attempt.abort();
    this.#player.close();
    const neighbour = this.card.nextElementSibling ?? this.card.previousElementSibling;
    (neighbour?.querySelector(".remove") ?? byId("choose")).focus();
    this.card.remove();
  }

  #find(selector) {
    return this.card.querySelector(selector);
  }
}
