// In scripts without spaces each character is compared by itself, with the marks after it.
const UNSPACED = ["Han", "Hiragana", "Katakana", "Thai", "Lao", "Khmer", "Myanmar", "Tibetan"]
  .map((script) => `\\p{Script_Extensions=${script}}`).join("");
const TOKEN = new RegExp(`[${UNSPACED}][\\p{M}\\p{P}]*|[^\\s${UNSPACED}]+`, "gu");

/**
 * The words of a line's corrected `text`, with times from the `heard` words, of which there is at
 * least one. A word that is still there keeps its own, whatever its case and punctuation. New words
 * share the time of those that they replace, or else the pause in which they stand.
 */
export function correctedWords(heard, text) {
  const old = heard.flatMap((word) => spread(word.word.match(TOKEN) ?? [], word, word));
  const typed = text.match(TOKEN) ?? [];
  const words = [];
  let [oldFrom, typedFrom] = [0, 0];
  const pairs = commonPairs(old.map(({ word }) => bare(word)), typed.map(bare));
  for (const [oldAt, typedAt] of [...pairs, [old.length, typed.length]]) {
    const [before, kept] = [old[oldFrom - 1], old[oldAt]];
    const span = oldAt > oldFrom
      ? { start: old[oldFrom].start, end: old[oldAt - 1].end }
      : { start: before?.end ?? heard[0].start, end: kept?.start ?? heard.at(-1).end };
    const fields = { ...(old[oldFrom] ?? heard.at(-1)), probability: 1 };
    words.push(...spread(typed.slice(typedFrom, typedAt), span, fields));
    if (kept && kept.word === typed[typedAt]) words.push(kept);
    else if (kept) words.push({ ...kept, word: typed[typedAt], probability: 1 });
    [oldFrom, typedFrom] = [oldAt + 1, typedAt + 1];
  }
  return words;
}

function bare(token) {
  return token.normalize().replace(/\p{P}/gu, "").toLowerCase();
}

/** Words with these `fields`, which share a span of time by their lengths. */
function spread(tokens, { start, end }, fields) {
  const length = tokens.join("").length;
  const timeAt = (at) => Math.round(1000 * (start + Math.max(0, end - start) * at / length)) / 1000;
  let reached = 0;
  return tokens.map((word) => {
    reached += word.length;
    return { ...fields, word, start: timeAt(reached - word.length), end: timeAt(reached) };
  });
}

/** The indices in both lists of their longest common subsequence. */
function commonPairs(one, other) {
  const longest = Array.from({ length: one.length + 1 }, () => new Uint16Array(other.length + 1));
  for (let i = one.length - 1; i >= 0; i -= 1) {
    for (let j = other.length - 1; j >= 0; j -= 1) {
      longest[i][j] = one[i] === other[j]
        ? longest[i + 1][j + 1] + 1
        : Math.max(longest[i + 1][j], longest[i][j + 1]);
    }
  }
  const pairs = [];
  for (let [i, j] = [0, 0]; i < one.length && j < other.length;) {
    if (one[i] === other[j]) pairs.push([i++, j++]);
    else if (longest[i + 1][j] >= longest[i][j + 1]) i += 1;
    else j += 1;
  }
  return pairs;
}
