const form = document.querySelector("form");

function refusal(answer) {
  if (!answer) return "The server did not answer.";
  if (answer.status !== 429) return "That token was not accepted.";
  return `Too many wrong tokens. Wait ${answer.headers.get("Retry-After")} seconds.`;
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const headers = { Authorization: `Bearer ${form.elements.token.value.trim()}` };
  const answer = await fetch("/session", { method: "POST", headers }).catch(() => null);
  if (answer?.ok) location.reload();
  else form.querySelector("[role=alert]").textContent = refusal(answer);
});
