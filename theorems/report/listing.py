"""The catalogue, grouped by source: for the terminal and as a page of the manual."""

from rich.padding import Padding
from rich.text import Text

from theorems import catalog

from .templates import render
from .terminal import console


def show() -> None:
    out = console()
    for title, claims in catalog.SECTIONS.items():
        out.print(f"\n{title}", style="bold underline")
        for claim in claims:
            expected = "false" if claim.expect == "refuted" else "true"
            out.print(Text.assemble("  ", (claim.name, "bold"), (f"  {expected}; {claim.source}", "dim")))
            out.print(Padding(claim.statement, (0, 0, 0, 6), expand=False), soft_wrap=False)


def markdown() -> str:
    return render("catalogue.md", sections=catalog.SECTIONS, errata=catalog.ERRATA)
