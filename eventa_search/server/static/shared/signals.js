// Why a hit ranks where it does.
import { el, table } from "./dom.js";

const MEANINGS = {
  article: "How well its article matches",
  few_photos: "How few photos the article has",
  position: "The text beside the photo",
  caption: "The photo’s own caption",
  adapter: "What the photo shows",
  trained: "What the photo shows, as trained",
  clip: "What the photo shows, by CLIP",
  likelihood: "The description as its caption",
  bm25: "Words in common",
  passages: "The meaning of the best passage",
  fusion: "Words and meaning together",
  coverage: "How many of the words it has",
  best_passage: "Words and meaning in one passage",
  passage_bm25: "Words in common with one passage",
  lead: "The article’s opening",
  pairs: "Words side by side",
  title: "The headline",
  captions: "The article’s captions",
  date: "The dates that the description names",
  cross_encoder: "A close reading of the best passage",
  photos: "Overall likeness",
  frame: "Likeness, frame to frame",
  sift: "Matching points",
  orb: "Matching points, by ORB",
  patches: "Matching patches",
  agreement: "Detail that agrees, once lined up",
};

function row([name, { rank, score, contribution }], largest) {
  const bar = el("span", { class: contribution < 0 ? "share against" : "share" });
  bar.style.width = `${(3 * Math.abs(contribution)) / largest}rem`;
  const adds = contribution ? [bar, `${contribution > 0 ? "+" : "−"}${Math.abs(contribution).toFixed(2)}`] : "";
  return [el("span", { title: name }, Object.hasOwn(MEANINGS, name) ? MEANINGS[name] : name), rank, score.toFixed(2).replace("-", "−"), adds];
}

export function reasons({ signals }) {
  const ordered = Object.entries(signals).sort(([, a], [, b]) => b.contribution - a.contribution);
  const adding = ordered.filter(([, signal]) => signal.contribution);
  const others = ordered.filter(([, signal]) => !signal.contribution);
  const largest = Math.max(...adding.map(([, signal]) => Math.abs(signal.contribution)));
  const listed = (some) => table(["Signal", "Rank", "Score", some === adding ? "Adds" : ""], some.map((s) => row(s, largest)));
  return el("section", { class: "reasons" },
    el("h3", { class: "label" }, "Why it ranks here"),
    listed(adding.length ? adding : others),
    adding.length > 0 && others.length > 0 && el("details", {}, el("summary", {}, "Other signals"), listed(others)));
}
