// An opened hit: its article with the match marked, the article's photos, and why it ranks there.
import { ask, newestOnly } from "./api.js";
import { byId, el, failure, fill, waiting } from "./dom.js";
import { facts, photoFacts } from "./facts.js";
import { altOf, byline, openerOf, photo, titleOf } from "./hits.js";
import { original, usesOf } from "./rights.js";
import { reasons } from "./signals.js";

const dialog = byId("detail");
const load = newestOnly();
let shown;

// With `spans`, a caption's evidence is marked in place of the hit's passage.
// A list may have been open for hours, so all but the ranking is asked for again.
export function openHit(hits, place, spans = null, onStep = (next) => openHit(hits, next)) {
  shown = { hits, place, onStep };
  const hit = hits[place];
  const [header, story, pictures] = [el("header", {}, headline(hit)), el("div", { class: "story" }), el("div", { class: "pictures" })];
  fill(byId("detail-place"), spans ? "Evidence" : `${place + 1} of ${hits.length}`);
  byId("previous").hidden = byId("next").hidden = hits.length < 2;
  fill(byId("detail-body"), header, pictures, story, !spans && Object.keys(hit.signals).length > 0 && reasons(hit));
  if (!dialog.open) dialog.showModal();
  if (hit.image_id) fill(pictures, el("figure", {}, large(hit, altOf(hit))));

  function show(item) {
    fill(header, headline(item), byline({ date: item.date, url: item.url }), facts(Object.entries(item.metadata)));
    showPictures(pictures, item, hit.image_id);
    if (item.article_id) showText(story, spans ? withSpans(item.content, spans) : withPassage(item.text, hit.passage));
    else fill(story, el("p", { class: "quiet" }, "No article in the archive uses this photo."));
  }
  function fail(error) {
    fill(pictures);
    fill(story, error.status === 404 ? changed(`This ${hit.article_id ? "article" : "photo"} is no longer in the archive.`) : failure(error, refresh));
  }
  function refresh() {
    fill(story, waiting("Fetching the details…"));
    load((signal) => current(hit, signal), show, fail);
  }
  refresh();
}

// The hit's article, or else its photo alone, as the archive has it now.
async function current({ article_id, image_id }, signal) {
  const get = (route, id) => ask(`/api/${route}?${new URLSearchParams({ id })}`, { signal });
  if (article_id) return get("article", article_id);
  const loose = await get("photo-details", image_id);
  return loose.article_id ? get("article", loose.article_id) : { ...loose, photos: [loose] };
}

const headline = (item) => el("h2", { id: "detail-title", dir: "auto" }, titleOf(item));

const changed = (text) => el("p", { class: "notice bad", role: "alert" }, text);

const large = ({ image_url }, alt) => el("div", { class: "frame" }, photo(image_url && `${image_url}&size=large`, alt));

function showText(story, parts) {
  const text = el("div", { class: "prose", tabindex: 0, role: "region", "aria-label": "Article text", dir: "auto" }, parts);
  fill(story, text);
  text.scrollTop = (text.querySelector("mark")?.offsetTop ?? 0) - 72;
}

function withPassage(...cleaned) {
  const [text, passage] = cleaned.map((words) => words.replaceAll("\n", "\n\n"));
  const start = passage ? text.indexOf(passage) : -1;
  return start < 0 ? text : [text.slice(0, start), el("mark", {}, passage), text.slice(start + passage.length)];
}

function withSpans(content, spans) {
  // A span counts characters, and a JavaScript string counts an emoji as two.
  const characters = [...content];
  const part = (start, end) => characters.slice(start, end).join("");
  if (spans.some(({ start, end, text }) => part(start, end) !== text)) {
    return [changed("The article has changed since this caption was written."), content];
  }
  let done = 0;
  const parts = spans.toSorted((a, b) => a.start - b.start).map(({ start, end }) => {
    const marked = [part(done, start), el("mark", {}, part(Math.max(done, start), end))];
    done = Math.max(done, end);
    return marked;
  });
  return [parts, part(done)];
}

function showPictures(pictures, item, wanted) {
  const { photos } = item;
  const figure = el("figure");
  const buttons = photos.map((one, place) => el("button",
    { type: "button", class: "frame", "aria-label": `Photo ${place + 1} of ${photos.length}`, onclick: () => choose(place) },
    photo(one.thumbnail_url, "")));
  function choose(place) {
    const { image_id, image_url, caption } = photos[place];
    buttons.forEach((button, n) => button.setAttribute("aria-pressed", n === place));
    fill(figure,
      large(photos[place], caption || altOf(item)),
      el("figcaption", {},
        caption && el("p", { dir: "auto" }, caption),
        photoFacts(photos[place]),
        original(photos[place]),
        usesOf(photos[place])));
  }
  const first = wanted ? photos.findIndex((one) => one.image_id === wanted) : 0;
  if (photos[first]) choose(first);
  else if (wanted) fill(figure, changed("This photo is no longer in the article."));
  fill(pictures, figure.hasChildNodes() && figure, photos.length > (first < 0 ? 0 : 1) && [
    el("h3", { class: "label" }, "Photos in this article"),
    el("div", { class: "strip" }, buttons),
  ]);
}

function step(by) {
  const { hits, place, onStep } = shown;
  if (hits.length < 2) return;
  onStep((place + by + hits.length) % hits.length);
  byId(by < 0 ? "previous" : "next").focus();
}

byId("previous").addEventListener("click", () => step(-1));
byId("next").addEventListener("click", () => step(1));
dialog.addEventListener("keydown", ({ key, altKey, metaKey, target }) => {
  const by = { ArrowLeft: -1, ArrowRight: 1 }[key];
  if (!by || altKey || metaKey) return;
  if (!target.closest(".strip")) return step(by);
  const neighbour = by < 0 ? target.previousElementSibling : target.nextElementSibling;
  neighbour?.focus();
  neighbour?.click();
});
// The browser would give the focus back to the first hit that was opened.
dialog.addEventListener("close", () => dialog.open || openerOf(shown.hits[shown.place])?.focus());
// A press on the backdrop is aimed at the dialog itself.
dialog.addEventListener("mousedown", ({ target }) => target === dialog && dialog.close());
