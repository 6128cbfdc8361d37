"""The `incident` key: what a search action plan says, and the maths has no use for."""

from typing import Annotated

from lastknown.formats.validation import Entry
from lastknown.search.case.keys import key
from lastknown.search.case.values import Text, choice


class IncidentEntry(Entry):
    phase: Annotated[str, choice("distress", "alert", "uncertainty")] = key(
        "Phase", "The emergency phase.", ""
    )
    description: Text = key("Description", "Of the craft or the person, and of what happened.", "")
    people_aboard: Text = key("People aboard", "How many, and what they wear and carry.", "")
    mission_coordinator: Text = key("Mission coordinator", "Who runs the search.", "")
    on_scene_coordinator: Text = key("On-scene coordinator", "The unit in charge there.", "")
    control_frequency: Text = key("Control frequency", "To the mission coordinator.", "")
    on_scene_frequency: Text = key("On-scene frequency", "Between the units.", "")
    reports: Text = key("Reports", "Any that are wanted beyond the usual ones.", "")
