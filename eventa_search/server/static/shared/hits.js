// How a hit looks in a list.
import { el } from "./dom.js";

const DAY = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeZone: "UTC" });
const MONTH = new Intl.DateTimeFormat("en-GB", { month: "short", year: "numeric", timeZone: "UTC" });
const LONGEST_TITLE = 110;
const WORDS_SHOWN = 5;

function shortened(text) {
  const letters = [...text];
  return letters.length > LONGEST_TITLE ? `${letters.slice(0, LONGEST_TITLE).join("").replace(/\s+\S*$/, "")} …` : text;
}

export const titleOf = (hit) => hit.title || shortened(hit.caption ?? "") || hit.article_id || hit.image_id;

export const altOf = (hit) => (hit.article_id ? `Photo from “${titleOf(hit)}”` : titleOf(hit));

// The day is the one on the date's own clock, and a date may be only a year, or a month.
export const dayOf = (date) => (date.length === 4 ? date : (date.length === 7 ? MONTH : DAY).format(new Date(date.slice(0, 10))));

export const withDays = (text) => text.replace(/\b\d{4}-(?:0[1-9]|1[0-2])(?:-(?:0[1-9]|[12]\d|3[01])(?:T[\d:.]+(?:Z|[+-][\d:]+)?)?)?(?![\w-])/g, dayOf);

export function photo(url, alt) {
  const missing = () => el("span", { class: "missing quiet" }, "No file");
  if (!url) return missing();
  return el("img", { loading: "lazy", src: url, alt, onerror: ({ target }) => target.replaceWith(missing()) });
}

// Only a web address becomes a link: a javascript: one would run in this page.
function link(address) {
  const url = URL.canParse(address) ? new URL(address) : null;
  if (!["http:", "https:"].includes(url?.protocol)) return el("span", {}, address);
  return el("a", { href: url.href, target: "_blank", rel: "noopener noreferrer" }, url.host.replace(/^www\./, ""));
}

export function byline({ date, url, credit }) {
  return el("p", { class: "byline quiet" },
    date && el("time", { datetime: date }, dayOf(date)),
    credit && el("span", { dir: "auto" }, credit),
    url && link(url));
}

const openers = new WeakMap();
export const openerOf = (hit) => openers.get(hit);

function headline(hit, open) {
  openers.set(hit, el("button", { type: "button", class: "opener", dir: "auto", onclick: open }, titleOf(hit)));
  return el("h3", {}, openerOf(hit));
}

// Never cut short, since any of its words may be the one that forbids a use.
export const restrictionsOf = ({ restrictions }) => restrictions.map((text) => el("p", { class: "restriction", dir: "auto" }, text));

// Names come first, since a long query's other words tell little.
function wordsOf({ words }) {
  const isName = (word) => word !== word.toLowerCase();
  const shown = words.toSorted((a, b) => isName(b) - isName(a)).slice(0, WORDS_SHOWN);
  return words.length > 0 && el("p", { class: "words quiet" }, "Has ",
    shown.map((word) => [el("mark", { dir: "auto" }, word), " "]), words.length > WORDS_SHOWN && `+${words.length - WORDS_SHOWN}`);
}

// A search's filter goes by the photo's own date, and a trace lists the dates of its uses.
export function photoGrid(hits, open, dateOf = (hit) => hit.photo_date ?? hit.date, actions = () => null) {
  return el("ol", { class: "grid" }, hits.map((hit, place) => el("li", { class: "card" },
    el("div", { class: "frame" }, photo(hit.thumbnail_url, altOf(hit))),
    headline(hit, () => open(place)),
    byline({ ...hit, date: dateOf(hit) }),
    hit.uses.length > 1 && el("p", { class: "quiet" }, `Ran in ${hit.uses.length} articles`),
    restrictionsOf(hit),
    wordsOf(hit),
    actions(hit))));
}

export function articleList(hits, open) {
  return el("ol", { class: "stories" }, hits.map((hit, place) => el("li", { class: "card" },
    headline(hit, () => open(place)),
    el("div", {}, byline(hit), wordsOf(hit)),
    el("p", { class: "excerpt", dir: "auto" }, hit.passage))));
}
