// Forms made from the API's descriptions of fields, with each error shown at its field.

import { h } from "./dom.js";

function control({ name, control: kind = "text", example, choices, value }) {
  const shared = { name, id: `field-${name}`, "aria-describedby": `about-${name}`, placeholder: example || null };
  const typed = { ...shared, spellcheck: "false", autocapitalize: "none" };
  if (kind === "flag") return h("input", { ...shared, type: "checkbox", checked: Boolean(value) });
  if (kind === "choice") return h("select", shared, h("option", { value: "" }, example || "default"), choices.map((each) => h("option", {}, each)));
  if (kind === "text" || kind === "secret") return h("input", { ...typed, value, type: kind === "text" ? "text" : "password", autocomplete: "off" });
  return h("textarea", { ...typed, rows: kind === "block" ? 2 : 1 });
}

export function fields(described, wide = () => false) {
  return h("div", { class: "fields" }, described.map((field) => {
    const input = Object.assign(control(field), { described: field });
    const isFlag = field.control === "flag";
    return h("div", { class: `field ${isFlag ? "flag" : ""} ${wide(field) ? "wide" : ""}` },
      h("label", { for: input.id }, isFlag && input, field.label),
      !isFlag && input,
      h("div", { id: `about-${field.name}` }, h("p", { class: "error", role: "alert" }), field.help && h("p", { class: "faint" }, field.help)));
  }));
}

function valueOf(input) {
  const { control: kind, name, label } = input.described;
  if (kind === "flag") return input.checked || null;
  if (!input.value.trim()) return null;
  const lines = input.value.split("\n").map((line) => line.trim()).filter(Boolean);
  if (kind === "list") return lines;
  if (kind !== "pairs") return kind === "secret" ? input.value : input.value.trim();
  return Object.fromEntries(lines.map((line) => {
    const pair = line.match(/^([^=:]+)[=:](.*)$/);
    if (!pair) throw Object.assign(new Error(`${label}: write each line as NAME=VALUE`), { field: name });
    return [pair[1].trim(), pair[2].trim()];
  }));
}

/** `submit` is given the values that were filled in. */
export function form(children, button, submit, className) {
  const general = h("p", { class: "error", role: "alert" });
  const send = h("button", { class: "primary" }, button);

  function blame(error) {
    const input = error.field && element.elements[error.field];
    const place = input ? input.closest(".field").querySelector(".error") : general;
    place.textContent = error.message[0].toUpperCase() + error.message.slice(1);
    if (!input) return;
    input.ariaInvalid = "true";
    if (input.closest("details")) input.closest("details").open = true;
    input.focus();
  }

  async function onsubmit(event) {
    event.preventDefault();
    if (send.ariaBusy) return;
    for (const place of element.querySelectorAll(".error")) place.textContent = "";
    const inputs = [...element.elements].filter((input) => input.described);
    for (const input of inputs) input.ariaInvalid = null;
    send.ariaBusy = "true";
    try {
      await submit(Object.fromEntries(inputs.map((input) => [input.name, valueOf(input)]).filter(([, value]) => value !== null)));
    } catch (error) {
      blame(error);
    }
    send.ariaBusy = null;
  }

  const element = h("form", { class: className, onsubmit }, children, general, h("div", { class: "bar" }, send));
  return element;
}
