// Building the page. Strings only ever become text nodes, so the archive's words are never markup.

export const byId = (id) => document.getElementById(id);

const present = (children) => children.flat(Infinity).filter((child) => child != null && child !== false);

export function el(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) node.setAttribute(name, value);
  }
  node.append(...present(children));
  return node;
}

export function fill(node, ...children) {
  node.replaceChildren(...present(children));
}

export function table(headings, rows) {
  return el("table", {},
    el("thead", {}, el("tr", {}, headings.map((heading) => el("th", { scope: "col" }, heading)))),
    el("tbody", {}, rows.map((cells) => el("tr", {}, cells.map((cell) => el("td", {}, cell))))));
}

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const waiting = (text) => el("p", { class: "waiting" }, text);

export const empty = (heading, advice) => el("div", { class: "empty" }, el("h2", {}, heading), el("p", {}, advice));

export const withCode = (text) => text.split("`").map((part, n) => (n % 2 ? el("code", {}, part) : part));

export const warnings = (texts) => texts.map((text) => el("p", { class: "notice" }, el("span", {}, withCode(text))));

export function failure({ message }, retry) {
  return el("div", { class: "notice bad", role: "alert" },
    el("span", {}, message.replace(/^./, (first) => first.toUpperCase())),
    el("button", { type: "button", onclick: () => retry() }, "Try again"));
}

export function copyButton(label, text) {
  const button = el("button", { type: "button", "aria-live": "polite" }, label);
  button.addEventListener("click", async () => {
    button.textContent = (await copy(text())) ? "Copied" : "Could not copy";
    setTimeout(() => (button.textContent = label), 2000);
  });
  return button;
}

async function copy(text) {
  if (navigator.clipboard) return navigator.clipboard.writeText(text).then(() => true, () => false);
  // A page served to another machine over plain HTTP has no clipboard API.
  const write = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", write, { once: true });
  return document.execCommand("copy");
}
