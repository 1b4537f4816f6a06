// Which view the URL names, and the ways in which a photo can arrive.
import { request, status } from "./shared/api.js";
import { byId, fill } from "./shared/dom.js";
import { showHoldings } from "./shared/holdings.js";
import { showSearch } from "./search/search.js";
import { heldPhoto } from "./trace/held.js";
import { showTrace } from "./trace/trace.js";

const TITLES = { search: "Search", trace: "Trace a photo" };
// The photo last traced. Each is an entry in the history, so that Back and Reload return to it.
let traced = null;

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
  else showTrace((traced = history.state));
  if (view === "trace") showHoldings();
}

function go(url, state = url === byId("to-trace").href ? traced : null) {
  if (url !== location.href || state?.id !== history.state?.id) history.pushState(state, "", url);
  show();
}

async function take(file) {
  go(byId("to-trace").href, await heldPhoto(file));
}

for (const link of document.querySelectorAll("nav a")) {
  link.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(link.href);
  });
}
addEventListener("popstate", show);

byId("sign-out").addEventListener("click", ({ target }) => request("/session", { method: "DELETE" }).then(
  () => location.assign("/"),
  () => fill(target, "Not signed out. Try again"),
));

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
  if (event.key !== "/" || event.target.closest("textarea, select, input:not([type=radio], [type=file]), dialog")) return;
  event.preventDefault();
  if (byId("search").hidden) go(byId("to-search").href);
  byId("q").focus();
});

show();
if (!location.search) byId("q").focus();
status.then((index) => (byId("sign-out").hidden = !index?.has_token));
