// What is claimed of the photo, set beside the archive's words, and the report for an editor.
import { newestOnly, posting, request, upload } from "../shared/api.js";
import { openHit } from "../shared/detail.js";
import { el, failure, fill, waiting, warnings } from "../shared/dom.js";
import { titleOf } from "../shared/hits.js";
import { quotation } from "./quotation.js";

const VERDICTS = {
  contradicted: ["Contradicted", "The archive disagrees with the claim. Read its words before you rely on this."],
  consistent: ["Consistent", "The archive agrees with the claim, which does not prove it."],
  unknown: ["Unknown", "The archive does not settle the claim."],
};
const run = newestOnly();

export function claimPanel(file, claimed, onClaim) {
  const input = el("input", { type: "text", dir: "auto", required: "", value: claimed, "aria-label": "Claim", placeholder: "The words that this photo is going round with" });
  const body = el("div", { "aria-live": "polite" });
  function check(event) {
    event?.preventDefault();
    onClaim(input.value);
    fill(body, waiting("Reading the archive’s words…"));
    run(
      (signal) => upload("/api/check", { photo: file, claim: input.value }, signal),
      (answer) => fill(body, judged(answer)),
      (error) => fill(body, failure(error, check)),
    );
  }
  if (claimed) check();
  return el("section", { class: "panel claim" },
    el("div", { class: "controls" }, el("h2", {}, "Check a claim"), reportButton(file, () => input.value.trim() || null)),
    el("form", { onsubmit: check }, input, el("button", { class: "primary" }, "Check")),
    body);
}

export function reportButton(file, claim = () => null) {
  const fault = el("div");
  const button = el("button", { type: "button", onclick: save }, "Save a report");
  async function save() {
    button.disabled = true;
    fill(fault);
    try {
      const href = URL.createObjectURL(await (await request("/api/report", posting({ photo: file, claim: claim() }))).blob());
      el("a", { href, download: `${file.name.replace(/\.\w+$/, "")}-report.html` }).click();
      URL.revokeObjectURL(href);
    } catch (error) {
      fill(fault, failure(error, save));
    }
    button.disabled = false;
  }
  return el("div", {}, button, fault);
}

function judged({ verdict, notes, findings, pictures, warnings: cautions }) {
  const [heading, meaning] = VERDICTS[verdict];
  const copies = pictures.flatMap((picture) => picture.copies);
  return [
    el("div", { class: `verdict ${verdict}` }, el("h2", {}, heading), [meaning, ...notes].map((text) => el("p", {}, text))),
    warnings(cautions),
    findings.map((each) => finding(each, copies.find((hit) => hit.article_id === each.article_id))),
  ];
}

function finding({ aspect, verdict, claim, reason, quote, field, start, end }, hit) {
  const spans = field === "content" && start !== null ? [{ start, end, text: quote }] : [];
  return el("div", { class: "columns" },
    el("div", {},
      el("h3", { class: "label" }, `${aspect}: `, el("span", { class: verdict === "contradicted" && "flag" }, verdict)),
      el("p", { dir: "auto" }, claim)),
    el("div", { class: "evidence" },
      el("p", { class: "quiet" }, reason),
      quote && quotation(field, quote),
      quote && hit && el("button", { type: "button", class: "inline quiet", dir: "auto", onclick: () => openHit([hit], 0, spans) }, titleOf(hit))));
}
