// The JSON API's reference, drawn from its OpenAPI description.

import { download, get } from "./api.js";
import { card, faint, h, heading, tag } from "./dom.js";

function typeOf(schema) {
  if (schema.$ref) return schema.$ref.split("/").at(-1);
  if (schema.anyOf) return schema.anyOf.map(typeOf).join(" | ");
  if (schema.enum) return schema.enum.map((value) => JSON.stringify(value)).join(" | ");
  if (schema.prefixItems) return `[${schema.prefixItems.map(typeOf).join(", ")}]`;
  return schema.type === "array" ? `[${typeOf(schema.items ?? {})}]` : schema.type ?? "any";
}

function operationItem({ path, method, description, parameters = [], requestBody, responses }) {
  const carried = (part) => part?.content && typeOf(part.content["application/json"].schema);
  const [body, answer] = [carried(requestBody), carried(responses[200] ?? responses[201]) ?? "a file"];
  return h("li", {},
    h("p", {}, tag(method.toUpperCase()), " ", h("code", {}, h("b", {}, path))),
    h("p", {}, description.split("`").map((part, index) => (index % 2 ? h("code", {}, part) : part))),
    faint(h("code", {}, [...parameters.map(({ name, schema }) => `${name}: ${typeOf(schema)}`), body && `body: ${body}`].filter(Boolean).join(", "), ` → ${answer}`)));
}

export async function referenceView() {
  const { paths, components } = await get("openapi.json");
  const operations = Object.entries(paths).flatMap(([path, methods]) => Object.entries(methods).map(([method, operation]) => ({ path, method, ...operation })));
  const example = `curl -H "Authorization: Bearer $TOKEN" ${location.origin}/api/jobs \\\n  -d '{"kind": "hunt", "options": {"query": "vacuum", "seeds": ["postgresql.org"], "goal": 3}}'`;
  const shape = ([name, { properties = {}, description }]) => h("details", {}, h("summary", {}, name), description && faint(description),
    h("pre", {}, Object.entries(properties).map(([field, schema]) => `${field}: ${typeOf(schema)}\n`)));
  return [
    heading("JSON API", download("OpenAPI description", "openapi.json")),
    card("", h("p", {}, "Everything on these pages goes through this API. Send the token from the address bar as a bearer token."), h("pre", {}, example)),
    [...Map.groupBy(operations, (operation) => operation.tags[0])].map(([group, own]) => card(group, h("ul", { class: "items" }, own.map(operationItem)))),
    card("Types", Object.entries(components.schemas).sort().map(shape)),
  ];
}
