/** The cases whose results say what a client supports. */

export const FEATURES = {
  Transports: {
    "Streamable HTTP with sessions": "session.healthy",
    "A listening stream": "listen.healthy",
    "The old HTTP+SSE": "sse.healthy",
  },
  Features: {
    OAuth: "oauth.healthy",
    Tasks: "tasks.lifecycle:completes",
    "Elicitation by form": "elicitation.form:all_types",
    "Elicitation by URL": "elicitation.url_mode",
    Sampling: "ask.sampling",
    Roots: "ask.roots",
    Resources: "resources.contents:several",
    Prompts: "prompts.messages:conversation",
    "Paged lists": "catalog.pagination:none",
    "Changing lists": "catalog.mutation",
  },
  Limits: {
    "A large result": "result.large",
    "Large images": "result.binary:large_images",
    "Integers beyond 2⁵³": "result.big_numbers",
    "A long tool name": "catalog.awkward_tool:long_name",
    "A deeply nested schema": "catalog.awkward_tool:deep_nesting",
    "Long instructions": "instructions.long",
  },
};
