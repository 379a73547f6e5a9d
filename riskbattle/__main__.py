"""`python -m riskbattle` is the `riskbattle` command."""

from riskbattle.cli import run_cli

run_cli()
