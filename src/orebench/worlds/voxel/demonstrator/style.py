"""The habits that differ from one episode to the next."""

from orebench.kernels import kernel
from orebench.worlds.numerics import below, blend, uniform
from orebench.worlds.records import Record


class Style(Record):
    fastest_turn: float  # degrees a tick
    eagerness: float  # the share of an error of aim that the hand sets out to remove in a tick
    grip: float  # the share of a change of speed that the mouse makes in a tick
    straying: float  # degrees off course before a walker turns
    walking_gaze: float  # degrees below the horizon
    tunnelling_gaze: float
    reaction: int  # ticks after a command
    lingering: int  # ticks for which attack stays down between one log and the next
    chopping_distance: float
    sprints: bool
    planks_wanted: int  # or their worth in other wood
    stairs_from: int  # the layer below which digging straight down seems too risky
    torch_spacing: int
    deliberation: int  # the most ticks for which it stops to read the compass


@kernel
def draw_style(style: Style, seed: int) -> None:
    style.fastest_turn = blend(18.0, 50.0, uniform(seed, 0))
    style.eagerness = blend(0.3, 0.48, uniform(seed, 1))
    style.grip = blend(0.7, 0.9, uniform(seed, 2))
    style.straying = blend(8.0, 18.0, uniform(seed, 3))
    style.walking_gaze = blend(10.0, 22.0, uniform(seed, 4))
    style.tunnelling_gaze = blend(35.0, 44.0, uniform(seed, 5))
    style.reaction = 2 + below(seed, 6, 4)
    style.lingering = 20 + below(seed, 7, 40)
    style.chopping_distance = blend(1.2, 1.7, uniform(seed, 8))
    style.sprints = uniform(seed, 9) < 0.5
    style.planks_wanted = 44 + 4 * below(seed, 10, 2)
    style.stairs_from = 20 + below(seed, 11, 18)
    style.torch_spacing = 7 + below(seed, 12, 5)
    style.deliberation = 60 + below(seed, 13, 100)
