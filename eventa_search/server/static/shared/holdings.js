// The header's counts, and the progress of an unfinished index. Both follow the index as it changes.
import { ask } from "./api.js";
import { byId, counted, el, fill } from "./dom.js";

const SECONDS_BETWEEN_LOOKS = 15;

export async function showHoldings() {
  const index = await ask("/api/status").catch(() => null);
  if (!index) return null;
  fill(byId("holdings"), `${counted(index.articles, "article")} · ${counted(index.photos, "photo")}`);
  byId("progress").hidden = !index.unfinished.length;
  fill(byId("progress"), "Still being indexed:", index.unfinished.map(({ name, done, total, seconds_left }) => el("label", {},
    `${name} `, el("progress", { value: done, max: total }),
    ` ${Math.min(Math.floor((100 * done) / (total || 1)), 99)}%`, seconds_left !== null && `, ${duration(seconds_left)} left`)));
  return index;
}

function duration(seconds) {
  if (seconds < 60) return "under a minute";
  return `about ${seconds < 5400 ? counted(Math.round(seconds / 60), "minute") : counted(Math.round(seconds / 3600), "hour")}`;
}

const ifSeen = () => document.hidden || showHoldings();
setInterval(ifSeen, 1000 * SECONDS_BETWEEN_LOOKS);
document.addEventListener("visibilitychange", ifSeen);
