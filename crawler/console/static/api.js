// Talks to the JSON API, and keeps a view fresh for as long as it is shown.

import { h } from "./dom.js";

const token = new URLSearchParams(location.search).get("token") ?? "";

function address(path, parameters = {}) {
  const given = Object.entries(parameters).filter(([, value]) => value != null && value !== "" && value !== false);
  return `api/${path}${given.length ? "?" : ""}${new URLSearchParams(given)}`;
}

export async function call(method, path, { parameters, body } = {}) {
  const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json" };
  const response = await fetch(address(path, parameters), { method, headers, body: JSON.stringify(body) }).catch(() => {
    throw new Error("The console's server does not answer. Is `webhunter serve` still running?");
  });
  const answer = await response.json().catch(() => ({ error: `The server answered ${response.status}` }));
  if (!response.ok) throw Object.assign(new Error(answer.error), { field: answer.field, status: response.status });
  return answer;
}

export const get = (path, parameters) => call("GET", path, { parameters });

export function download(text, path, parameters) {
  return h("a", { class: "button", href: address(path, { ...parameters, token }), download: true, "data-key": text }, text);
}

export function report(error) {
  const trouble = document.getElementById("trouble");
  trouble.hidden = !error;
  trouble.textContent = error?.message ?? "";
}

/** Runs `step` now, and then again and again until it returns false or the view is left. A hidden tab rests. */
export async function poll(view, interval, step) {
  let goesOn = await step();
  (async () => {
    for (let failed = false; goesOn !== false; ) {
      await new Promise((resolve) => setTimeout(resolve, failed ? 3000 : interval()));
      if (view.left) return;
      if (document.hidden) continue;
      try {
        goesOn = await step();
        if (failed) report(null);
        failed = false;
      } catch (error) {
        if (!view.left) report(error);
        failed = true;
      }
    }
  })();
}

/** A button that calls the API. With `question`, it asks first. */
export function action(text, act, { question, key = text, className } = {}) {
  async function onclick({ currentTarget: button }) {
    if (question && !confirm(question)) return;
    button.ariaBusy = "true";
    await act().then(() => report(null), report);
    button.ariaBusy = null;
  }
  return h("button", { type: "button", class: className, "data-key": key, onclick }, text);
}

export function go(path, parameters = {}) {
  const target = `#/${address(path, parameters).slice("api/".length)}`;
  if (location.hash === target) dispatchEvent(new HashChangeEvent("hashchange"));
  else location.hash = target;
}
