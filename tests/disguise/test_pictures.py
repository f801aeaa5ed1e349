import numpy as np
import pytest
from gymnasium import spaces as gs
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector.utils import batch_space
from hypothesis import given, settings
from hypothesis import strategies as st

from orebench.demos.spaces import Layout
from orebench.disguise import Obfuscator, TooWideError


def planes(*shape):
    return gs.Box(0, 1, shape, np.uint8)


def photo(*shape):
    return gs.Box(0, 255, shape, np.uint8)


def show(space, count=3):
    """The obfuscator of a space, some values, and their encodings."""
    obfuscator, batch = Obfuscator(space, gs.Discrete(2), 5), batch_space(space, count)
    batch.seed(0)
    values = batch.sample()
    return obfuscator, values, obfuscator.encode_observation(values)


def area_means(image, height, width):
    """By the definition, for an image [..., rows, columns]."""
    *rest, rows, columns = image.shape
    tall = image.repeat(height, -2).reshape(*rest, height, rows, columns).mean(-2)
    return tall.repeat(width, -1).reshape(*rest, height, width, columns).mean(-1)


@pytest.mark.smoke
@pytest.mark.parametrize(("rows", "columns", "factor"), [(5, 5, 12), (21, 21, 3), (7, 31, 2), (63, 63, 1)])
def test_planes_become_the_channels_of_an_enlarged_image(rows, columns, factor):
    obfuscator, values, encoded = show(planes(3, rows, columns))
    expected = np.zeros((3, 64, 64, 3), np.uint8)
    enlarged = values.repeat(factor, 2).repeat(factor, 3)
    expected[:, : rows * factor, : columns * factor] = 255 * enlarged.transpose(0, 2, 3, 1)
    assert np.array_equal(encoded["pov"], expected)
    assert data_equivalence(obfuscator.decode_observation(encoded), values, True)


def test_two_views_lie_side_by_side():
    obfuscator, values, encoded = show(gs.Dict(map=planes(3, 3, 3), room=planes(3, 7, 7)))
    assert [str(placement) for placement in obfuscator.describe()] == [
        "observation 'map' is in pov: 3x3 enlarged 11 times, values times 255",
        "observation 'room' is in pov: 7x7 enlarged 4 times, from row 0 and column 33, values times 255",
        "action 'value' is in vector: 1 coordinate",
    ]
    assert np.array_equal(encoded["pov"][:, :28:4, 33:61:4], 255 * values["room"].transpose(0, 2, 3, 1))


def test_a_stack_of_grey_frames_shows_its_last_three():
    obfuscator, values, encoded = show(photo(4, 105, 80))
    assert np.abs(encoded["pov"].transpose(0, 3, 1, 2) - area_means(values[:, 1:], 64, 64)).max() <= 0.5001
    placement = obfuscator.describe()[0]
    assert placement.how == "105x80 shrunk by area to 64x64, only the last 3 of 4 planes"
    assert not placement.exact


@pytest.mark.parametrize("shape", [(96, 96), (30, 200), (65, 64), (32, 32), (64, 64)])
def test_every_form_of_an_image_gives_the_same_pov(shape):
    _, rgb, encoded = show(photo(*shape, 3))
    if max(shape) > 64:
        height, width = np.minimum(shape, 64)
        expected = area_means(rgb.transpose(0, 3, 1, 2), height, width).transpose(0, 2, 3, 1)
        assert np.abs(encoded["pov"][:, :height, :width] - expected).max() <= 0.5001
    grey = encoded["pov"][..., :1].repeat(3, -1)
    for space, values, expected in [
        (photo(3, *shape), rgb.transpose(0, 3, 1, 2), encoded["pov"]),
        (gs.Box(0, 1, (*shape, 3)), np.float32(rgb / 255), encoded["pov"]),
        (gs.Box(0, 255, (*shape, 3), np.int64), rgb.astype(int), encoded["pov"]),
        (photo(*shape), rgb[..., 0], grey),
        (photo(*shape, 1), rgb[..., :1], grey),
        (photo(1, *shape), rgb[:, None, ..., 0], grey),
    ]:
        assert np.array_equal(show(space)[0].encode_observation(values)["pov"], expected)


def test_small_codes_in_a_byte_are_spread_out():
    space = gs.Dict(image=photo(7, 7, 3), direction=gs.Discrete(4), mission=gs.Text(20))
    with pytest.raises(TypeError, match=r"'mission'.*fields=\['.*'\]"):
        Obfuscator(space, gs.Discrete(7), 1)
    obfuscator = Obfuscator(space, gs.Discrete(7), 1, fields=["image", "direction"])
    observation = space.sample() | {"image": np.arange(147, dtype=np.uint8).reshape(7, 7, 3) % 11}
    encoded = obfuscator.encode_observation(observation)
    assert np.diff(np.unique(encoded["pov"])).min() > 20
    assert np.array_equal(obfuscator.decode_observation(encoded)["image"], observation["image"])


def test_a_full_image_keeps_pov_to_itself_if_the_vector_can_hold_the_rest():
    _, values, encoded = show(gs.Dict(nearby=planes(3, 3, 3), view=photo(64, 64, 3)))
    assert encoded["pov"] is values["view"]


@pytest.mark.parametrize(
    "others", [{"maze": planes(3, 65, 21)}, {"maze": planes(3, 501, 501)}, {"maze": planes(40, 21, 21)}]
)
def test_planes_are_never_shrunk(others):
    with pytest.raises(TooWideError, match=r"'maze'.*too large.*could hide a cell.*fields="):
        Obfuscator(gs.Dict(others), gs.Discrete(2), 0)


SIDES = st.integers(1, 30) | st.integers(1, 90)
SHAPES = st.one_of(
    st.tuples(SIDES, SIDES),
    st.tuples(st.integers(1, 7), SIDES, SIDES),
    st.tuples(SIDES, SIDES, st.integers(1, 7)),
    st.tuples(st.integers(1, 3), SIDES, SIDES, st.sampled_from([1, 3])),
)
RANGES = [(0, 1, np.uint8), (0, 1, np.bool), (0, 255, np.uint8), (-3, 9, np.int64), (-128, 127, np.int8)]
PICTURES = st.builds(gs.MultiBinary, SHAPES) | st.builds(
    lambda shape, kind: gs.Box(*kind[:2], shape, kind[2]),
    SHAPES,
    st.sampled_from([*RANGES, (5, 200, np.uint8), (0, 1, np.float32)]),
)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(PICTURES, min_size=1, max_size=3))
def test_any_pictures_decode_exactly_or_say_why_not(pictures):
    space = gs.Tuple([*pictures, gs.Discrete(3)])
    try:
        obfuscator, values, encoded = show(space, 2)
    except TooWideError:
        assert sum(np.prod(picture.shape) for picture in pictures) > 60
        return
    decoded, single = obfuscator.decode_observation(encoded), Layout(space).map(lambda leaf: leaf[1], values)
    assert encoded in batch_space(obfuscator.observation_space, 2)
    assert np.array_equal(obfuscator.encode_observation(single)["pov"], encoded["pov"][1])
    assert Layout(space).map(lambda leaf: leaf[1], decoded) in space
    for placement in obfuscator.describe()[:-1]:
        index = int(placement.field)
        if placement.exact:
            np.testing.assert_allclose(decoded[index] * 1.0, values[index] * 1.0, atol=1e-5)
        else:
            assert space[index].dtype.kind == "f" or np.ptp(values[index].astype(int)) > 200
            assert any(word in placement.how for word in ("shrunk", "rounded", "only the last"))


@pytest.mark.parametrize(
    ("space", "value", "message"),
    [
        (planes(3, 5, 5), np.zeros((3, 5, 6)), r"shape \(3, 5, 6\), not \(3, 5, 5\)"),
        (photo(64, 64, 3), np.zeros((64, 64), np.uint8), r"shape \(64, 64\), not \(64, 64, 3\)"),
        (gs.Box(0, 1, (9, 9)), np.full((9, 9), np.nan), "holds NaN"),
        (planes(9, 9), np.full((9, 9), "wall"), "must hold numbers"),
    ],
)
def test_bad_pictures_are_named(space, value, message):
    with pytest.raises(ValueError, match=f"'view'.*{message}"):
        Obfuscator(gs.Dict(view=space), gs.Discrete(2), 0).encode_observation({"view": value})
