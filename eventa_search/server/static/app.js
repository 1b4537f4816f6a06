// Which view the URL names, and the ways in which a photo can arrive.
import { status } from "./shared/api.js";
import { byId, counted, fill } from "./shared/dom.js";
import { showSearch } from "./search/search.js";
import { trace } from "./trace/trace.js";

const TITLES = { search: "Search", trace: "Trace a photo" };

function show() {
  const asked = new URLSearchParams(location.search);
  const view = asked.get("view") === "trace" ? "trace" : "search";
  for (const name of Object.keys(TITLES)) {
    byId(name).hidden = name !== view;
    byId(`to-${name}`).ariaCurrent = name === view ? "page" : null;
  }
  document.title = `${TITLES[view]} · eventa-search`;
  byId("detail").close();
  if (view === "search") showSearch(asked);
}

function go(url) {
  if (url !== location.href) history.pushState(null, "", url);
  show();
}

function take(file) {
  go(byId("to-trace").href);
  trace(file);
}

for (const link of document.querySelectorAll("nav a")) {
  link.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(link.href);
  });
}
addEventListener("popstate", show);

byId("photo").addEventListener("change", ({ target }) => {
  if (target.files.length) take(target.files[0]);
  // Otherwise choosing the same file again would not count as a change.
  target.value = "";
});
addEventListener("paste", ({ clipboardData: { files, types } }) => {
  // A word processor copies a picture of the text along with the text.
  const isText = byId("trace").hidden && types.includes("text/plain");
  if (files.length && !isText) take(files[0]);
});
addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  byId("drop").classList.add("over");
});
addEventListener("dragleave", () => byId("drop").classList.remove("over"));
addEventListener("drop", (event) => {
  byId("drop").classList.remove("over");
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  take(event.dataTransfer.files[0]);
});

addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.closest("textarea, input[type=date], dialog")) return;
  event.preventDefault();
  if (byId("search").hidden) go(byId("to-search").href);
  byId("q").focus();
});

show();
if (!location.search) byId("q").focus();
status.then((index) => index && fill(byId("holdings"), `${counted(index.articles, "article")} · ${counted(index.photos, "photo")}`));
