// A photo beside its source, with the proof drawn over both.
import { el } from "../shared/dom.js";
import { altOf, photo } from "../shared/hits.js";

function shape(tag, attributes) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return node;
}

// Widths follow the photos' shapes, so that two side by side are equally tall.
export function panel(heading, image) {
  const figure = el("figure", {}, el("figcaption", { class: "label" }, heading), image);
  image.addEventListener("load", () => figure.style.setProperty("--shape", image.naturalWidth / image.naturalHeight));
  return figure;
}

// The drawing follows the two photos wherever the layout puts them.
function draw(drawing, query, original, { outline, matches }) {
  const [page, here, there] = [drawing, query, original].map((node) => node.getBoundingClientRect());
  if (!here.height || !there.height) return drawing.replaceChildren();
  const on = (box, [x, y]) => [box.x - page.x + x * box.width, box.y - page.y + y * box.height];
  const ends = matches.map(([start, end]) => [on(here, start), on(there, end)]);
  drawing.replaceChildren(
    ...ends.map((points) => shape("polyline", { points })),
    ...ends.flat().map(([cx, cy]) => shape("circle", { cx, cy, r: 3 })),
    shape("polygon", { points: outline.map((corner) => on(there, corner)) }),
  );
}

export function proofOf(preview, hit) {
  const query = photo(preview, "Your photo");
  const original = photo(`${hit.image_url}&size=large`, altOf(hit));
  const drawing = shape("svg", { "aria-hidden": true });
  const pair = el("div", { class: "pair" }, panel("Your photo", query), panel("In the archive", original), drawing);
  const watcher = new ResizeObserver(() => draw(drawing, query, original, hit.proof));
  for (const node of [pair, query, original]) watcher.observe(node);
  const toggle = ({ target }) => drawing.classList.toggle("off", !target.checked);
  return el("div", { class: "panel proof" }, pair,
    el("div", { class: "legend quiet" },
      el("span", {}, "The outline is the part that your photo covers. Lines join the same points in both."),
      el("label", {}, el("input", { type: "checkbox", checked: "", onchange: toggle }), " Show the proof")));
}
