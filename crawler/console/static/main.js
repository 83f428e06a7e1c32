// Shows the view that the address names.

import { get, poll, report } from "./api.js";
import { counted, empty, h, inward } from "./dom.js";
import { jobView } from "./job.js";
import { jobsView, schedulesView } from "./lists.js";
import { pricesView } from "./prices.js";
import { referenceView } from "./reference.js";
import { searchView } from "./search.js";
import { startView } from "./start.js";
import { watchesView } from "./watches.js";

const VIEWS = {
  new: startView,
  jobs: (view) => (view.name ? jobView(view) : jobsView(view)),
  search: searchView,
  watches: watchesView,
  prices: pricesView,
  schedules: schedulesView,
  api: referenceView,
};
const main = document.querySelector("main");
let current = {};

async function route() {
  const [path, query] = location.hash.slice(2).split("?");
  const [section, name = ""] = (path || "jobs").split("/");
  const arriving = current.parameters === undefined;
  current.left = true;
  const view = (current = { parameters: Object.fromEntries(new URLSearchParams(query)) });
  let content;
  try {
    if (!Object.hasOwn(VIEWS, section)) throw new Error("The console has no such page.");
    view.name = decodeURIComponent(name);
    content = await VIEWS[section](view);
  } catch (error) {
    content = empty("This cannot be shown", error.message.replace(/; `webhunter .* shows them$/, ""), inward("jobs", "See the jobs", "button"));
  }
  if (view.left) return;
  report(null);
  main.replaceChildren(...h("div", {}, content).childNodes);
  for (const link of document.querySelectorAll("header nav a")) link.ariaCurrent = link.hash === `#/${section}` ? "page" : null;
  document.title = `${main.querySelector("h1")?.textContent ?? "Not found"} · Web Hunter`;
  if (!arriving) (main.querySelector("[autofocus]") ?? main).focus({ preventScroll: true });
  scrollTo(0, 0);
}

async function showCluster() {
  const { census, flower_url: flower, embedded } = await get("overview");
  const missing = !embedded && (!census.workers || !census.coordinators);
  const state = missing ? `No ${census.workers ? "coordinator" : "worker"} is running` : counted(census.workers, "worker");
  document.getElementById("cluster").textContent = `${state}\n${counted(census.running, "job")} running`;
  if (/^https?:/.test(flower)) Object.assign(document.getElementById("flower"), { href: flower, hidden: false });
}

const root = document.documentElement;
root.dataset.theme = localStorage.theme ?? "";
document.getElementById("theme").onclick = () => {
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = localStorage.theme = dark ? "light" : "dark";
  dispatchEvent(new Event("resize")); // Canvases are drawn again.
};
document.getElementById("skip").onclick = () => main.focus();
addEventListener("hashchange", route);
route();
poll({}, () => 3000, showCluster).catch(report);
