// Builds the page. Strings become text nodes and never markup, so what was crawled cannot act.

const SVG = "http://www.w3.org/2000/svg";

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "colour") element.style.color = value;
    else if (value != null && value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...shown(children));
  return element;
}

const shown = (children) => children.flat(Infinity).filter((child) => child != null && child !== false && child !== "");

export const h = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);
export const svg = (tag, attributes, ...children) => filled(document.createElementNS(SVG, tag), attributes, children);

/** Replaces an element's content, unless it is the same. Focus stays on the control with the same `data-key`. */
export function show(element, ...children) {
  const fresh = h("div", {}, children);
  if (fresh.innerHTML === element.innerHTML) return;
  const key = element.contains(document.activeElement) && document.activeElement.dataset.key;
  element.replaceChildren(...fresh.childNodes);
  if (key) element.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
}

/** Only a web address becomes a link. */
export function outward(url, text = url) {
  if (!/^https?:\/\//.test(url)) return h("span", {}, text);
  return h("a", { href: url, target: "_blank", rel: "noopener noreferrer", "data-key": url }, text);
}

export const inward = (path, text, className) => h("a", { href: `#/${path}`, class: className, "data-key": path }, text);
export const faint = (...children) => h("p", { class: "faint" }, children);
export const card = (title, ...children) => h("section", { class: "card" }, title && h("h2", {}, title), children);
export const heading = (title, ...actions) => h("div", { class: "bar spread" }, h("h1", {}, title), h("div", { class: "bar" }, actions));
export const empty = (title, text, action) => h("section", { class: "card empty" }, h("h3", {}, title), h("p", {}, text), action);

const TONES = {
  good: ["running", "added", "mended", "good", "new", "in-stock", "drop", "below", "restock", "ready", "fetching"],
  warn: ["paused", "unverified", "changed", "updated", "trouble", "failing", "throttled", "needs-javascript"],
  bad: ["failed", "broken", "removed", "blocked", "out-of-stock", "lost"],
};

export function tag(word) {
  const tone = Object.keys(TONES).find((name) => TONES[name].includes(word)) ?? "";
  return h("span", { class: `tag ${tone}` }, word.replaceAll("-", " "));
}

/** Each column is its title, a function from a row to its cell, and perhaps a class. */
export function table(columns, rows) {
  const head = h("tr", {}, columns.map(([title, , kind]) => h("th", { scope: "col", class: kind }, title)));
  const body = rows.map((row) => h("tr", {}, columns.map(([, cell, kind]) => h("td", { class: kind }, cell(row)))));
  return h("div", { class: "scroll" }, h("table", {}, h("thead", {}, head), h("tbody", {}, body)));
}

export const number = (amount) => amount.toLocaleString("en");
export const counted = (amount, noun) => `${number(amount)} ${noun}${amount === 1 ? "" : "s"}`;
export const bare = (url) => url.replace(/^https?:\/\/(www\.)?/, "").replace(/\/$/, "");
export const clipped = (text, length) => (text.length > length ? `${text.slice(0, length - 1)}…` : text);

export function duration(seconds) {
  if (seconds < 60) return `${+seconds.toFixed(seconds < 10 ? 1 : 0)}s`;
  const [large, small, names] = seconds < 3600 ? [60, 1, "ms"] : seconds < 86400 ? [3600, 60, "hm"] : [86400, 3600, "dh"];
  const rest = Math.floor((seconds % large) / small);
  return `${Math.floor(seconds / large)}${names[0]}${rest ? ` ${rest}${names[1]}` : ""}`;
}

/** From seconds since 1970, or ISO text. */
export function moment(value) {
  if (value == null) return "";
  const date = new Date(typeof value === "number" ? 1000 * value : value);
  const text = date.toLocaleString(undefined, { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit" });
  return h("time", { datetime: date.toISOString(), title: date.toLocaleString() }, text);
}
