"""The briefing: the action plan and the map, a page for each unit, and then what they rest on."""

import io
import json
import tempfile
from importlib.resources import files
from pathlib import Path
from typing import Any

import matplotlib
import typst
from matplotlib.figure import Figure
from PIL import Image

from lastknown.formats.files import write_bytes
from lastknown.plotting.style import house_style
from lastknown.search.case.build import CaseFile
from lastknown.search.report import belief_summary
from lastknown.search.report.action_plan import sections, subject
from lastknown.search.report.briefing_chart import unit_figure
from lastknown.search.report.briefing_sheet import sheet
from lastknown.search.report.orders import Orders, orders_of
from lastknown.search.report.plan_figure import plan_figure
from lastknown.search.results import ScoredPlan


def write_briefing(case: CaseFile, plan: ScoredPlan, path: Path) -> None:
    everyone, sheets = orders_of(case, plan), []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        _save(plan_figure(case, plan, with_ideal=False), folder / "map.png", "RGB")
        for number, orders in enumerate(everyone):
            others = [each for each in everyone if orders.must_avoid(each)]
            sheets.append(sheet(case, orders, others))
            _save(unit_figure(case, orders, others), folder / f"{number}.png", "L")
        pdf = _typeset(_front(case, plan, everyone) | {"sheets": sheets}, folder)
    write_bytes(path, pdf)


def _typeset(document: dict[str, Any], folder: Path) -> bytes:
    """The words reach the template as data, so nothing in a name is ever taken for markup."""
    text = json.dumps(document, ensure_ascii=False)
    template = folder / "briefing.typ"
    template.write_bytes(files(__package__).joinpath(template.name).read_bytes())
    return typst.compile(
        template,
        sys_inputs={"briefing": text},
        font_paths=[Path(matplotlib.get_data_path(), "fonts", "ttf")],
        ignore_system_fonts=max(text) < "\u0700",  # DejaVu lacks the scripts of Asia
        pdf_tags=False,
    )


def _front(case: CaseFile, plan: ScoredPlan, everyone: list[Orders]) -> dict[str, Any]:
    snapshot = plan.snapshot
    return {
        "name": case.name,
        "subject": subject(case, plan),
        "sections": sections(case, plan, everyone),
        "scenarios": belief_summary.scenario_rows(case, snapshot),
        "evidence": belief_summary.evidence_rows(case, snapshot),
        "assumptions": belief_summary.assumption_rows(case),
        "notes": belief_summary.notes(case, snapshot),
    }


@house_style()
def _save(figure: Figure, path: Path, colours: str) -> None:
    drawn = io.BytesIO()
    figure.savefig(drawn, format="tiff", dpi=170 if colours == "RGB" else 260)
    Image.open(drawn).convert(colours).save(path, compress_level=1)
