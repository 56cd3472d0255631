import { correctedWords } from "./corrections.js";
import { element } from "./dom.js";
import { clock, percent } from "./format.js";

// A word of a lower probability is marked. The `doubts` benchmark tells how many are wrong.
const DOUBTFUL_BELOW = 0.75;
const LONGEST_LINE = 4000;

/** One segment of a transcript, whose text can be corrected. */
export class Line {
  node = element("div", { className: "line" });
  /** For each word that is shown: its `node`, `start` and `end`, and its `offset` in the text. */
  shown = [];

  #segment;
  #heard = [];
  #words;
  #text;
  #paragraph = element("p", { dir: "auto" });
  #nameTag;

  /**
   * Takes its words off the end of `unplaced`. Only the segment's text tells which words it has,
   * and whether spaces part them.
   */
  constructor(segment, unplaced, nameTag) {
    this.#segment = segment;
    this.#nameTag = nameTag ?? "";
    this.#text = segment.text.trim();
    for (let reached = 0; reached < this.#text.length && unplaced.length > 0;) {
      const at = this.#text.indexOf(unplaced.at(-1).word, reached);
      if (at < 0) break;
      this.#heard.push(unplaced.pop());
      reached = at + this.#heard.at(-1).word.length;
    }
    this.#words = this.#heard;
    this.node.append(element("time", {}, clock(segment.start)), this.#paragraph);
    this.#draw();
  }

  /** Its `segment` and `words` as in verbose JSON, or null if its text was removed. */
  get content() {
    if (!this.#text) return null;
    if (this.#words === this.#heard) return { segment: this.#segment, words: this.#words };
    const space = this.#segment.text.startsWith(" ") ? " " : "";
    const times = { start: this.#words[0].start, end: this.#words.at(-1).end };
    const segment = { ...this.#segment, ...times, text: space + this.#text, tokens: [] };
    return { segment, words: this.#words };
  }

  /**
   * Shows the text in a field, with the word of this node selected. When the field closes,
   * `onClose` gets whether the text has changed, and whether a key closed it.
   */
  edit(wordNode, onClose) {
    const field = element("textarea", { value: this.#text, dir: "auto", maxLength: LONGEST_LINE });
    field.setAttribute("aria-label", `Text at ${clock(this.#segment.start)}`);
    field.style.minHeight = `${this.#paragraph.offsetHeight}px`;
    const listening = new AbortController();
    const close = (text, byKey) => {
      listening.abort();
      const changes = text !== this.#text;
      if (changes) this.#correct(text);
      field.remove();
      this.#paragraph.hidden = false;
      onClose(changes, byKey);
    };
    const typed = () => field.value.toWellFormed().replace(/[^\S\u00A0\u202F]+/g, " ").trim();
    field.addEventListener("blur", () => {
      // It stays open while the user looks something up in another window.
      if (document.hasFocus()) close(typed(), false);
    }, { signal: listening.signal });
    field.addEventListener("keydown", (event) => {
      // An input method, as for Japanese, has its own use for these keys.
      if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
      event.preventDefault();
      close(event.key === "Enter" ? typed() : this.#text, true);
    });

    this.#paragraph.hidden = true;
    this.node.append(field);
    field.focus();
    const { offset } = this.shown.find(({ node }) => node === wordNode);
    field.setSelectionRange(offset, offset + wordNode.textContent.length);
  }

  /** It starts from what was heard each time, so a correction that is undone leaves no trace. */
  #correct(text) {
    const isAsHeard = text === this.#segment.text.trim();
    this.#text = text;
    this.#words = isAsHeard ? this.#heard : correctedWords(this.#heard, text);
    this.node.classList.toggle("corrected", !isAsHeard);
    this.#draw();
  }

  #draw() {
    this.#paragraph.replaceChildren(this.#nameTag);
    let reached = 0;
    this.shown = this.#words.map((word) => {
      const node = nodeOf(word);
      const offset = this.#text.indexOf(word.word, reached);
      this.#paragraph.append(this.#text.slice(reached, offset), node);
      reached = offset + word.word.length;
      return { node, offset, start: word.start, end: word.end };
    });
    this.#paragraph.append(this.#text.slice(reached));
    if (this.#text || this.#heard.length === 0) return;
    // Something must be left to play, and to correct again.
    const node = element("span", { className: "word removed" }, "Removed");
    this.#paragraph.append(node);
    this.shown = [{ node, offset: 0, start: this.#heard[0].start, end: this.#heard.at(-1).end }];
  }
}

function nodeOf({ word, probability, overlap }) {
  const node = element("span", { className: "word" }, word);
  const notes = [];
  if (overlap) {
    node.classList.add("overlap");
    notes.push("Two speak at once");
  }
  if (probability < DOUBTFUL_BELOW) {
    node.classList.add("doubtful");
    notes.push(`The model is ${percent(probability)} sure`);
  }
  if (notes.length > 0) node.title = notes.join(". ");
  return node;
}
