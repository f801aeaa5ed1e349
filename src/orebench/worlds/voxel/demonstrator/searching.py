"""Looking for things: trees overland, and diamonds underground. Each function plays one tick."""

from orebench.kernels import kernel
from orebench.worlds.numerics import below, cosine, sine, uniform
from orebench.worlds.voxel.controls import YAW
from orebench.worlds.voxel.demonstrator.errands import MINING_LEVEL
from orebench.worlds.voxel.demonstrator.hands import (
    across_to,
    look,
)
from orebench.worlds.voxel.demonstrator.memory import above, is_open, recall
from orebench.worlds.voxel.demonstrator.mind import (
    HEADINGS,
    Mind,
    Place,
    ahead_of,
    cell_at,
    cell_of,
    luck_of,
    mark,
    note,
    point_of,
)
from orebench.worlds.voxel.demonstrator.walking import box_round, dig_to, walk_to
from orebench.worlds.voxel.state import Player
from orebench.worlds.voxel.tables.blocks import Block
from orebench.worlds.voxel.terrain.window import HEIGHT, SEA_LEVEL, X, Y, Z

_STRETCH, _FAR = 8, 1 << 20  # cells
_CAVERNOUS = 4  # open cells, of the eight that are two steps from the head
_FOR_A_STRETCH, _FOR_A_LEG = 350, 400  # ticks of patience
_LEG, _ARRIVED = 40.0, 2.5
_LOOK_ROUND = 260.0  # degrees, which with the width of the view is all the way


@kernel
def _look_round(mind: Mind, player: Player) -> bool:
    """Returns whether that is done."""
    if mind.searched >= _LOOK_ROUND:
        return True
    look(mind, player, player.yaw + 45.0, mind.style.walking_gaze, 0.0)
    mind.searched += abs(mind.intent.turn[YAW])
    return False


@kernel
def _is_in_a_new_cave(mind: Mind) -> bool:
    head, last, open_cells = above(cell_at(mind.footing), 1), mind.surveyed, 0
    for heading in range(len(HEADINGS)):
        side = ahead_of(head, heading, 1)
        open_cells += is_open(recall(mind.memory, ahead_of(side, (heading + 1) % len(HEADINGS), 1)))
        open_cells += is_open(recall(mind.memory, ahead_of(side, heading, 1)))
    return open_cells >= _CAVERNOUS and abs(head[X] - last.x) + abs(head[Z] - last.z) > _STRETCH


@kernel
def prospect(mind: Mind, player: Player) -> None:
    """Dig down to the diamonds' depth, then tunnel on, turning aside where lava bars the way."""
    footing, route = mind.footing, mind.route
    if footing.y < MINING_LEVEL + 4 and _is_in_a_new_cave(mind):
        mind.searched = 0.0
        mark(mind.surveyed, cell_at(footing))
    if mind.surveyed.y and not _look_round(mind, player):
        return
    is_barred = route.pursued_at == mind.tick - 1 and mind.tick - route.closest_at > _FOR_A_STRETCH
    if is_barred:
        mind.heading = (mind.heading + 1 + 2 * below(luck_of(mind), 6, 2)) % len(HEADINGS)
    east, south = HEADINGS[mind.heading]
    along = footing.x * east + footing.z * south
    if is_barred or not 1 < mind.frontier - along <= 3 * _STRETCH:
        mind.frontier = along + _STRETCH
    # The box is everything at that depth which lies beyond the frontier.
    edge = mind.frontier
    low = (edge if east > 0 else -_FAR, MINING_LEVEL, edge if south > 0 else -_FAR)
    high = (-edge if east < 0 else _FAR, MINING_LEVEL, -edge if south < 0 else _FAR)
    dig_to(mind, player, low, high)


@kernel
def set_out(mind: Mind, player: Player, yaw: float, distance: float) -> None:
    feet, mind.destination.known = player.body.position, False
    note(
        mind.destination,
        Block.AIR,
        (feet[X] - distance * sine(yaw), feet[Y], feet[Z] + distance * cosine(yaw)),
    )


@kernel
def roam(mind: Mind, player: Player, place: Place, patience: int) -> None:
    """Walk overland to a place, and then think no more of it."""
    x, _, z = point_of(place)
    low, high = box_round(cell_of(place), 1, 0, 0)
    eye_level = player.body.position[Y] + 1.0
    walk_to(mind, player, (x, eye_level, z), (low[X], SEA_LEVEL - 1, low[Z]), (high[X], HEIGHT, high[Z]))
    place.spent += 1
    place.known = place.spent < patience and across_to(player, point_of(place)) > _ARRIVED


@kernel
def search_for_trees(mind: Mind, player: Player) -> None:
    """Make for any leaves in sight. Or look all round, then walk on, roughly the same way each time."""
    if mind.foliage.known and mind.searched >= _LOOK_ROUND:
        roam(mind, player, mind.foliage, _FOR_A_LEG)
        mind.searched *= mind.foliage.known
        mind.destination.known = False
    elif mind.destination.known:
        roam(mind, player, mind.destination, _FOR_A_LEG)
        mind.searched *= mind.destination.known
    elif _look_round(mind, player):
        mind.heading = (mind.heading + mind.swimming) % len(HEADINGS)
        set_out(mind, player, 90.0 * (mind.heading + uniform(luck_of(mind), 6) - 0.5), _LEG)
