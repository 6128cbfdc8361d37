"""A sinking at dusk, from the page: several things, a sensor for the dark, and the papers."""

from scenes import at, datum

import lastknown

SEA = "current: {speed: 0.5 kt, toward: 90}, wind: {speed: 12 kt, from: 200}"


def test_a_raft_and_swimmers_are_sought_into_the_night(visit, write_case):
    case = write_case(datum("life-raft", "1 NM", SEA, particles=10_000))
    user = visit(case)
    user.sees_map()
    user.press("Several")
    user.fill({"All that is lost": "life-raft: 4\nperson-in-lifejacket: 2"})
    user.submit("Save")
    user.sees("person-in-lifejacket", ".key")

    user.tab("Plan")
    user.press("Survival")
    user.fill({"Water temperature": "14 C"})
    user.submit("Save")
    user.press("Incident")
    user.fill({"Description": "A blue trawler", "Control frequency": "2182 kHz"})
    user.submit("Save")
    user.menu("Add unit", "Helicopter, into the night")
    user.fill({"Sets out at": at(14), "Time available": "1 h"})
    user.submit("Add")
    user.press("Plan")
    user.sees("by different models", ".summary")
    user.page.wait_for_timeout(1500)
    message = user.download("Files for crews", "The action plan, as a message").decode()
    assert "Description: A blue trawler" in message
    assert "after dark" in lastknown.load(case).file.units[0].sensor.description
    user.press("Review")
    user.sees("What another day would add", ".review")
    user.page.wait_for_timeout(500)
