// How each kind's results look. A list is only added to, so that what the reader has opened or selected stays so.

import { action } from "./api.js";
import { bare, clipped, counted, faint, h, inward, number, outward, show, tag } from "./dom.js";
import { offerTable, priceChart } from "./prices.js";
import { passages } from "./watches.js";

const SHOWN_AT_ONCE = 50;

export function snippet({ snippet: text, highlights }) {
  // The API counts in code points, and JavaScript's strings do not.
  const letters = [...text];
  const edges = [0, ...highlights.flat(), letters.length];
  return h("p", {}, edges.slice(1).map((end, index) => h(index % 2 ? "mark" : "span", {}, letters.slice(edges[index], end).join(""))));
}

export function crumbs(path) {
  const crumb = (hop) => h("li", { class: `${hop.link ?? ""} ${hop.steps?.length ? "step" : ""}` }, outward(hop.url, clipped(hop.title || hop.anchor || bare(hop.url), 48)));
  return h("ol", { class: "crumbs", "aria-label": "Path" }, path.map(crumb));
}

const hit = (found) => [
  h("h3", {}, outward(found.url, found.title || found.url), " ", found.new && tag("new")),
  snippet(found),
  Object.entries(found.fields).map(([name, values]) => h("p", {}, h("b", {}, `${name}: `), clipped(values.join(" | "), 600))),
  found.content && h("details", {}, h("summary", {}, "Content"), h("pre", {}, found.content)),
  crumbs(found.path),
];

function problem({ url, verdict, reason, sources, occurrences, new: isNew }) {
  const place = (source) => faint("on ", outward(source.url), `, line ${source.line}: ${source.anchor}`);
  const rest = h("details", { ontoggle: () => rest.children.length === 1 && rest.append(...sources.slice(3).map(place)) }, h("summary", {}, `${number(occurrences - 3)} more`));
  return [h("p", {}, tag(verdict), " ", outward(url), " ", h("b", {}, reason), " ", isNew && tag("new")), sources.slice(0, 3).map(place), occurrences > 3 && rest];
}

const change = (found) => [
  h("h3", {}, tag(found.change), " ", outward(found.url, found.title || found.url)),
  found.detail && h("p", {}, found.detail),
  passages(found.passages),
  found.version > 0 && faint(inward(`watches/${encodeURIComponent(found.watch)}?${new URLSearchParams({ url: found.url })}`, "History of this page")),
];

const page = (found) => h("p", {}, tag(found.change), " ", outward(found.url), " ", h("span", { class: "faint" }, found.title));

const ITEMS = { hunt: hit, check: problem, watch: change, mirror: page, index: page };
const NOTHING = {
  hunt: "No page matched. Try fewer words, a hint, or a wider scope.",
  check: "No problems.",
  watch: "Nothing has changed. A first run only records the baseline.",
};

export function resultList(job, results, fetchMore) {
  const items = h("ol", { class: `items ${ITEMS[job.kind] === page ? "tight" : ""}` });
  const [above, below] = [h("div", { class: "stack" }), h("div", { class: "stack" })];
  let [room, charted] = [SHOWN_AT_ONCE, false];

  async function more() {
    room += 4 * SHOWN_AT_ONCE;
    await (room > results.length ? fetchMore() : update(job));
  }

  function update(now) {
    job = now;
    const isOver = job.state === "finished" || job.state === "failed";
    const none = !results.length && faint(isOver ? NOTHING[job.kind] ?? "None." : job.kind === "check" ? "Problems are listed when the check ends." : "None yet.");
    if (job.kind === "shop") {
      show(above, none || offerTable(results));
      if (isOver && !charted) charted = priceChart(job.title).then((chart) => show(below, chart));
      return;
    }
    show(above, job.notes.map((note) => faint(note)), none, job.index && h("div", {}, inward(`search?${new URLSearchParams({ index: job.index })}`, "Search this index", "button")));
    items.append(...results.slice(items.children.length, room).map((result) => h("li", {}, ITEMS[job.kind](result))));
    const left = job.results - items.children.length;
    show(below, left > 0 && items.children.length >= room && h("div", { class: "bar" }, action("Show more", more), faint(`${counted(left, job.noun)} not shown`)));
  }

  return { update, element: h("div", { class: "stack" }, above, items, below) };
}
