import * as z from "zod";
import { describeScenarios } from "../../../catalog/index.ts";
import { scenarioInfoSchema } from "../../../catalog/info.ts";
import { authRoutes } from "../auth.ts";
import { accountRoutes } from "./index.ts";
import { openApiDocument } from "./openapi.ts";
import type { RouteSpec } from "./route.ts";
import { healthSchema } from "./schemas.ts";

interface Document extends Omit<RouteSpec, "method"> {
  file: string;
  make(): unknown;
}

const briefSchema = z.object({ id: z.string(), title: z.string(), summary: z.string() });

/**
 * Answers that never change. Making one takes more than the free plan's 10 ms of CPU, so the
 * build writes each to its file among the console's.
 */
export const DOCUMENTS: Document[] = [
  {
    path: "/api/scenarios",
    summary: "The built-in scenarios",
    query: z.object({ id: z.string().optional().describe("Only the scenario with this id") }),
    response: z.object({ scenarios: z.array(scenarioInfoSchema) }),
    file: "scenarios.json",
    make: () => ({ scenarios: describeScenarios() }),
  },
  {
    path: "/api/scenario-titles",
    summary: "The built-in scenarios, without their cases and parameters",
    response: z.object({ scenarios: z.array(briefSchema) }),
    file: "scenario-titles.json",
    make: () => ({
      scenarios: describeScenarios().map(({ id, title, summary }) => ({ id, title, summary })),
    }),
  },
  {
    path: "/api/openapi.json",
    summary: "This document",
    response: z.looseObject({}),
    file: "openapi.json",
    make: () => openApiDocument(allRoutes()),
  },
];

const HEALTH = {
  path: "/api/health",
  summary: "Whether the server is up, and what it offers",
  response: healthSchema,
};

const allRoutes = (): RouteSpec[] => [
  ...[HEALTH, ...DOCUMENTS].map((it): RouteSpec => ({ ...it, method: "GET", access: "public" })),
  ...accountRoutes,
  ...authRoutes.map((route): RouteSpec => ({ ...route, access: "public" })),
];
