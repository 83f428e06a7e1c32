// The lists of jobs and of schedules.

import { action, call, get, go, poll } from "./api.js";
import { card, clipped, counted, duration, empty, h, heading, inward, moment, number, show, table, tag } from "./dom.js";

const PAGE = 50;

export async function jobsView(view) {
  const { schedule } = view.parameters;
  const offset = Number(view.parameters.offset) || 0;
  const content = h("div", { class: "stack" });
  const turn = (text, to) => inward(`jobs?${new URLSearchParams({ offset: to, ...(schedule && { schedule }) })}`, text, "button");
  const columns = [
    ["Job", (job) => inward(`jobs/${job.id}`, clipped(job.title, 90)), "wide"],
    ["Kind", (job) => job.kind],
    ["State", (job) => tag(job.state)],
    ["Found", (job) => counted(job.results, job.noun), "number optional"],
    ["Requests", (job) => number(job.requests), "number optional"],
    ["Time", (job) => duration(job.seconds), "number optional"],
    ["Started", (job) => moment(job.created), "number optional"],
  ];
  await poll(view, () => 1500, async () => {
    const jobs = await get("jobs", { limit: PAGE + 1, offset, schedule });
    const none = schedule
      ? empty("No runs yet", "Each run of this schedule will be listed here.")
      : empty("No jobs yet", "Hunt for pages that match a query, mirror a site, check its links, index it, watch it for changes, or compare shops' prices.", inward("new", "Start the first job", "button primary"));
    show(content, jobs.length ? card("", table(columns, jobs.slice(0, PAGE))) : none,
      h("div", { class: "bar" }, offset > 0 && turn("Newer", Math.max(offset - PAGE, 0)), jobs.length > PAGE && turn("Older", offset + PAGE)));
  });
  return [heading(schedule ? `Runs of schedule ${schedule}` : "Jobs", inward("new", "New job", "button primary")), content];
}

export async function schedulesView(view) {
  const content = h("div", { class: "stack" });

  function buttons({ id, paused }) {
    const send = (method, path) => call(method, `schedules/${id}${path}`);
    return h("div", { class: "bar" },
      action("Run now", async () => go(`jobs/${await send("POST", "/run")}`), { key: `run ${id}` }),
      action(paused ? "Resume" : "Pause", () => send("POST", paused ? "/resume" : "/pause").then(refresh), { key: `pause ${id}` }),
      action("Remove", () => send("DELETE", "").then(refresh), { key: `remove ${id}`, question: "Remove this schedule? Its past runs stay." }));
  }

  function item(schedule) {
    const { every, cron, timezone = "UTC" } = schedule.timing;
    return h("li", { class: "bar spread" },
      h("div", {},
        h("h3", {}, clipped(schedule.title, 90), " ", tag(schedule.kind), " ", schedule.paused && tag("paused")),
        h("p", { class: "faint" }, every ? `Every ${duration(every)}` : `${cron} in ${timezone}`, schedule.due && [" · next ", moment(schedule.due)],
          " · ", inward(`jobs?schedule=${schedule.id}`, counted(schedule.runs, "past run")), schedule.skipped > 0 && ` · ${number(schedule.skipped)} skipped`)),
      buttons(schedule));
  }

  async function refresh() {
    const [schedules, { census, embedded }] = await Promise.all([get("schedules"), get("overview")]);
    show(content,
      schedules.length > 0 && !embedded && !census.schedulers && h("p", { class: "notice" }, "No schedule fires until a coordinator runs. Start one with ", h("code", {}, "webhunter coordinator"), "."),
      schedules.length ? card("", h("ul", { class: "items" }, schedules.map(item)))
        : empty("Nothing is scheduled", "Any job can recur and tell you what is new. Open “Repeat and notify” in its form.", inward("new", "New job", "button primary")));
  }

  await poll(view, () => 2000, refresh);
  return [heading("Schedules"), content];
}
