import * as z from "zod";
import type { JsonObject } from "../../../core/json.ts";
import { version } from "../../../package.json";
import { scriptSchema } from "../../script/schema.ts";
import type { RouteSpec } from "./route.ts";
import { errorSchema } from "./schemas.ts";

/** OpenAPI 3.1 speaks JSON Schema, so zod's own output serves as it is. */
function jsonSchema(schema: z.ZodType, io: "input" | "output") {
  const { $schema: _, ...converted } = z.toJSONSchema(schema, {
    io,
    unrepresentable: "any",
    override: ({ jsonSchema }) => void delete jsonSchema.expects,
  });
  return converted;
}

const content = (schema: unknown) => ({ content: { "application/json": { schema } } });

export function openApiDocument(routes: RouteSpec[]) {
  const paths: Record<string, JsonObject> = {};
  for (const route of routes) {
    const path = route.path.replace(/:(\w+)/, "{$1}");
    paths[path] = { ...paths[path], [route.method.toLowerCase()]: operation(route) };
  }
  return {
    openapi: "3.1.0",
    info: { title: "Misfire", version, license: { name: "MIT", identifier: "MIT" } },
    paths,
    components: {
      schemas: {
        Script: jsonSchema(scriptSchema, "input"),
        Error: jsonSchema(errorSchema, "output"),
      },
      securitySchemes: {
        token: { type: "http", scheme: "bearer" },
        cookie: { type: "apiKey", in: "cookie", name: "misfire" },
      },
    },
  };
}

function operation({ path, summary, access, query, body, response, status }: RouteSpec) {
  const inPath = Array.from(path.matchAll(/:(\w+)/g), ([, name]) => ({
    name,
    in: "path",
    required: true,
    schema: { type: "string" },
  }));
  const inQuery = Object.entries((query && jsonSchema(query, "input").properties) ?? {}).map(
    ([name, schema]) => ({ name, in: "query", schema }),
  );
  return {
    summary,
    security: { public: [], cookie: [{ cookie: [] }], any: [{ token: [] }, { cookie: [] }] }[
      access ?? "any"
    ],
    parameters: [...inPath, ...inQuery],
    ...(body && { requestBody: { required: true, ...content(jsonSchema(body, "input")) } }),
    responses: {
      [status ?? (response ? 200 : 204)]: {
        description: summary,
        ...(response && content(jsonSchema(response, "output"))),
      },
      default: {
        description: "What was wrong, and the remedy",
        ...content({ $ref: "#/components/schemas/Error" }),
      },
    },
  };
}
