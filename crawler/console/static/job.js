// One job, live: its figures, controls and results, and for a hunt how it is searching.

import { action, call, download, get, go, poll } from "./api.js";
import { stepChart } from "./charts.js";
import { bare, card, clipped, counted, duration, faint, h, inward, moment, number, outward, show, table, tag } from "./dom.js";
import { fields, form } from "./form.js";
import { resultList } from "./results.js";
import { SearchTree } from "./tree.js";

const RESULTS_HELD = 1000;
const PAGES_DRAWN = 1500;
const DOWNLOADS = { csv: "CSV", jsonl: "JSONL", junit: "JUnit", html: "HTML report", zip: "Files as ZIP", warc: "WARC" };

export async function jobView(view) {
  const path = `jobs/${encodeURIComponent(view.name)}`;
  let job = await get(path);
  const isHunt = job.kind === "hunt";
  const [head, figures, chart, waiting, hosts, outcomes, downloads] = ["div", "dl", "div", "div", "div", "div", "div"].map((name) => h(name));
  figures.className = "figures card";
  const tree = isHunt && new SearchTree(view);
  const results = [];
  const list = resultList(job, results, () => (wanted += RESULTS_HELD) && fetchResults().then(draw));
  const frontier = [card("Hosts", hosts), card("Best links waiting", waiting)];
  const steering = card("", h("details", {}, h("summary", {}, "Steer this job"), await steeringForm(job, path, refresh)));
  let [cursor, wanted, pagesSeen, turn] = ["0", RESULTS_HELD, 0, 0];
  const isOver = () => job.state === "finished" || job.state === "failed";

  let fetching = Promise.resolve();
  function fetchResults() {
    // One at a time, since each goes on from the last one's cursor.
    return (fetching = fetching.catch(() => {}).then(async () => {
      // Offers are ranked within an answer, so they are always asked for together.
      if (job.kind === "shop" && results.length < job.results) [cursor, results.length] = ["0", 0];
      while (results.length < Math.min(job.results, wanted)) {
        const answer = await get(`${path}/results`, { cursor, limit: RESULTS_HELD });
        if (answer.cursor === cursor) return;
        cursor = answer.cursor;
        results.push(...answer.results);
        if (tree) answer.results.forEach((hit) => tree.addHit(hit));
      }
    }));
  }

  async function fetchPages() {
    while (tree && pagesSeen < Math.min(job.pages, PAGES_DRAWN)) {
      const pages = await get(`${path}/pages`, { after: pagesSeen, limit: 500 });
      if (!pages.length) return;
      pages.filter((page) => page.outcome !== "blocked").forEach((page) => tree.addPage(page));
      pagesSeen = Math.max(pagesSeen, pages.at(-1).number);
    }
  }

  async function showFrontier() {
    const [links, states] = await Promise.all([get(`${path}/waiting`, { limit: 6 }), get(`${path}/hosts`, { limit: 8 })]);
    show(waiting, links.length ? h("ol", { class: "items tight" }, links.map(waitingItem)) : faint("None just now."));
    show(hosts, table(hostColumns(path, showFrontier), states));
  }

  function draw() {
    show(head, header(job, path, refresh));
    show(figures, figure(`${job.noun}s`, job.results, job.goal), figure("requests", job.requests, job.max_pages), figure("waiting", job.queued), figure("time", duration(job.seconds)));
    const counts = Object.entries(job.outcomes).filter(([, count]) => count).sort((a, b) => b[1] - a[1]);
    show(outcomes, counts.length ? h("p", {}, counts.map(([name, count]) => `${number(count)} ${name}`).join(" · ")) : faint("No page has had its turn yet."));
    show(downloads, h("div", { class: "bar" }, job.downloads.map((form) => download(DOWNLOADS[form], `${path}/download/${form}`))));
    for (const part of [...frontier, steering]) part.hidden = isOver();
    list.update(job);
    if (!isHunt) return;
    const partly = results.length < job.results;
    show(chart, stepChart(results.map((hit) => hit.requests), partly ? 0 : job.requests), partly && faint(`The first ${counted(results.length, "hit")}.`));
    tree.draw(job.pages - (job.outcomes.blocked ?? 0));
  }

  async function refresh() {
    job = await get(path);
    await Promise.all([fetchPages(), fetchResults(), !isOver() && turn++ % 3 === 0 && showFrontier()]);
    draw();
    return !isOver();
  }

  // Once the tree is full, little but the figures changes.
  await poll(view, () => (job.pages < PAGES_DRAWN ? 500 : 1200), refresh);
  const found = h("section", { class: "card stack" }, h("div", { class: "bar spread" }, h("h2", {}, `${job.noun}s`), downloads), list.element);
  const tally = card("What became of each URL", outcomes, pageLog(path));
  const stack = (...cards) => h("div", { class: "stack" }, cards);
  const body = isHunt
    ? h("div", { class: "columns" }, stack(card("Search tree", tree.element), found), stack(card("Hits against requests", chart), frontier))
    : [h("div", { class: "columns" }, frontier.toReversed()), found];
  return [head, figures, steering, body, tally];
}

function header(job, path, refresh) {
  const control = (text, key) => action(text, () => call("POST", `${path}/${text.toLowerCase()}`).then(refresh), { key });
  const remove = () => call("DELETE", path).then(() => go("jobs"));
  const facts = [job.kind, `from ${job.seeds.map(bare).join(", ")}`, job.strategy, job.hints.length && `hints: ${job.hints.join(", ")}`].filter(Boolean);
  return h("div", { class: "stack" },
    h("div", { class: "bar spread" },
      h("div", {},
        h("h1", {}, job.title),
        faint(tag(job.state), " ", job.state !== "failed" && job.ending.toLowerCase() !== job.state && `${job.ending} · `, clipped(facts.join(" · "), 200), " · ", moment(job.created),
          job.schedule && [" · ", inward(`jobs?schedule=${job.schedule}`, "other runs")])),
      h("div", { class: "bar" },
        job.state === "running" && control("Pause", "pause"),
        job.state === "paused" && control("Resume", "pause"),
        (job.state === "running" || job.state === "paused") && control("Stop", "stop"),
        action("Delete", remove, { question: "Delete this job with its results?" }))),
    job.state === "failed" && h("p", { class: "notice bad" }, job.ending),
    job.wait > 3 && h("p", { class: "notice" }, `The host has asked for a rest: the next request is in ${duration(job.wait)}.`));
}

function figure(name, value, limit) {
  const label = name[0].toUpperCase() + name.slice(1);
  return h("div", {}, h("dt", {}, label), h("dd", {}, typeof value === "number" ? number(value) : value, limit && h("span", { class: "faint" }, ` / ${number(limit)}`)));
}

function waitingItem(link) {
  const why = link.priority < -1e5 ? "a seed, a redirect or a seeder, which goes first" : link.reasons.join("; ") || `depth ${link.depth}`;
  return h("li", {}, outward(link.url, clipped(link.anchor || bare(link.url), 80)), faint(why));
}

function hostColumns(path, refresh) {
  const state = (host) => (host.blocked ? "blocked" : host.throttled ? "throttled" : host.failures ? "failing" : host.fetching ? "fetching" : host.wait ? "resting" : host.queued ? "ready" : "done");
  const block = ({ host }) => action("Block", () => call("PATCH", path, { body: { block: [`http://${host}/`] } }).then(refresh), { key: `block ${host}`, className: "quiet", question: `Ask nothing more of ${host}?` });
  return [
    ["Host", (host) => [clipped(host.host, 24), faint(`replies in ${Math.round(1000 * host.latency)} ms`)]],
    ["State", (host) => tag(state(host))],
    ["Waiting", (host) => number(host.queued), "number"],
    ["", (host) => !host.blocked && host.host && block(host)],
  ];
}

async function steeringForm(job, path, refresh) {
  const strategies = (await get("kinds"))[0].more.find((field) => field.name === "strategy").choices;
  const described = [
    { name: "hints", label: "Add hints", control: "list" },
    { name: "seeds", label: "Add seeds", control: "list" },
    { name: "goal", label: "Goal", example: "a number, or all" },
    { name: "strategy", label: "Strategy", control: "choice", choices: strategies, example: "as it is" },
    { name: "max_pages", label: "Request budget" },
    { name: "time_limit", label: "Time limit", example: "10m" },
    { name: "block", label: "Block hosts", control: "list" },
  ].filter((field) => field.name === "block" || job.steerable.includes(field.name));
  const said = h("p", { class: "faint", role: "status" });
  const element = form([fields(described), said], "Apply", async (body) => {
    said.textContent = "";
    await call("PATCH", path, { body });
    element.reset();
    said.textContent = "Applied.";
    await refresh();
  });
  return element;
}

function pageLog(path) {
  const pages = [];
  const content = h("div", { class: "stack" });
  const columns = [
    ["#", (page) => page.number, "number"],
    ["URL", (page) => [outward(page.url), (page.detail || page.reasons) && faint(page.detail || page.reasons.join("; "))], "wide"],
    ["Outcome", (page) => page.outcome],
    ["Depth", (page) => page.depth ?? 0, "number optional"],
  ];
  async function more() {
    const some = await get(`${path}/pages`, { after: pages.length, limit: 200 });
    pages.push(...some.filter((page) => page.number > pages.length));
    show(content, table(columns, pages), some.length === 200 && h("div", {}, action("Show more pages", more)));
  }
  return h("details", { ontoggle: ({ target }) => target.open && more() }, h("summary", {}, "Every page, in the order of visits"), content);
}
