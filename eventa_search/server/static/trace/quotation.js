// The archive's own words, and where they are from.
import { el } from "../shared/dom.js";
import { dayOf } from "../shared/hits.js";

const FIELDS = {
  title: "Headline",
  date: "Date of publication",
  photo_caption: "The photo’s own caption",
  photo_date: "The photo’s date",
};

export function quotation(field, text) {
  const isDate = field.endsWith("date") && /^\d{4}(-\d\d|$)/.test(text);
  return el("blockquote", { dir: "auto" }, isDate ? dayOf(text) : text, el("cite", { class: "quiet" }, FIELDS[field] ?? "The article’s text"));
}
