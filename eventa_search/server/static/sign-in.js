const form = document.querySelector("form");
const WRONG = "That token was not accepted.";

function refusal(answer) {
  if (answer?.status === 401) return WRONG;
  if (answer?.status === 429) return `Too many wrong tokens. Wait ${answer.headers.get("Retry-After")} seconds.`;
  // A proxy answers for a server that is down.
  return "The server did not answer, so the token was not checked.";
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const [token, alert] = [form.elements.token.value.trim(), form.querySelector("[role=alert]")];
  // No token holds other characters, and a header could not carry them.
  if (/[^!-~]/.test(token)) return alert.replaceChildren(WRONG);
  const headers = { Authorization: `Bearer ${token}` };
  const answer = await fetch("/session", { method: "POST", headers }).catch(() => null);
  if (answer?.ok) location.reload();
  else alert.textContent = refusal(answer);
});
