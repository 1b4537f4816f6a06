// The photos that the user has picked. Only their ids are kept, and only in this browser.
import { download } from "../shared/api.js";
import { byId, counted, el, failure, fill } from "../shared/dom.js";

const KEY = "shortlist";
const picked = () => localStorage.getItem(KEY)?.split("\n").filter(Boolean) ?? [];

function keep(ids) {
  localStorage.setItem(KEY, ids.join("\n"));
  show();
}

const toggle = (id) => keep(picked().includes(id) ? picked().filter((other) => other !== id) : [...picked(), id]);

export const pickButton = ({ image_id, image_url }) => image_url && el("button",
  { type: "button", "data-pick": image_id, "aria-pressed": `${picked().includes(image_id)}`, onclick: () => toggle(image_id) },
  "Shortlist");

function show() {
  const ids = picked();
  byId("shortlist").hidden = !ids.length;
  fill(byId("shortlist-count"), `Shortlist: ${counted(ids.length, "photo")}`);
  fill(byId("shortlist-fault"));
  fill(byId("picked"), ids.map((id) => el("li", {}, el("button", { type: "button", "aria-label": `Take ${id} off the shortlist`, onclick: () => drop(id) },
    el("img", { src: `/api/photo?${new URLSearchParams({ id, size: "thumbnail" })}`, alt: "", loading: "lazy" }), el("bdi", {}, id), " ×"))));
  for (const button of document.querySelectorAll("[data-pick]")) button.ariaPressed = `${ids.includes(button.dataset.pick)}`;
}

function drop(id) {
  toggle(id);
  (picked().length ? byId("shortlist-count") : byId("q")).focus();
}

async function exportZip() {
  const fault = byId("shortlist-fault");
  fill(fault, el("p", { class: "quiet", role: "status" }, "Packing the originals…"));
  try {
    await download(`/api/shortlist?${new URLSearchParams(picked().map((id) => ["id", id]))}`);
    fill(fault);
  } catch (error) {
    fill(fault, failure(error, exportZip));
  }
}

byId("export").addEventListener("click", exportZip);
byId("clear").addEventListener("click", () => {
  keep([]);
  byId("q").focus();
});
addEventListener("storage", show);
show();
