"""The widgets' JavaScript and CSS, which exported pages use too."""

from pathlib import Path

EMBED_TRACES_VARIABLE = "RISKBATTLE_EMBED_TRACES"  # if set, StepThrough's HTML holds its trace


def read_asset(name: str) -> str:
    return (Path(__file__).with_name("static") / name).read_text(encoding="utf-8")
