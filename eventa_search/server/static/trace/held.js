// A photo's bytes, read at once: its file may be renamed or deleted while the page still needs it.

// Browsers limit what an entry of the history may hold, and this is well within the limits.
const MOST_IN_HISTORY = 4e6;
const large = new Map();

// The result is plain data, to be the state of an entry in the history.
export async function heldPhoto(file) {
  const state = { id: `${Date.now()} ${Math.random()}`, name: file.name };
  const bytes = await file.arrayBuffer().catch(() => null);
  if (bytes?.byteLength > MOST_IN_HISTORY) large.set(state.id, new Blob([bytes]));
  else state.bytes = bytes;
  return state;
}

// After a reload, all that is left of a large photo is the smaller copy that was shown.
export function fileOf({ id, name, bytes, preview }) {
  if (bytes || large.has(id)) return new File([bytes ?? large.get(id)], name);
  if (!preview) return null;
  return new File([Uint8Array.from(atob(preview.split(",")[1]), (letter) => letter.charCodeAt(0))], `A smaller copy of ${name}`);
}

export function remember(state, more) {
  Object.assign(state, more);
  if (history.state?.id === state.id) history.replaceState(state, "");
}
