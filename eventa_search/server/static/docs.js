// The API's reference, drawn from its OpenAPI description.
import { ask } from "./shared/api.js";
import { el, table, withCode } from "./shared/dom.js";

const { paths, components } = await ask("/openapi.json");
const nameOf = (schema) => schema.$ref.split("/").pop();

function typeOf(schema) {
  if (schema === true) return "anything";
  if (schema.$ref) return el("a", { href: `#${nameOf(schema)}` }, nameOf(schema));
  if (schema.anyOf) return schema.anyOf.map((one, n) => [n ? " or " : "", typeOf(one)]);
  if (schema.enum) return schema.enum.join(", ");
  if (schema.contentMediaType || schema.format === "binary") return "file";
  if (schema.items) return ["list of ", typeOf(schema.items)];
  if (schema.prefixItems) return ["pair of ", typeOf(schema.prefixItems[0])];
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

function route(method, path, operation) {
  const rows = inputsOf(operation).map(({ name, schema, required }) => [
    el("code", {}, name), typeOf(schema), required ? "Required" : `${schema.default ?? ""}`, schema.description,
  ]);
  const reply = operation.responses[200].content["application/json"]?.schema;
  return el("section", { class: "panel" },
    el("h2", {}, el("code", {}, `${method.toUpperCase()} ${path}`)),
    el("p", {}, operation.description, " Returns ", reply ? typeOf(reply) : "an image", "."),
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
