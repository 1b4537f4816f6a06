// The filters in force, as chips that can be removed, and the panel that adds more.
import { ask, newestOnly } from "../shared/api.js";
import { byId, el, failure, fill } from "../shared/dom.js";
import { change, current, FILTERS, kindOf, only, UPLOAD } from "./state.js";

const LABELS = {
  since: (day) => `Since ${day}`,
  until: (day) => `Until ${day}`,
  where: (condition) => condition,
  must: (words) => `Has “${words}”`,
  without: (words) => `Without “${words}”`,
  like: (id) => (id === UPLOAD ? "Like your photo" : `Like ${id}`),
  all: () => "Near-duplicates shown",
};
const panel = byId("filters");
const { field, operator, value } = byId("condition").elements;
const counting = newestOnly();

export function showFilters(asked) {
  fill(byId("chips"), [...only(asked, Object.keys(LABELS))].map(([name, given]) => {
    const label = LABELS[name](given);
    return el("li", {}, el("button", { type: "button", "aria-label": `Remove: ${label}`, onclick: () => remove(name, given) },
      el("bdi", {}, label), el("span", { "aria-hidden": "true" }, " ×")));
  }));
  showFacets();
}

function remove(name, given) {
  change((asked) => asked.delete(name, given));
  (byId("chips").querySelector("button") ?? panel.querySelector("summary")).focus();
}

const add = (name, given) => change((asked) => asked.has(name, given) || asked.append(name, given));

function showFacets() {
  const [name, facets] = [field.value, byId("facets")];
  if (!panel.open || !name) return;
  const query = only(current(), ["q", ...FILTERS]);
  // Another value of this field would widen the search, so the chosen ones do not narrow the counts.
  for (const each of query.getAll("where")) if (each.startsWith(`${name}=`)) query.delete("where", each);
  query.set("field", name);
  query.set("articles", kindOf(current()) === "articles");
  function choose(chosen) {
    add("where", `${name}=${chosen}`);
    value.focus();
  }
  counting(
    (signal) => ask(`/api/facets?${query}&k=12`, { signal }),
    ({ counts }) => fill(facets, counts.length ? counts.map((facet) => el("button", { type: "button", onclick: () => choose(facet.value) },
      el("bdi", {}, facet.value), " ", el("span", { class: "quiet" }, facet.count.toLocaleString("en"))))
      : el("p", { class: "quiet" }, "Nothing that matches has this field.")),
    (error) => fill(facets, failure(error, showFacets)),
  );
}

async function listFields() {
  const chosen = field.value || "credit";
  try {
    const { fields } = await ask("/api/fields");
    fill(field, fields.map((name) => el("option", { selected: name === chosen && "" }, name)));
    showFacets();
  } catch (error) {
    fill(byId("facets"), failure(error, listFields));
  }
}

panel.addEventListener("toggle", () => panel.open && listFields());
field.addEventListener("change", showFacets);
byId("condition").addEventListener("submit", (event) => {
  event.preventDefault();
  add("where", `${field.value}${operator.value}${value.value.trim()}`);
  value.value = "";
});
for (const name of ["must", "without"]) {
  byId(name).addEventListener("submit", (event) => {
    event.preventDefault();
    const { words } = event.target.elements;
    if (words.value.trim()) add(name, words.value.trim());
    words.value = "";
  });
}
