"""A grid of all inputs of a dice function, with the failing ones marked.

It is preformatted text, so it needs no colour and survives any HTML sanitizer.
"""

from collections.abc import Sequence

from riskbattle.classroom.checks.failures import Arguments
from riskbattle.common.formatting import render_html

FAILING, PASSING = "X", "·"
FACES = range(1, 7)
PANEL_STYLE = "display: inline-block; margin: 4px 24px 4px 0; font-size: 12px; line-height: 1.2"


def render_input_grid(inputs: Sequence[Arguments], failing_inputs: Sequence[Arguments]) -> str:
    """Render inputs of two or three dice as 6 x 6 panels, and of four as one 21 x 21 panel."""
    failing, arities = set(failing_inputs), {len(arguments) for arguments in inputs}

    def format_panel(title: str, hands: list[Arguments], suffix: Arguments = ()) -> str:
        margin = " " * 2 * len(hands[0])
        lines = [title, *(margin + " ".join(map(str, dice)) for dice in zip(*hands, strict=True))]
        for row in hands:
            cells = [FAILING if row + column + suffix in failing else PASSING for column in hands]
            lines.append(" ".join([*map(str, row), *cells]))
        return "\n".join(lines)

    if 4 in arities:
        axes = "The attacker's two dice are down the side, and the defender's along the top."
        pairs: list[Arguments] = [(high, low) for high in FACES for low in range(1, high + 1)]
        panels = [format_panel("every input", pairs)]
    else:
        axes = "The first die is down the side, and the second along the top."
        singles: list[Arguments] = [(face,) for face in FACES]
        panels = [format_panel("two dice", singles)] if 2 in arities else []
        if 3 in arities:
            panels += [format_panel(f"third die {face}", singles, (face,)) for face in FACES]
    blocks = [render_html(t'<pre style="{PANEL_STYLE}">{panel}</pre>') for panel in panels]
    return render_html(
        t"<p>{FAILING} marks each input that it gets wrong. {axes}</p><div>{blocks}</div>"
    )
