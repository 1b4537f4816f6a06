// A photo's caption in a chosen style, each sentence linked to the words that support it.
import { newestOnly, status, upload } from "../shared/api.js";
import { openHit } from "../shared/detail.js";
import { copyButton, el, failure, fill, waiting, warnings } from "../shared/dom.js";
import { quotation } from "./quotation.js";

const STYLES = { story: "Story", cutline: "Cutline", alt: "Alt text" };
const run = newestOnly();
let style;

// With no verified `source`, the server finds the closest match, and the caption says so.
export function captionPanel(file, source) {
  const [body, actions, styles] = [el("div"), el("span"), el("fieldset", { class: "switch" })];
  function write() {
    fill(body, waiting("Writing the caption…"));
    fill(actions);
    run(
      (signal) => upload("/api/caption", { photo: file, style, article_id: source?.article_id }, signal),
      (caption) => {
        const { article_id, photo_caption, description, alt_text } = caption.evidence;
        if (!(article_id || photo_caption || description || alt_text)) {
          return fill(body, el("p", { class: "notice" }, "The archive has no article or caption for this photo, and nothing in it was recognised, so there is nothing to write from."));
        }
        fill(body, written(caption, source ?? caption.source));
        fill(actions, copyButton("Copy caption", () => caption.text));
      },
      (error) => fill(body, failure(error, write)),
    );
  }
  status.then((index) => {
    style ??= index?.style ?? "story";
    fill(styles, el("legend", { class: "unseen" }, "Style"), Object.keys(STYLES).map((name) => choice(name, write)));
    write();
  });
  return el("section", { class: "panel caption" }, el("div", { class: "controls" }, el("h2", {}, "Caption"), styles, actions), body);
}

function choice(name, write) {
  const onchange = () => {
    style = name;
    write();
  };
  return el("label", {}, el("input", { type: "radio", name: "style", checked: name === style, onchange }), el("span", {}, STYLES[name]));
}

function written({ sentences, warnings: cautions }, source) {
  const evidence = el("div", { id: "evidence", class: "evidence", "aria-live": "polite" });
  const links = sentences.map((sentence, place) => el("a",
    { href: "#evidence", class: sentence.unsupported.length ? "doubted" : null, onclick: (event) => choose(place, event) },
    sentence.text));
  function choose(place, event) {
    event?.preventDefault();
    links.forEach((link, n) => link.setAttribute("aria-current", n === place));
    fill(evidence, el("h3", { class: "label" }, `Evidence for sentence ${place + 1} of ${links.length}`), support(sentences[place], source));
    if (event) evidence.scrollIntoView({ block: "nearest" });
  }
  if (links.length) choose(0);
  return [
    warnings(cautions),
    el("div", { class: "columns" },
      el("div", {},
        el("p", { class: "sentences", dir: "auto" }, links.map((link, n) => [n ? " " : "", link])),
        links.length > 1 && el("p", { class: "quiet" }, "Choose a sentence to see its evidence.")),
      evidence),
  ];
}

function support({ spans, unsupported }, source) {
  const inText = spans.filter(({ field }) => field === "content");
  return [
    unsupported.length > 0 && el("p", { class: "flag" }, `Not in the source: ${unsupported.join(", ")}`),
    !spans.length && el("p", { class: "quiet" }, "This sentence is not taken from the article."),
    spans.map(({ field, text }) => quotation(field, text)),
    inText.length > 0 && el("button", { type: "button", onclick: () => openHit([source], 0, inText) }, "Show in the article"),
  ];
}
