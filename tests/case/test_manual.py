"""The manual's examples run as written."""

import re
import runpy
import shlex
from pathlib import Path

import pytest

import lastknown

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)


def sections(text):
    return {part.split(":")[0]: part for part in re.split(r"(?m)^(?=\w)", text) if part}


@pytest.mark.parametrize(
    "page",
    [
        "sea.md",
        "inshore.md",
        "night.md",
        "several.md",
        "clues.md",
        "seabed.md",
        "land.md",
        "planning.md",
    ],
)
def test_each_example_case_maps_and_plans(folder, page):
    examples = blocks(page, "yaml")
    for example in examples:
        parts = sections(examples[0]) | sections(example) | {"particles": "particles: 20000\n"}
        (folder / "case.yaml").write_text("".join(parts.values()), "utf-8")
        case = lastknown.load(folder / "case.yaml")
        assert sum(case.belief().scenarios.values()) == pytest.approx(1)
        if "assets" in parts:
            assert case.plan().pos > 0.01


def test_the_first_search(cli, tmp_path):
    for line in "".join(blocks("first-search.md", "console")).splitlines():
        status, _, error = cli(*shlex.split(line)[1:])
        assert status == 0, error
    exec(blocks("first-search.md", "python")[0], {})
    assert (tmp_path / "map.tif").exists()


def test_the_reference_is_that_of_todays_schema():
    made = runpy.run_path(str(DOCS / "make_reference.py"))["reference"]()
    assert made == (DOCS / "case-file.md").read_text("utf-8"), "run docs/make_reference.py"


def test_every_link_leads_somewhere():
    pages = [*DOCS.glob("*.md"), DOCS.parent / "README.md"]
    links = [
        (page, link)
        for page in pages
        for link in re.findall(r"\]\(([\w./-]+)[#)]", page.read_text("utf-8"))
    ]
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []
