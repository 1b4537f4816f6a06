// Asking the server.

export const ask = async (url, options) => (await request(url, options)).json();

export async function request(url, options = {}) {
  const answer = await fetch(url, options).catch(() => {
    throw new Error("The server did not answer. Check that it is still running.");
  });
  if (answer.ok) return answer;
  if (answer.status === 401) throw new Error("You are signed out. Reload the page to sign in.");
  const { detail } = await answer.json().catch(() => ({}));
  throw Object.assign(new Error(detail ?? `The server failed, with status ${answer.status}.`), { status: answer.status });
}

// Saves a file under the name that the server gives it. Unlike a link, this can say why it failed.
export async function download(url) {
  const answer = await request(url);
  const name = /filename(?:\*=UTF-8''|=)(.*)/.exec(answer.headers.get("Content-Disposition"))[1];
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(await answer.blob()), download: decodeURIComponent(name) });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export function posting(fields, signal) {
  const body = new FormData();
  for (const [name, value] of Object.entries(fields)) if (value != null) body.set(name, value);
  return { method: "POST", body, signal };
}

export const upload = (url, fields, signal) => ask(url, posting(fields, signal));

// Returns a function that runs one request at a time, so that a late answer never replaces a newer.
export function newestOnly() {
  let running;
  return async (send, onAnswer, onError) => {
    running?.abort();
    const { signal } = (running = new AbortController());
    try {
      const answer = await send(signal);
      if (!signal.aborted) onAnswer(answer);
    } catch (error) {
      if (!signal.aborted) onError(error);
    }
  };
}

export const status = ask("/api/status").catch(() => null);
