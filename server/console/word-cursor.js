/**
 * Picks words by pointer or keyboard. Only the word under the cursor is a button, so a transcript
 * is one stop for Tab, and a screen reader reads the rest as plain text.
 */
export class WordCursor {
  #root;
  #word = null;

  constructor(root, { onPick, onEdit }) {
    this.#root = root;
    // Early, so that the browser gives it the focus, and draws no ring as it would for a script.
    root.addEventListener("pointerdown", ({ target }) => {
      if (target.matches(".word")) this.moveTo(target);
    });
    root.addEventListener("click", ({ target }) => {
      const selectsText = !getSelection().isCollapsed && getSelection().containsNode(target, true);
      if (target.matches(".word") && !selectsText) onPick(target);
    });
    root.addEventListener("dblclick", ({ target }) => {
      if (target.matches(".word")) onEdit(target);
    });
    root.addEventListener("keydown", (event) => {
      if (event.target !== this.#word || event.altKey || event.ctrlKey || event.metaKey) return;
      const destination = this.#destinationOf(event.key);
      if (destination) this.moveTo(destination).focus();
      else if (event.key === "Enter" || event.key === " ") onPick(this.#word);
      else if (event.key === "F2") onEdit(this.#word);
      else return;
      event.preventDefault();
    });
  }

  get word() {
    return this.#word;
  }

  /** Does nothing if the cursor already has a place. */
  startAt(word) {
    if (word && !this.#root.contains(this.#word)) this.moveTo(word);
  }

  moveTo(word) {
    this.#word?.removeAttribute("tabindex");
    this.#word?.removeAttribute("role");
    this.#word = word;
    word.tabIndex = 0;
    word.setAttribute("role", "button");
    return word;
  }

  #destinationOf(key) {
    const rightward = getComputedStyle(this.#word).direction === "rtl" ? -1 : 1;
    switch (key) {
      case "ArrowRight": return this.#step("word", rightward);
      case "ArrowLeft": return this.#step("word", -rightward);
      case "ArrowDown": return this.#step("line", 1).querySelector(".word");
      case "ArrowUp": return this.#step("line", -1).querySelector(".word");
      case "Home": return this.#step("word", -Infinity);
      case "End": return this.#step("word", Infinity);
      default: return null;
    }
  }

  /** The word or line that is this far from the cursor's, or else the first or last. */
  #step(kind, distance) {
    const all = Array.from(this.#root.querySelectorAll(`.${kind}`));
    const index = all.indexOf(this.#word.closest(`.${kind}`)) + distance;
    return all[Math.max(0, Math.min(index, all.length - 1))];
  }
}
