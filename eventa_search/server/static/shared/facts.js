// The archive's other columns, and a photo's own fields, as a list of names and values.
import { el } from "./dom.js";
import { dayOf } from "./hits.js";

function textOf(value) {
  if (Array.isArray(value)) return value.map(textOf).filter(Boolean).join(", ");
  return typeof value === "object" && value !== null ? JSON.stringify(value) : `${value ?? ""}`;
}

export function facts(entries) {
  const rows = entries.map(([name, value]) => [name.replaceAll("_", " "), textOf(value)]).filter(([, text]) => text);
  return rows.length > 0 && el("dl", { class: "facts" },
    rows.map(([name, text]) => [el("dt", { dir: "auto" }, name), el("dd", { dir: "auto" }, text)]));
}

export const photoFacts = ({ photo_date, credit, keywords, photo_metadata }) => facts([
  ["Taken", photo_date && dayOf(photo_date)],
  ["Credit", credit],
  ["Keywords", keywords],
  ...Object.entries(photo_metadata),
]);
