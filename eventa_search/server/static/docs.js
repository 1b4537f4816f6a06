// The API's reference, drawn from its OpenAPI description.
import { ask, status } from "./shared/api.js";
import { copyButton, el, table, withCode } from "./shared/dom.js";

const { paths, components } = await ask("/openapi.json");
const hasToken = (await status)?.has_token;
const FILES = { "text/html": "report.html", "image/*": "archived.jpg", "application/zip": "shortlist.zip" };
const nameOf = (schema) => schema.$ref.split("/").pop();

function typeOf(schema) {
  if (schema === true) return "anything";
  if (schema.$ref) return el("a", { href: `#${nameOf(schema)}` }, nameOf(schema));
  if (schema.anyOf) return schema.anyOf.map((one, n) => [n ? " or " : "", typeOf(one)]);
  if (schema.enum) return schema.enum.join(", ");
  if (schema.contentMediaType || schema.format === "binary") return "file";
  if (schema.items) return ["list of ", typeOf(schema.items)];
  if (schema.prefixItems) return [`${schema.prefixItems.length} of `, typeOf(schema.prefixItems[0])];
  if (schema.additionalProperties) return ["map to ", typeOf(schema.additionalProperties)];
  return "maximum" in schema ? `${schema.minimum} to ${schema.maximum}` : schema.type;
}

function inputsOf({ parameters = [], requestBody }) {
  if (!requestBody) return parameters;
  const form = components.schemas[nameOf(requestBody.content["multipart/form-data"].schema)];
  return Object.entries(form.properties).map(([name, schema]) => (
    { name, schema, required: form.required.includes(name) }
  ));
}

function example(path, operation) {
  const flag = operation.requestBody ? "--form-string" : "--data-urlencode";
  const fields = inputsOf(operation).filter(({ required, schema }) => required || schema.examples).map(({ name, schema }) => (
    typeOf(schema) === "file" ? `-F ${name}=@photo.jpg` : `${flag} '${name}=${schema.examples?.[0] ?? name.toUpperCase()}'`
  ));
  const [type] = Object.keys(operation.responses[200].content);
  return [
    "curl", !operation.requestBody && fields.length && "-G", location.origin + path,
    hasToken && '-H "Authorization: Bearer $EVENTA_TOKEN"', ...fields, FILES[type] && `-o ${FILES[type]}`,
  ].filter(Boolean).join(" ");
}

function route(method, path, operation) {
  const rows = inputsOf(operation).map(({ name, schema, required }) => [
    el("code", {}, name), typeOf(schema), required ? "Required" : `${schema.default ?? ""}`, schema.description,
  ]);
  const reply = operation.responses[200].content["application/json"]?.schema;
  const command = example(path, operation);
  return el("section", { class: "panel" },
    el("h2", {}, el("code", {}, `${method.toUpperCase()} ${path}`)),
    el("p", {}, operation.description, " Returns ", reply ? typeOf(reply) : "a file", "."),
    el("div", { class: "example" }, el("pre", {}, command), copyButton("Copy", () => command)),
    rows.length > 0 && table([operation.requestBody ? "Form field" : "Parameter", "Type", "Default", "Meaning"], rows));
}

function shape(name, { description = "", properties }) {
  const rows = Object.entries(properties).map(([field, schema]) => [el("code", {}, field), typeOf(schema)]);
  return el("section", { class: "panel", id: name },
    el("h2", {}, name),
    el("p", {}, withCode(description)),
    table(["Field", "Type"], rows));
}

document.querySelector("main").append(
  ...Object.entries(paths).flatMap(([path, methods]) => (
    Object.entries(methods).map(([method, operation]) => route(method, path, operation))
  )),
  ...Object.entries(components.schemas).filter(([name]) => !name.endsWith("Question"))
    .map(([name, schema]) => shape(name, schema)),
);
