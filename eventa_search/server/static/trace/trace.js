// The trace view: each picture's source with the proof, a claim and a caption, or look-alikes.
import { newestOnly, upload } from "../shared/api.js";
import { openHit } from "../shared/detail.js";
import { byId, el, failure, fill, waiting, warnings } from "../shared/dom.js";
import { byline, dayOf, photo, photoGrid, titleOf, withDays } from "../shared/hits.js";
import { captionPanel } from "./caption.js";
import { claimPanel, reportButton } from "./claim.js";
import { fileOf, remember } from "./held.js";
import { panel, proofOf } from "./proof.js";

const HITS = 48;
const LOOK_ALIKES = 12;
const finding = byId("finding");
const run = newestOnly();
let shown;

// `state` is a photo that the history holds, or null.
export function showTrace(state) {
  if (state?.id === shown) return;
  shown = state?.id;
  byId("drop").classList.toggle("used", Boolean(state));
  const file = state && fileOf(state);
  if (file) return trace(state, file);
  const lost = state && el("p", { class: "notice bad", role: "alert" }, "That file could not be read. Choose it again.");
  // Running nothing drops the answer that may still be on its way.
  run(() => null, () => report("", lost));
}

function trace(state, file) {
  report("Looking for the photo", waiting("Looking for this photo in the archive…"));
  run(
    (signal) => upload("/api/source", { photo: file, k: HITS, preview: true }, signal),
    (answer) => {
      if (!state.bytes) remember(state, { preview: answer.preview });
      if (answer.found) showSources(state, file, answer);
      else showLookAlikes(file, answer);
    },
    (error) => report("", failure(error, () => trace(state, file))),
  );
}

function report(summary, ...content) {
  fill(byId("trace-status"), summary);
  fill(finding, content);
}

function showSources(state, file, { summary, differs, pictures, unchecked, preview, warnings: cautions }) {
  const isCollage = pictures.filter(({ pasted }) => !pasted).length > 1;
  const [main, ...others] = pictures;
  const isWhole = !differs && pictures.every(({ earliest }) => earliest);
  report(summary,
    el("div", { class: `verdict ${isWhole ? "found" : "differing"}` }, el("h2", {}, summary.replace(/\.$/, "")), !isCollage && conclusions(main)),
    warnings(cautions),
    !isCollage && proofOf(preview, main.earliest.hit),
    (isCollage ? pictures : others).map((picture) => el("section", { class: "picture" },
      el("h2", {}, picture.label),
      conclusions(picture),
      picture.earliest && proofOf(preview, picture.earliest.hit),
      usesOf(picture))),
    claimPanel(file, state.claim, (claim) => remember(state, { claim })),
    !isCollage && [captionPanel(file, main.earliest.hit), usesOf(main)],
    unchecked.length > 0 && listed("Possible copies, whose files are missing or have changed", unchecked));
}

function conclusions({ earliest, notes }) {
  const changes = notes.map((note) => el("p", {}, note));
  if (!earliest) return changes;
  const { hit, sure } = earliest;
  const label = sure ? "Earliest use" : "Possibly the earliest use";
  return [
    changes,
    el("p", {},
      hit.date ? `${label}, ${dayOf(hit.date)}: ` : hit.article_id ? "Used in: " : "The archive’s photo: ",
      el("button", { type: "button", class: "inline", dir: "auto", onclick: () => openHit([hit], 0) }, titleOf(hit))),
    byline({ url: hit.url, credit: hit.credit }),
    earliest.notes.map((note) => el("p", { dir: "auto" }, withDays(note))),
  ];
}

const usesOf = ({ copies }) => copies.length > 1 && listed("Its uses, earliest first", copies);

function showLookAlikes(file, { found, hits, preview, warnings: cautions }) {
  const [heading, meaning] = found === null
    ? ["Could not check for a copy", "The archive’s photos could not be compared with yours."]
    : ["No copy found", "No photo in the archive was shown to be this one. That does not prove that it is new."];
  const offer = el("button", { type: "button", class: "more" }, "Describe what it shows");
  offer.addEventListener("click", () => offer.replaceWith(captionPanel(file, null)));
  report(heading,
    el("div", { class: "verdict unfound" },
      panel("Your photo", photo(preview, "Your photo")),
      el("div", {}, el("h2", {}, heading), el("p", {}, meaning), reportButton(file))),
    warnings(cautions),
    hits.length > 0 && [listed("Look-alikes, not shown to be the same photo", hits.slice(0, LOOK_ALIKES)), offer]);
}

function listed(heading, hits) {
  return el("section", { class: "listed" }, el("h2", {}, heading), photoGrid(hits, (place) => openHit(hits, place), (hit) => hit.date));
}
