// The archive's photo laid exactly over the query, with a slider that wipes from one to the other.
import { el } from "../shared/dom.js";
import { altOf, photo } from "../shared/hits.js";

// The homography is in shares of each side, and both photos are drawn in a box of this size.
function laidOver([[a, b, c], [d, e, f], [g, h, i]], { width, height }) {
  const toOriginal = new DOMMatrix([a, d, 0, g, b, e, 0, h, 0, 0, 1, 0, c, f, 0, i]);
  return new DOMMatrix().scale(width, height).multiply(toOriginal.inverse()).scale(1 / width, 1 / height).toString();
}

export function slider(preview, hit) {
  const query = photo(preview, "Your photo");
  const original = photo(`${hit.image_url}&size=large`, altOf(hit));
  const stack = el("div", { class: "stack" }, query, el("div", { class: "over" }, original));
  const [left, , right] = hit.proof.altered[0] ?? hit.proof.region;
  const range = el("input", { type: "range", value: Math.round(50 * (left + right)), "aria-label": "How much of your photo is shown" });
  const wipe = () => stack.style.setProperty("--at", `${range.value}%`);
  range.addEventListener("input", wipe);
  wipe();
  new ResizeObserver(([{ contentRect }]) => {
    if (contentRect.height) original.style.transform = laidOver(hit.proof.homography, contentRect);
  }).observe(stack);
  const view = el("div", { class: "slider" },
    el("div", { class: "legend label" }, el("span", {}, "Your photo"), el("span", {}, "In the archive")), stack, range);
  query.addEventListener("load", () => view.style.setProperty("--shape", query.naturalWidth / query.naturalHeight));
  return view;
}
