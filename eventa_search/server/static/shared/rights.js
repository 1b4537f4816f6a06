// What must be known before a photo is used: its terms, where it has run, and its original file.
import { download } from "./api.js";
import { el, failure, fill } from "./dom.js";
import { facts } from "./facts.js";
import { byline, restrictionsOf } from "./hits.js";

export function original(photo) {
  const fault = el("div");
  function save(event) {
    event?.preventDefault();
    fill(fault);
    download(photo.image_url).catch((error) => fill(fault, failure(error, save)));
  }
  return [
    restrictionsOf(photo),
    el("p", { class: "byline quiet" },
      el("span", {}, `Photo ${photo.image_id}`),
      photo.width && el("span", {}, `${photo.width} × ${photo.height}`),
      photo.image_url && el("a", { href: photo.image_url, onclick: save }, "Download the original")),
    fault,
  ];
}

export const usesOf = ({ uses }) => uses.length > 1 && [
  el("h3", { class: "label" }, `Ran in ${uses.length} articles`),
  el("ol", { class: "uses" }, uses.map((use) => el("li", {},
    el("p", { dir: "auto" }, use.title || use.article_id), byline(use), facts(Object.entries(use.rights))))),
];
