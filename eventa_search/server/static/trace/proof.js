// A photo beside its source, with the proof drawn over both.
import { el } from "../shared/dom.js";
import { altOf, photo } from "../shared/hits.js";
import { slider } from "./slider.js";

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

const cornersOf = ([left, top, right, bottom]) => [[left, top], [right, top], [right, bottom], [left, bottom]];

function through(matrix, [x, y]) {
  const [across, down, depth] = matrix.map(([a, b, c]) => a * x + b * y + c);
  return [across, down].map((value) => Math.min(1, Math.max(0, value / depth)));
}

// The drawing follows the two photos wherever the layout puts them.
function draw(drawing, query, original, { outline, matches, region, altered, homography }) {
  const [page, here, there] = [drawing, query, original].map((node) => node.getBoundingClientRect());
  if (!here.height || !there.height) return drawing.replaceChildren();
  const on = (box, [x, y]) => [box.x - page.x + x * box.width, box.y - page.y + y * box.height];
  const polygon = (box, corners, name) => shape("polygon", { class: name, points: corners.map((corner) => on(box, corner)) });
  const ends = matches.map(([start, end]) => [on(here, start), on(there, end)]);
  drawing.replaceChildren(
    ...ends.map((points) => shape("polyline", { points })),
    ...ends.flat().map(([cx, cy]) => shape("circle", { cx, cy, r: 3 })),
    polygon(here, cornersOf(region), "region"),
    polygon(there, outline, "outline"),
    ...altered.map(cornersOf).flatMap((corners) => [
      polygon(here, corners, "altered"),
      polygon(there, corners.map((corner) => through(homography, corner)), "altered"),
    ]),
  );
}

function sideBySide(preview, hit) {
  const query = photo(preview, "Your photo");
  const original = photo(`${hit.image_url}&size=large`, altOf(hit));
  const drawing = shape("svg", { "aria-hidden": true });
  const pair = el("div", { class: "pair" }, panel("Your photo", query), panel("In the archive", original), drawing);
  const watcher = new ResizeObserver(() => draw(drawing, query, original, hit.proof));
  for (const node of [pair, query, original]) watcher.observe(node);
  const toggle = ({ target }) => drawing.classList.toggle("off", !target.checked);
  return el("div", {}, pair,
    el("div", { class: "legend quiet" },
      el("span", {}, "Yellow outlines what the two share, and green marks the same points in both.",
        hit.proof.altered.length > 0 && " Red marks what differs."),
      el("label", {}, el("input", { type: "checkbox", checked: "", onchange: toggle }), " Show the proof")));
}

export function proofOf(preview, hit) {
  const views = { "Side by side": sideBySide(preview, hit), Slider: slider(preview, hit) };
  const show = (wanted) => Object.entries(views).forEach(([name, view]) => (view.hidden = name !== wanted));
  const choices = Object.keys(views).map((name, place) => el("label", {},
    el("input", { type: "radio", name: "view", checked: !place, onchange: () => show(name) }), el("span", {}, name)));
  show("Side by side");
  // Each proof is a form of its own, so that its choice leaves the others alone.
  return el("form", { class: "panel proof" },
    el("fieldset", { class: "switch" }, el("legend", { class: "unseen" }, "Compare"), choices), Object.values(views));
}
