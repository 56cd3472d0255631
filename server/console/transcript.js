import { element } from "./dom.js";
import { Line } from "./line.js";
import { WordCursor } from "./word-cursor.js";

// A player may land just short of the time that it was sent to.
const SEEK_SLACK_SECONDS = 0.005;
// A word stays lit through a pause this long, so that the light does not flicker.
const LINGER_SECONDS = 0.5;
const JUMP_SECONDS = 5;
// A doubtful word is easier to judge after those that lead to it.
const LEAD_SECONDS = 1;
// Only the blocks in view are laid out, and a diarized recording comes all at once.
const LINES_IN_BLOCK = 12;

/** Timed text that grows, in which words can be picked and corrected, and the one heard is lit. */
export class Transcript {
  #root;
  #speakers;
  #lastSpeaker;
  #onPick;
  #onCorrect;
  #lines = [];
  #turns = [];
  #lastPart = {};
  #words = [];
  #lastDoubt = null;
  #lit = null;
  #lastHeard = null;
  #followsEnd = true;
  #cursor;

  /** `onPick` gets the time at which the picked word starts. */
  constructor(root, speakers, { onPick, onCorrect }) {
    this.#root = root;
    this.#speakers = speakers;
    this.#onPick = onPick;
    this.#onCorrect = onCorrect;
    this.#cursor = new WordCursor(root, {
      onPick: (node) => onPick(this.#wordOf(node).start),
      onEdit: () => this.edit(),
    });
    for (const interest of ["wheel", "pointerdown", "focusin"]) {
      root.addEventListener(interest, () => { this.#followsEnd = false; }, { passive: true });
    }
  }

  clear() {
    this.#root.replaceChildren();
    this.#lines = [];
    this.#turns = [];
    this.#words = [];
    this.#lastSpeaker = undefined;
    this.#followsEnd = true;
  }

  /** Adds a piece, given as verbose JSON. */
  append(part) {
    const { segments, words, turns = [] } = part;
    this.#lastPart = part;
    this.#turns = this.#turns.concat(turns);
    if (segments.length === 0) return;
    const unplaced = words.toReversed();
    const lines = segments.map((segment) => this.#lineOf(segment, unplaced));
    for (let first = 0; first < lines.length; first += LINES_IN_BLOCK) {
      const block = lines.slice(first, first + LINES_IN_BLOCK).map((line) => line.node);
      this.#root.append(element("div", { className: "piece" }, ...block));
    }
    if (segments[0].speaker) this.#followsEnd = false;
    this.#cursor.startAt(this.#words[0]?.node);
    requestAnimationFrame(() => {
      if (this.#followsEnd) this.#root.scrollTop = this.#root.scrollHeight;
    });
  }

  /** All of it as verbose JSON, with its corrections and the speakers' names. */
  toJSON() {
    const { task, language, duration } = this.#lastPart;
    const renamed = (item) => this.#speakers.renamed(item);
    const contents = this.#lines.map((line) => line.content).filter(Boolean);
    const segments = contents.map(({ segment }, id) => ({ ...renamed(segment), id }));
    const text = segments.map((segment) => segment.text).join("").trimStart();
    const words = contents.flatMap((content) => content.words.map(renamed));
    const turns = this.#turns.length > 0 ? this.#turns.map(renamed) : undefined;
    return { task, language, duration, text, segments, words, turns };
  }

  get doubtCount() {
    return this.#root.getElementsByClassName("doubtful").length;
  }

  /** Goes to the next doubtful word after the cursor, or else the first, and plays up to it. */
  nextDoubt() {
    const at = this.#words.findIndex(({ node }) => node === this.#cursor.word);
    const from = this.#words[at] === this.#lastDoubt || at > 0 ? at + 1 : 0;
    const isDoubtful = ({ node }) => node.classList.contains("doubtful");
    this.#lastDoubt = this.#words.slice(from).find(isDoubtful) ?? this.#words.find(isDoubtful);
    this.#cursor.moveTo(this.#lastDoubt.node).focus();
    this.#onPick(Math.max(0, this.#lastDoubt.start - LEAD_SECONDS));
  }

  /** Opens the cursor's line for correction. */
  edit() {
    const word = this.#cursor.word;
    const { start } = this.#wordOf(word);
    const line = this.#lines.find(({ node }) => node.contains(word));
    line.edit(word, (hasChanged, byKey) => {
      if (hasChanged) {
        this.#words = this.#lines.flatMap(({ shown }) => shown);
        this.#cursor.startAt((line.shown.find(({ end }) => end > start) ?? line.shown.at(-1)).node);
        this.#onCorrect();
      }
      if (byKey) this.#cursor.word.focus();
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
    const isEditing = this.#root.querySelector("textarea");
    if (!isEditing && (jumped || this.#shows(before.node))) this.#reveal(word.node);
    this.#lastHeard = word;
    this.#followsEnd = false;
  }

  #lineOf(segment, unplaced) {
    const { speaker } = segment;
    const isNewSpeaker = speaker && speaker !== this.#lastSpeaker;
    const line = new Line(segment, unplaced, isNewSpeaker ? this.#speakers.nameTag(speaker) : null);
    if (speaker) line.node.classList.add("voiced", this.#speakers.colourOf(speaker));
    this.#lastSpeaker = speaker;
    this.#lines.push(line);
    this.#words.push(...line.shown);
    return line;
  }

  #wordOf(node) {
    return this.#words.find((word) => word.node === node);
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
