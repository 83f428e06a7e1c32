// Watches, their pages, and the difference between any two versions of a page.

import { action, call, get, go } from "./api.js";
import { bare, card, clipped, counted, empty, faint, h, heading, inward, moment, number, outward, table, tag } from "./dom.js";

const MARKS = { same: "span", added: "ins", removed: "del" };
const PAGES_LISTED = 500;

const marked = (pieces) => h("p", { class: "passage" }, pieces.map(({ mark, text }) => [h(MARKS[mark], {}, text.trimEnd()), text.slice(text.trimEnd().length)]));
export const passages = (found) => found.map(marked);

async function pageView(path, { url, old, new: newer }) {
  const [versions, compared] = await Promise.all([get(`${path}/versions`, { url }), get(`${path}/diff`, { url, old, new: newer })]);
  const chosen = { old: compared.old.number, new: compared.new.number };
  const chooser = (label, end) => h("div", { class: "field" },
    h("label", { for: `version-${end}` }, label),
    h("select", { id: `version-${end}`, onchange: ({ target }) => go(path, { url, ...chosen, [end]: target.value }) },
      versions.map((each) => h("option", { value: each.number, selected: each.number === chosen[end] }, `${each.number}: ${moment(each.at).textContent}, ${each.cause}`))));
  return [
    heading(bare(url), inward(path, "All pages", "button")),
    card("", h("div", { class: "fields" }, chooser("From version", "old"), chooser("To version", "new"))),
    card("What differs", compared.passages.length ? passages(compared.passages) : faint(versions.length > 1 ? "Nothing." : "There is only the baseline so far.")),
    card("", h("details", {}, h("summary", {}, "The whole text"), marked(compared.pieces))),
  ];
}

async function watchView(name, path) {
  const latestFirst = (a, b) => (b.state === "failing") - (a.state === "failing") || (b.last_change ?? "").localeCompare(a.last_change ?? "");
  const pages = (await get(`${path}/pages`)).sort(latestFirst);
  const title = (page) => clipped(page.title || bare(page.url), 80);
  return [
    heading(name, action("Delete history", () => call("DELETE", path).then(() => go("watches")), { question: "Delete this watch's history?" })),
    card("", table([
      ["Page", (page) => [page.version ? inward(`${path}?${new URLSearchParams({ url: page.url })}`, title(page)) : title(page), faint(outward(page.url), page.problem && ` · ${page.problem}`)], "wide"],
      ["State", (page) => tag(page.state)],
      ["Version", (page) => page.version, "number optional"],
      ["Last change", (page) => moment(page.last_change) || "none", "number optional"],
    ], pages.slice(0, PAGES_LISTED)), pages.length > PAGES_LISTED && faint(`And ${counted(pages.length - PAGES_LISTED, "more page")}, which changed longer ago or never.`)),
  ];
}

export async function watchesView({ name, parameters }) {
  const path = `watches/${encodeURIComponent(name)}`;
  if (name) return parameters.url ? pageView(path, parameters) : watchView(name, path);
  const watches = await get("watches");
  const start = inward("new/watch", "Watch a page", "button primary");
  if (!watches.length) return [heading("Watches"), empty("Nothing is watched yet", "A watch compares what a reader sees with the last good version, and shows the words that changed.", start)];
  return [heading("Watches", start), card("", table([
    ["Watch", (watch) => [inward(`watches/${encodeURIComponent(watch.name)}`, watch.name), faint(clipped(watch.seeds.map(bare).join(", "), 100))], "wide"],
    ["Pages", (watch) => [watch.failing > 0 && [tag("failing"), " "], number(watch.pages)], "number"],
    ["Last run", (watch) => moment(watch.last_run), "number optional"],
    ["Last change", (watch) => moment(watch.last_change) || "none", "number"],
  ], watches))];
}
