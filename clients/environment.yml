# The Python clients that are swept, and the linters. `npm test` needs none of them.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - actionlint=1.7.12
  - fastmcp=3.1.0
  - mcp=1.28.1
  - mypy=1.20.0
  - ruff=0.16.9
