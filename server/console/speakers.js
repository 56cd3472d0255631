import { element } from "./dom.js";

const COLOURS = 8;
const LONGEST_NAME = 64;

/** The speakers of one transcript: a colour for each, and a field in which to rename them. */
export class Speakers {
  #root;
  #byLabel = new Map();

  constructor(root) {
    this.#root = root;
  }

  clear() {
    this.#root.replaceChildren();
    this.#byLabel.clear();
  }

  /** The class that gives an element the colour of the speaker whom the server calls `label`. */
  colourOf(label) {
    return this.#find(label).colour;
  }

  /** An element that shows the speaker's name, also after it is changed. */
  nameTag(label) {
    const tag = element("bdi", { className: "speaker-name" }, this.#nameOf(label));
    this.#find(label).tags.push(tag);
    return tag;
  }

  /** A segment, word or turn, with the name that has been typed for its speaker if it has one. */
  renamed(item) {
    return item.speaker ? { ...item, speaker: this.#nameOf(item.speaker) } : item;
  }

  #nameOf(label) {
    return this.#find(label).field.value.trim() || label;
  }

  #find(label) {
    if (!this.#byLabel.has(label)) this.#add(label);
    return this.#byLabel.get(label);
  }

  #add(label) {
    const colour = `voice-${this.#byLabel.size % COLOURS}`;
    const field = element("input", {
      type: "text",
      className: colour,
      value: label,
      placeholder: label,
      maxLength: LONGEST_NAME,
      title: "Type a name",
    });
    const tags = [];
    field.setAttribute("aria-label", `Name of ${label}`);
    field.addEventListener("focus", () => field.select());
    field.addEventListener("input", () => {
      for (const tag of tags) tag.textContent = this.#nameOf(label);
    });
    this.#byLabel.set(label, { colour, field, tags });
    this.#root.append(field);
  }
}
