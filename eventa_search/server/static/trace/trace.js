// The trace view: a photo's source with the proof and a caption, or its look-alikes.
import { newestOnly, upload } from "../shared/api.js";
import { captionPanel } from "./caption.js";
import { openHit } from "../shared/detail.js";
import { byId, el, failure, fill, waiting, warnings } from "../shared/dom.js";
import { byline, dayOf, photo, photoGrid, titleOf } from "../shared/hits.js";
import { panel, proofOf } from "./proof.js";

const HITS = 48;
const LOOK_ALIKES = 12;
const finding = byId("finding");
const run = newestOnly();

export function trace(file) {
  byId("drop").classList.add("used");
  report("Looking for the photo", waiting("Looking for this photo in the archive…"));
  run(
    (signal) => upload("/api/source", { photo: file, k: HITS, preview: true }, signal),
    (answer) => (answer.found ? showSource : showLookAlikes)(file, answer),
    (error) => report("", failure(error, () => trace(file))),
  );
}

function report(summary, ...content) {
  fill(byId("trace-status"), summary);
  fill(finding, content);
}

const timeOf = (hit) => (hit.date ? Date.parse(hit.date) : Number.MAX_VALUE);

function showSource(file, { hits, uses: count, earliest, unchecked, preview, warnings: cautions }) {
  const uses = hits.filter((hit) => hit.verified).sort((a, b) => timeOf(a) - timeOf(b));
  const first = earliest.hit;
  const places = count > 1 ? `, in ${count} places` : "";
  const label = earliest.sure ? "Earliest use" : "Possibly the earliest use";
  const heading = `Verified: the archive has this photo${places}`;
  report(heading,
    el("div", { class: "verdict found" },
      el("h2", {}, heading),
      el("p", {},
        first.date ? `${label}, ${dayOf(first.date)}: ` : first.article_id ? "Used in: " : "In no article: ",
        el("button", { type: "button", class: "inline", dir: "auto", onclick: () => openHit([first], 0) }, titleOf(first))),
      byline({ url: first.url }),
      ...earliest.notes.map((note) => el("p", { dir: "auto" }, note)),
      el("p", { class: "quiet" }, "It is the same photograph, although your copy may have been altered.")),
    warnings(cautions),
    proofOf(preview, first),
    captionPanel(file, first),
    uses.length > 1 && listed("Its uses, earliest first", uses),
    unchecked.length > 0 && listed("Possible copies, whose files are missing or have changed", unchecked));
}

function showLookAlikes(file, { found, hits, preview, warnings: cautions }) {
  const [heading, meaning] = found === null
    ? ["Could not check for a copy", "The archive’s photos could not be compared with yours."]
    : ["No copy found", "No photo in the archive was shown to be this one. That does not prove that it is new."];
  const offer = el("button", { type: "button", class: "more" }, "Caption it from the closest look-alike");
  offer.addEventListener("click", () => offer.replaceWith(captionPanel(file, null)));
  report(heading,
    el("div", { class: "verdict unfound" },
      panel("Your photo", photo(preview, "Your photo")),
      el("div", {}, el("h2", {}, heading), el("p", {}, meaning))),
    warnings(cautions),
    hits.length > 0 && [listed("Look-alikes, not shown to be the same photo", hits.slice(0, LOOK_ALIKES)), offer]);
}

function listed(heading, hits) {
  return el("section", { class: "listed" }, el("h2", {}, heading), photoGrid(hits, (place) => openHit(hits, place), (hit) => hit.date));
}
