// Searching the indexes.

import { download, get, go } from "./api.js";
import { card, counted, empty, faint, h, heading, inward, moment, number, outward } from "./dom.js";
import { fields } from "./form.js";
import { crumbs, snippet } from "./results.js";

const PAGE = 10;
const FILTERS = [
  { name: "site", label: "Only this site", example: "docs.example.org/guide" },
  { name: "near", label: "Only near this page", example: "example.edu/courses/" },
  { name: "within", label: "Within this many links", example: "2" },
  { name: "no_side", label: "Let > follow only links that lead down", control: "flag" },
  { name: "ignore_case", label: "Ignore case", control: "flag" },
];

export async function searchView({ parameters }) {
  const indexes = await get("indexes");
  const start = inward("new/index", "Index a site", "button primary");
  if (!indexes.length) return [heading("Search"), empty("There is no index yet", "Index a site, then search it at once, even for concepts that span pages.", start)];
  const { index: name, offset, ...asked } = parameters;
  const index = indexes.find((each) => each.name === name) ?? indexes.find((each) => each.name === "default") ?? indexes[0];
  const path = `indexes/${encodeURIComponent(index.name)}`;

  function onsubmit(event) {
    event.preventDefault();
    go("search", Object.fromEntries(new FormData(event.target)));
  }

  const form = h("form", { class: "card", role: "search", onsubmit },
    h("div", { class: "query" },
      h("input", { name: "query", type: "search", value: asked.query, "aria-label": "Query", autofocus: true, spellcheck: "false", autocapitalize: "none", placeholder: '"data structures" > "lecture notes" > trees' }),
      h("select", { name: "index", "aria-label": "Index" }, indexes.map((each) => h("option", { selected: each === index }, each.name))),
      h("button", { class: "primary" }, "Search")),
    h("details", { open: FILTERS.some((field) => asked[field.name]) }, h("summary", {}, "Filters"), fields(FILTERS.map((field) => ({ ...field, value: asked[field.name] })))));

  const link = (text, changes, className) => inward(`search?${new URLSearchParams({ ...asked, index: index.name, ...changes })}`, text, className);
  const answer = asked.query && (await get(`${path}/search`, { ...asked, offset, limit: PAGE }).then((found) => listing(found, link), (error) => h("p", { class: "notice bad", role: "alert" }, error.message)));
  const about = card(`Index ${index.name}`, h("div", { class: "stack" },
    h("p", {}, `${counted(index.pages, "page")} and ${counted(index.links, "link")} from ${index.sites.slice(0, 5).join(", ")}`, index.updated && [", updated ", moment(index.updated)], "."),
    faint("In a > b, a page that matches b lies under or beside one that matches a. In a >3 b, it is within three links of any kind."),
    h("div", { class: "bar" }, download("Link graph", `${path}/graph`), download("Concept graph", `${path}/graph`, { graph: "concepts" }), download("Concept graph as DOT", `${path}/graph`, { graph: "concepts", format: "dot" }))));
  return [heading("Search", inward("new/index", "Index a site", "button")), form, answer || about];
}

function listing({ hits, total, exact, offset, more, problem, suggestion }, link) {
  const count = hits.length ? `${number(offset + 1)} to ${number(offset + hits.length)} of ${exact ? "" : "at most "}${number(total)}` : `No results${problem ? `: ${problem}` : ""}`;
  return h("section", { class: "card stack" },
    h("p", { class: hits.length ? "faint" : null, role: "status" }, count, suggestion && [". Did you mean ", link(suggestion, { query: suggestion }), "?"]),
    hits.length > 0 && h("ol", { class: "items" }, hits.map((hit) => h("li", {}, h("h3", {}, outward(hit.url, hit.title || hit.url)), snippet(hit), crumbs(hit.path)))),
    (offset > 0 || more) && h("div", { class: "bar" }, offset > 0 && link("Previous", { offset: Math.max(offset - PAGE, 0) }, "button"), more && link("Next", { offset: offset + PAGE }, "button")));
}
