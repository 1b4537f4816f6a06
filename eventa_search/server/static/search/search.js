// The search view: it draws whatever the URL asks for.
import { ask, newestOnly } from "../shared/api.js";
import { openHit } from "../shared/detail.js";
import { byId, copyButton, counted, el, empty, failure, fill, warnings } from "../shared/dom.js";
import { articleList, photoGrid } from "../shared/hits.js";
import { showHoldings } from "../shared/holdings.js";
import { showFilters } from "./filters.js";
import { pickButton } from "./shortlist.js";
import { change, current, depthOf, FILTERS, go, kindOf, MOST_HITS, only, PAGE, questionOf, UPLOAD } from "./state.js";

const form = byId("search-form");
const results = byId("results");
const dialog = byId("detail");
const run = newestOnly();
const idOf = (hit) => hit.image_id ?? hit.article_id;
const isFiltered = (asked) => only(asked, FILTERS).size > 0;
let question, depth, uploaded;
let hits = [];

export function showSearch(asked) {
  byId("to-search").href = `/?${only(asked, [...questionOf(asked).keys(), "k"])}`;
  const isSame = question === `${questionOf(asked)}`;
  if (isSame && depth === depthOf(asked)) return showOpened();
  [question, depth] = [`${questionOf(asked)}`, depthOf(asked)];
  if (isSame) return search(asked, hits.length);
  for (const name of ["q", "since", "until"]) form.elements[name].value = asked.get(name) ?? "";
  form.elements.kind.value = kindOf(asked);
  showFilters(asked);
  showHoldings().then((index) => (byId("dates").hidden = index?.dated === false && !only(asked, ["since", "until"]).size));
  hits = [];
  if (only(asked, ["q", "like", "newest", ...FILTERS]).size) return search(asked, 0);
  run(async () => {}, () => report("", empty(
    "Find the photo that a story means",
    "Longer descriptions work best: say who, what, where and when, and what the picture shows.",
  )));
}

function send(asked, signal) {
  const like = asked.get("like");
  const query = only(asked, like ? FILTERS : ["q", ...FILTERS]);
  query.set("k", depthOf(asked));
  if (kindOf(asked) === "images") query.set("group", !asked.get("all"));
  if (!like) return ask(`/api/${kindOf(asked)}?${query}`, { signal });
  if (like !== UPLOAD) return ask(`/api/similar?${query}&${new URLSearchParams({ id: like })}`, { signal });
  if (!uploaded) throw new Error("A link cannot hold an uploaded photo. Choose it again, under Filters.");
  const body = new FormData();
  for (const entry of [...query, ["photo", uploaded]]) body.append(...entry);
  return ask("/api/similar", { method: "POST", body, signal });
}

// `kept` is how many hits are on the page already, when more of them are asked for.
function search(asked, kept) {
  const summary = byId("search-status").textContent;
  fill(byId("search-status"), "Searching…");
  if (!results.querySelector(".card")) {
    fill(results, el("div", { class: `placeholders ${kindOf(asked)}` }, Array.from({ length: 8 }, () => el("div"))));
  }
  results.ariaBusy = "true";
  function fail(error) {
    const notice = failure(error, () => search(asked, kept));
    if (!kept) return report("", notice);
    fill(byId("search-status"), summary);
    fill(results.querySelector(".further"), notice);
    notice.querySelector("button").focus();
    results.ariaBusy = "false";
  }
  run((signal) => send(asked, signal), (answer) => {
    show(answer, asked);
    if (kept) results.querySelectorAll(".opener")[kept]?.focus();
    showOpened();
  }, fail);
}

function show(answer, asked) {
  const isPhotos = kindOf(asked) === "images";
  const [noun, notices] = [isPhotos ? "photo" : "article", [warnings(answer.warnings), absence(answer)]];
  ({ hits } = answer);
  if (!hits.length) {
    const advice = isFiltered(asked) ? "Try removing a filter. A date filter leaves out undated items."
      : `Try other words${isPhotos ? ", or switch to articles" : ""}.`;
    report(counted(0, noun), notices, empty(`No ${noun}s found`, advice));
    return;
  }
  const open = (place) => goWith("hit", idOf(hits[place]), { state: { opened: true } });
  const more = () => goWith("k", Math.min(depth + PAGE, MOST_HITS), { replace: true });
  report(`${counted(hits.length, noun)}, ${only(asked, ["q", "like"]).size ? "best" : "newest"} first`,
    notices,
    isPhotos ? photoGrid(hits, open, undefined, actions) : articleList(hits, open),
    el("div", { class: "further" },
      hits.length === depth && depth < MOST_HITS && el("button", { type: "button", class: "more", onclick: more }, "Show more")));
  fill(byId("share"), copyButton("Copy link", () => location.href));
}

function absence({ absent, suggestion }) {
  const respell = () => change((asked) => asked.set("q", suggestion));
  return absent.length > 0 && el("p", { class: "notice absent", role: "status" },
    el("span", {}, "Nothing in the archive mentions ", absent.slice(0, 12).map((word, n) => [n ? ", " : "", "“", el("bdi", {}, word), "”"]),
      absent.length > 12 ? ` and ${absent.length - 12} more.` : "."),
    suggestion && el("button", { type: "button", class: "inline", onclick: respell }, "Did you mean: ", el("bdi", {}, suggestion)));
}

function actions(hit) {
  const showAll = () => change((asked) => asked.set("all", "1"));
  return el("p", { class: "actions" },
    hit.duplicates.length > 0 && el("button", { type: "button", onclick: showAll }, `and ${hit.duplicates.length} more`),
    pickButton(hit),
    hit.image_url && el("button", { type: "button", onclick: () => findLike(hit.image_id) }, "More like this"));
}

function findLike(id) {
  change((asked) => {
    for (const name of ["q", "kind"]) asked.delete(name);
    asked.set("like", id);
  });
  byId("chips").querySelector("button").focus();
}

function report(summary, ...content) {
  fill(byId("search-status"), summary);
  fill(byId("share"));
  fill(results, content);
  results.ariaBusy = "false";
}

function goWith(name, value, how) {
  const asked = current();
  if (value) asked.set(name, value);
  else asked.delete(name);
  go(asked, how);
}

function showOpened() {
  const place = hits.findIndex((hit) => idOf(hit) === current().get("hit"));
  const step = (next) => goWith("hit", idOf(hits[next]), { replace: true, state: history.state });
  if (place >= 0 && !byId("search").hidden) openHit(hits, place, null, step);
}

// Opening a hit was a step of history, unless the page was loaded with it open.
dialog.addEventListener("close", () => {
  if (dialog.open || byId("search").hidden || !current().has("hit")) return;
  if (history.state?.opened) history.back();
  else goWith("hit", null, { replace: true });
});

function submit() {
  change((asked) => {
    for (const [name, value] of new FormData(form)) asked.set(name, value === "images" && name === "kind" ? "" : value.trim());
    if (asked.get("q") || asked.get("kind")) asked.delete("like");
    asked.set("newest", only(asked, ["q", "like", ...FILTERS]).size ? "" : "1");
  });
}

addEventListener("asked", () => showSearch(current()));
form.addEventListener("submit", (event) => {
  event.preventDefault();
  question = null;
  submit();
});
// A date changes at each digit, and its year passes through 0002, 0020 and 0201.
form.addEventListener("change", ({ target }) => target.name !== "q" && form.checkValidity() && submit());
form.elements.q.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  form.requestSubmit();
});
byId("like").addEventListener("change", ({ target }) => {
  if (!target.files.length) return;
  [uploaded, question] = [target.files[0], null];
  target.value = "";
  findLike(UPLOAD);
});
