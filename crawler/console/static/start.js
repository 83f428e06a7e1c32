// The form that starts or schedules a job.

import { call, get, go } from "./api.js";
import { h, heading, inward } from "./dom.js";
import { fields, form } from "./form.js";

const ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;
const TIMING = [
  { name: "every", label: "Every", example: "6h", help: "Starting now" },
  { name: "cron", label: "Or at these times", example: "0 7 * * 1-5", help: "A cron expression" },
  { name: "timezone", label: "Time zone", example: ZONE },
];

export async function startView({ name }) {
  const kinds = await get("kinds");
  const { kind, purpose, main, more } = kinds.find((each) => each.kind === name) ?? kinds[0];

  async function start({ every, cron, timezone, ...options }) {
    if (every || cron || timezone) {
      await call("POST", "schedules", { body: { kind, options, every, cron, timezone: timezone ?? (cron && ZONE) } });
      go("schedules");
    } else {
      go(`jobs/${(await call("POST", "jobs", { body: { kind, options } })).id}`);
    }
  }

  const tabs = kinds.map((each) => Object.assign(inward(`new/${each.kind}`, each.kind), { ariaCurrent: each.kind === kind ? "page" : null }));
  const isNotify = (field) => field.name === "notify";
  const element = form([
    h("p", {}, purpose),
    fields(main, (field) => field.control !== "text" || field.name === "query"),
    h("details", {}, h("summary", {}, "Repeat and notify"), fields([...TIMING, more.find(isNotify)], isNotify)),
    h("details", {}, h("summary", {}, "More options"), fields(more.filter((field) => !isNotify(field)).sort((a, b) => (a.control === "flag") - (b.control === "flag")))),
  ], `Start ${kind}`, start, "card narrow");
  element.elements[0].autofocus = true;
  return [heading("New job"), h("nav", { class: "tabs", "aria-label": "Kinds of job" }, tabs), element];
}
