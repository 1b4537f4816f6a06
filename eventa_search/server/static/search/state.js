// The URL holds the whole search, so it can be shared, reloaded and gone back to.

export const PAGE = 24;
export const MOST_HITS = 200;
export const FILTERS = ["since", "until", "where", "must", "without"];
// An uploaded photo cannot go in a URL, so `like` then has this value, which no id can have.
export const UPLOAD = " ";

export const current = () => new URLSearchParams(location.search);

export const only = (asked, names) => new URLSearchParams([...asked].filter(([name, value]) => value && names.includes(name)));

export const kindOf = (asked) => (asked.get("kind") === "articles" && !asked.get("like") ? "articles" : "images");

export const depthOf = (asked) => Math.min(Math.max(Number.parseInt(asked.get("k"), 10) || PAGE, PAGE), MOST_HITS);

// What decides the hits, as opposed to how many are shown and which is open.
export const questionOf = (asked) => only(asked, ["q", "kind", "like", "all", "newest", ...FILTERS]);

export function go(asked, { replace = false, state = null } = {}) {
  history[replace || `${asked}` === `${current()}` ? "replaceState" : "pushState"](state, "", `/?${asked}`);
  dispatchEvent(new Event("asked"));
}

// A new question is a new step of history, and starts again from the first page.
export function change(edit) {
  const asked = questionOf(current());
  edit(asked);
  go(questionOf(asked));
}
