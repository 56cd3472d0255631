import { element } from "./dom.js";
import { clock } from "./format.js";
import { WordCursor } from "./word-cursor.js";

// A player may land just short of the time that it was sent to.
const SEEK_SLACK_SECONDS = 0.005;
// A word stays lit through a pause this long, so that the light does not flicker.
const LINGER_SECONDS = 0.5;
const JUMP_SECONDS = 5;
// Only the blocks in view are laid out, and a diarized recording comes all at once.
const LINES_IN_BLOCK = 12;

/** Timed text that grows, in which a word can be picked and the one being heard is lit. */
export class Transcript {
  #root;
  #speakers;
  #lastSpeaker;
  #words = [];
  #lit = null;
  #lastHeard = null;
  #followsEnd = true;
  #cursor;

  /** `onPick` gets the time at which the picked word starts. */
  constructor(root, speakers, onPick) {
    this.#root = root;
    this.#speakers = speakers;
    this.#cursor = new WordCursor(root, (node) => {
      onPick(this.#words.find((word) => word.node === node).start);
    });
    for (const interest of ["wheel", "pointerdown", "focusin"]) {
      root.addEventListener(interest, () => { this.#followsEnd = false; }, { passive: true });
    }
  }

  clear() {
    this.#root.replaceChildren();
    this.#words = [];
    this.#lastSpeaker = undefined;
    this.#followsEnd = true;
  }

  /** Adds a piece, given as verbose JSON. */
  append({ segments, words }) {
    if (segments.length === 0) return;
    const unplaced = words.toReversed();
    const lines = segments.map((segment) => this.#lineOf(segment, unplaced));
    for (let first = 0; first < lines.length; first += LINES_IN_BLOCK) {
      const block = lines.slice(first, first + LINES_IN_BLOCK);
      this.#root.append(element("div", { className: "piece" }, ...block));
    }
    if (segments[0].speaker) this.#followsEnd = false;
    this.#cursor.startAt(this.#words[0]?.node);
    requestAnimationFrame(() => {
      if (this.#followsEnd) this.#root.scrollTop = this.#root.scrollHeight;
    });
  }

  /** Lights the word at this time, or none for null. */
  highlight(time) {
    const word = time === null ? null : this.#wordAt(time + SEEK_SLACK_SECONDS);
    if (word === this.#lit) return;
    this.#lit?.node.classList.remove("heard");
    this.#lit = word;
    if (!word) return;
    word.node.classList.add("heard");

    // The view keeps up with the voice, but does not pull back a reader who has scrolled away.
    const before = this.#lastHeard;
    const jumped = !before || Math.abs(word.start - before.end) > JUMP_SECONDS;
    if (jumped || this.#shows(before.node)) this.#reveal(word.node);
    this.#lastHeard = word;
    this.#followsEnd = false;
  }

  /** Only the segment's text tells which words it has, and whether spaces part them. */
  #lineOf(segment, unplaced) {
    const text = element("p", { dir: "auto" });
    let rest = segment.text.trim();
    while (rest && unplaced.length > 0) {
      const at = rest.indexOf(unplaced.at(-1).word);
      if (at < 0) break;
      const { word, start, end, overlap } = unplaced.pop();
      const node = element("span", { className: "word" }, word);
      if (overlap) Object.assign(node, { className: "word overlap", title: "Two speak at once" });
      text.append(rest.slice(0, at), node);
      rest = rest.slice(at + word.length);
      this.#words.push({ start, end, node });
    }
    text.append(rest);
    const line = element("div", { className: "line" }, element("time", {}, clock(segment.start)));
    line.append(text);
    if (segment.speaker) this.#showSpeaker(segment.speaker, line, text);
    return line;
  }

  #showSpeaker(label, line, text) {
    line.classList.add("voiced", this.#speakers.colourOf(label));
    if (label !== this.#lastSpeaker) text.prepend(this.#speakers.nameTag(label));
    this.#lastSpeaker = label;
  }

  #wordAt(time) {
    let low = 0;
    let high = this.#words.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.#words[middle].start <= time) low = middle + 1;
      else high = middle;
    }
    const word = this.#words[low - 1];
    return word && time < word.end + LINGER_SECONDS ? word : null;
  }

  #shows(node) {
    const view = this.#root.getBoundingClientRect();
    const { top, bottom } = node.getBoundingClientRect();
    return top >= view.top && bottom <= view.bottom;
  }

  /** Unlike scrollIntoView, this leaves the page itself where it is. */
  #reveal(node) {
    if (this.#shows(node)) return;
    const view = this.#root.getBoundingClientRect();
    this.#root.scrollTop += node.getBoundingClientRect().top - view.top - view.height / 3;
  }
}
