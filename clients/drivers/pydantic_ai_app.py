"""An application on Pydantic AI, which knows nothing of Misfire. Give it two URLs."""

import sys

from pydantic_ai import Agent
from pydantic_ai.mcp import MCPToolset
from pydantic_ai.models.openai import OpenAIResponsesModel
from pydantic_ai.providers.openai import OpenAIProvider

server_url, model_url = sys.argv[1:]
model = OpenAIResponsesModel("any", provider=OpenAIProvider(base_url=model_url, api_key="made-up"))
toolset = MCPToolset(server_url, read_timeout=3, include_instructions=True)
print(Agent(model, toolsets=[toolset]).run_sync("Go").output)
