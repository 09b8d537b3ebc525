"""Results as one page that needs no network and no other file."""

import base64
import functools
import hashlib
from pathlib import Path
from typing import Any

import jinja2
import msgspec
from markupsafe import Markup

from ..checks.certificates import certificate_of
from ..checks.results import Outcome, Results
from . import charts, dependencies, dossier, formulas, overview, phrases

TEMPLATES = Path(__file__).parent / "templates"


def _printable(value: Any) -> Any:
    is_plain = isinstance(value, str) and not isinstance(value, Markup) and not value.isprintable()
    return phrases.printable(value) if is_plain else value


def _certificate(outcome: Outcome) -> str:
    """As an address that holds the file, so that the page can be sent alone."""
    content = base64.b64encode(msgspec.json.encode(certificate_of(outcome))).decode()
    return f"data:application/json;base64,{content}"


@functools.cache
def _page() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        finalize=_printable,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    script = (TEMPLATES / "page.js").read_text(encoding="utf-8")
    environment.globals.update(
        charts=charts,
        dependencies=dependencies,
        dossier=dossier,
        overview=overview,
        phrases=phrases,
        certificate=_certificate,
        kind_of=lambda block: type(block).__name__,
        mathml=lambda statement: list(map(Markup, formulas.mathml(statement))),
        style=Markup((TEMPLATES / "page.css").read_text(encoding="utf-8")),
        script=Markup(script),
        script_hash=Markup(base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()),
    )
    return environment.get_template("page.html")


def render(results: Results) -> str:
    papers = overview.papers(results.claims)
    return _page().render(
        results=results,
        claims={each.id: each for each in results.claims},
        anchors=overview.anchors(results.claims),
        papers=papers,
        diagrams=[dependencies.diagrams(paper.claims) for paper in papers],
    )
