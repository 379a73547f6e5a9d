"""The JavaScript and CSS in `static/`. Exported pages and the checks' feedback use them too."""

from pathlib import Path

STATIC_DIRECTORY = Path(__file__).with_name("static")

# If this environment variable is set, StepThrough's fallback HTML includes its trace as JSON.
EMBED_TRACES_VARIABLE = "RISKBATTLE_EMBED_TRACES"


def read_asset(name: str) -> str:
    """Return the text of the file called `name` in `static/`."""
    return (STATIC_DIRECTORY / name).read_text(encoding="utf-8")
