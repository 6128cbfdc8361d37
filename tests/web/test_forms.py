"""Every form that the page offers makes an entry that a case accepts, and that can be drawn."""

import json

import pytest
from scenes import at

from lastknown.search.case.edit import append
from lastknown.search.case.keys import DATUM, SQUARE, START
from lastknown.search.case.schema import EVIDENCE, SCENARIOS, SENSORS
from lastknown.search.domain import Domain
from lastknown.web.fields import new_entry, optional_blanks
from lastknown.web.shapes import case_shapes
from lastknown.web.usual_units import UNITS
from lastknown.web.view import View

OBJECTS = {Domain.SEA: "person-in-water", Domain.SEABED: "wreck", Domain.LAND: "stationary"}


def filled(kind):
    """With what is under "More" left blank."""
    asked = new_entry(kind)
    return optional_blanks(kind.keys) | {key: kind.example.get(key, asked[key]) for key in asked}


@pytest.mark.parametrize("domain", Domain)
def test_every_form_can_be_filled_in(tmp_path, domain):
    path = tmp_path / "case.yaml"
    flows = {"current": {"speed": "0 kt"}, "wind": {"speed": "5 kt", "from": "0"}}
    case = {
        "format": 1,
        "particles": 2000,
        "object": OBJECTS[domain],
        "environment": flows | {"coast": "none"},
        "scenarios": [{"position": DATUM, "sigma": "1 NM", "time": START}],
        "segments": [{"name": "Meadow", "area": SQUARE, "bets": {"A": 1}}]
        * (domain is Domain.LAND),
    }
    entries = [
        (section, filled(kind))
        for section, family in (("scenarios", SCENARIOS), ("evidence", EVIDENCE))
        for kind in family.offered(domain)
        if not kind.is_file
    ]
    units = [*UNITS[domain].values()]
    units += [units[-1] | {"sensor": filled(kind)} for kind in SENSORS.offered(domain)]
    for section, entry in entries + [("assets", unit | {"start": at(4)}) for unit in units]:
        path.write_text(json.dumps(case))
        changed = append(path, (section,), entry | {"name": "New"}, lambda case: None)
        view = View.of(path, changed, None, None)
        assert view.problems == {}
        drawn = any("New" in shape.label for shape in case_shapes(view))
        assert drawn == (section != "assets" and "elsewhere" not in entry)
