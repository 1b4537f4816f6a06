// The search view. The URL holds the whole search, so it can be shared, reloaded and gone back to.
import { ask, newestOnly, status } from "../shared/api.js";
import { openHit } from "../shared/detail.js";
import { byId, copyButton, counted, el, empty, failure, fill, warnings } from "../shared/dom.js";
import { articleList, photoGrid } from "../shared/hits.js";

const PAGE = 24;
const MOST_HITS = 200;
const form = byId("search-form");
const results = byId("results");
const run = newestOnly();
let searched;

export function showSearch(asked) {
  byId("to-search").href = `/?${asked}`;
  if (searched === `${asked}`) return;
  searched = `${asked}`;
  for (const name of ["q", "since", "until"]) form.elements[name].value = asked.get(name) ?? "";
  form.elements.kind.value = asked.get("kind") === "articles" ? "articles" : "images";
  status.then((index) => (byId("dates").hidden = index?.dated === false && !isFiltered(asked)));
  if (asked.get("q")) {
    search(asked, PAGE);
  } else {
    run(async () => {}, () => report("", empty(
      "Find the photo that a story means",
      "Longer descriptions work best: say who, what, where and when, and what the picture shows.",
    )));
  }
}

const isFiltered = (asked) => Boolean(asked.get("since") || asked.get("until"));

function search(asked, k, focus = -1) {
  const kind = asked.get("kind") === "articles" ? "articles" : "images";
  const query = new URLSearchParams([...asked].filter(([name]) => ["q", "since", "until"].includes(name)));
  fill(byId("search-status"), "Searching…");
  if (!results.querySelector(".card")) {
    fill(results, el("div", { class: `placeholders ${kind}` }, Array.from({ length: 8 }, () => el("div"))));
  }
  results.ariaBusy = "true";
  run(
    (signal) => ask(`/api/${kind}?${query}&k=${k}`, { signal }),
    (answer) => {
      show(answer, asked, kind, k);
      results.querySelectorAll(".opener")[focus]?.focus();
    },
    (error) => report("", failure(error, () => search(asked, k))),
  );
}

function show({ hits, warnings: cautions }, asked, kind, k) {
  const [noun, list] = kind === "images" ? ["photo", photoGrid] : ["article", articleList];
  if (!hits.length) {
    const advice = isFiltered(asked) ? "Try a wider date range. A date filter leaves out undated items."
      : `Try other words${kind === "images" ? ", or switch to articles" : ""}.`;
    report(counted(0, noun), warnings(cautions), empty(`No ${noun}s found`, advice));
    return;
  }
  const more = () => search(asked, Math.min(k + PAGE, MOST_HITS), k);
  report(`${counted(hits.length, noun)}, best first`,
    warnings(cautions),
    list(hits, (place) => openHit(hits, place)),
    hits.length === k && k < MOST_HITS && el("button", { type: "button", class: "more", onclick: more }, "Show more"));
  fill(byId("share"), copyButton("Copy link", () => location.href));
}

function report(summary, ...content) {
  fill(byId("search-status"), summary);
  fill(byId("share"));
  fill(results, content);
  results.ariaBusy = "false";
}

// Typing a date changes it at each digit, so only a finished search is a step in the history.
function submit(remember) {
  const asked = new URLSearchParams([...new FormData(form)].filter(([name, value]) => value && (name !== "kind" || value !== "images")));
  history[remember && `${asked}` !== searched ? "pushState" : "replaceState"](null, "", `/?${asked}`);
  byId("to-search").href = `/?${asked}`;
  searched = `${asked}`;
  search(asked, PAGE);
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  submit(true);
});
form.addEventListener("change", ({ target }) => {
  if (target.name !== "q" && form.checkValidity()) submit(target.name === "kind");
});
form.elements.q.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  form.requestSubmit();
});
