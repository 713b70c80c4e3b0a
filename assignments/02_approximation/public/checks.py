"""The checks of approximation.py. Units are judged by the function that they compute."""

import numpy as np
from numpy.random import Generator

from dnnkit.core.lazy import keras
from dnnkit.core.models import dense_layers
from dnnkit.core.plain import Plain
from dnnkit.core.questions import Case, Cases, Module, Question

bump = Question("bump", "A bump", points=3, minutes=15, scores=["bump_units"])
step = Question("step", "A step", points=2, minutes=10, scores=["step_units"])
interpolation = Question(
    "interpolation", "Any curve", points=4, minutes=20, scores=["interpolating_units"]
)
random_features = Question(
    "random_features", "A random basis", points=3, minutes=15, scores=["fit_output_weights"]
)
tent = Question("tent", "Folding", points=5, minutes=30, scores=["tent_network"])
depth_and_width = Question(
    "depth_and_width", "Depth against width", 3, minutes=20, scores=["count_pieces", "units_needed"]
)

# Units may be float32, and their outputs partly cancel.
TOLERANCE = 1e-3


def vectors(result: Plain, *names: str) -> list[np.ndarray]:
    wanted = f"Your result should be ({', '.join(names)})"
    assert isinstance(result, tuple | list | np.ndarray), f"{wanted}, not {type(result).__name__}."
    assert len(result) == len(names), f"{wanted}, but it has {len(result)} parts."
    return [np.asarray(part, dtype=float).ravel() for part in result]


def unit_sum(x: np.ndarray, w: np.ndarray, b: np.ndarray, v: np.ndarray) -> np.ndarray:
    assert len(w) == len(b) == len(v), (
        f"w, b and v need one entry for each unit, but have {len(w)}, {len(b)} and {len(v)}."
    )
    return np.maximum(np.outer(x, w) + b, 0) @ v


def sum_of_units(result: Plain, case: Case) -> object:
    w, b, v = vectors(result, "w", "b", "v")
    assert len(w) == case["_units"], f"There should be {case['_units']} units, not {len(w)}."
    return {"sum at x": unit_sum(case["x"], w, b, v)}


def between(rng: Generator, knots: np.ndarray) -> np.ndarray:
    """The knots, and a point in each gap."""
    inside = knots[:-1] + np.diff(knots) * rng.uniform(0.2, 0.8, len(knots) - 1)
    return np.sort([*knots, *inside.round(2)])


def shape(rng: Generator, names: list[str], gaps: list[float]) -> Case:
    """Kinks with these gaps, on both sides of 0, and points all around them."""
    kinks = (np.cumsum([0, *gaps]) - rng.uniform(0.2, 0.3)).round(2)
    x = between(rng, np.array([kinks[0] - 8, *kinks, kinks[-1] + 8]))
    return dict(zip(names, kinks, strict=True)) | {"x": x, "_units": len(kinks)}


def even_bumps(rng: Generator) -> Cases:
    yield shape(rng, ["left", "peak", "right"], [round(rng.uniform(1.5, 3), 2)] * 2)


def lopsided_bumps(rng: Generator) -> Cases:
    gaps = [rng.uniform(0.4, 0.7), rng.uniform(2, 3)]
    return [shape(rng, ["left", "peak", "right"], order) for order in (gaps, gaps[::-1])]


EVEN = {"left": 0.0, "peak": 1.0, "right": 2.0, "x": np.arange(-1, 3.5, 0.5), "_units": 3}
LOPSIDED = {"left": 1.0, "peak": 2.0, "right": 6.0, "x": np.arange(9.0), "_units": 3}


@bump.check(even_bumps, examples=[EVEN], measure=sum_of_units, tolerance=TOLERANCE)
def even_bump(module: Module, left: float, peak: float, right: float, x: np.ndarray) -> object:
    """Three units sum to the triangle, when its peak is in the middle."""
    return module.bump_units(left, peak, right)


@bump.check(
    lopsided_bumps, examples=[LOPSIDED], weight=2, measure=sum_of_units, tolerance=TOLERANCE
)
def lopsided_bump(module: Module, left: float, peak: float, right: float, x: np.ndarray) -> object:
    """Three units sum to the triangle, when its peak is to one side."""
    return module.bump_units(left, peak, right)


def steps(rng: Generator) -> Cases:
    for gap in (rng.uniform(0.4, 0.7), rng.uniform(2, 3)):
        yield shape(rng, ["start", "end"], [gap])


STEP = {"start": 2.0, "end": 4.0, "x": np.arange(1.0, 7.0), "_units": 2}


@step.check(steps, examples=[STEP], measure=sum_of_units, tolerance=TOLERANCE)
def ramp(module: Module, start: float, end: float, x: np.ndarray) -> object:
    """Two units sum to 0 before the step, to 1 after it, and to a straight line between."""
    return module.step_units(start, end)


def curve(result: Plain, case: Case) -> object:
    w, b, v, c = vectors(result, "w", "b", "v", "c")
    knots = len(case["knots"])
    assert len(w) <= knots, f"You use {len(w)} units for {knots} knots; at most one a knot."
    assert len(c) == 1, f"The output bias c should be one number, not {len(c)}."
    return {"sum + c at x": unit_sum(case["x"], w, b, v) + c}


def points(rng: Generator, gaps: np.ndarray) -> Case:
    knots = (np.cumsum([0, *gaps]) - rng.uniform(1, 2)).round(2)
    # A zigzag, so that no height, slope or change of slope is near 0.
    values = rng.uniform(1, 3, len(knots)).round(2) * (-1) ** np.arange(len(knots))
    return {"knots": knots, "values": values, "x": between(rng, knots)}


def even_knots(rng: Generator) -> Cases:
    yield points(rng, np.full(4, round(rng.uniform(0.4, 0.7), 2)))


def uneven_knots(rng: Generator) -> Cases:
    for gaps in ([0.5, 2, 1, 3, 0.7], [2]):
        yield points(rng, gaps * rng.uniform(0.9, 1.1, len(gaps)))


POINTS = {"knots": np.array([0.0, 1, 3]), "values": np.array([1.0, 3, 2]), "x": np.arange(4.0)}


@interpolation.check(uneven_knots, examples=[POINTS], weight=3, measure=curve, tolerance=TOLERANCE)
def any_spacing(module: Module, knots: np.ndarray, values: np.ndarray, x: np.ndarray) -> object:
    """With at most one unit a knot, the curve joins the points by straight lines."""
    return module.interpolating_units(knots, values)


@interpolation.check(even_knots, measure=curve, tolerance=TOLERANCE)
def even_spacing(module: Module, knots: np.ndarray, values: np.ndarray, x: np.ndarray) -> object:
    """The curve joins the points in the simpler case of evenly spaced knots."""
    return module.interpolating_units(knots, values)


def predictions(v: Plain, case: Case) -> object:
    assert not (isinstance(v, tuple) and any(np.ndim(part) for part in v)), (
        "Your result is a tuple of arrays; it should be v alone."
    )
    return {"sum at x": unit_sum(case["x"], case["w"], case["b"], *vectors([v], "v"))}


def distinct_units(rng: Generator) -> Cases:
    """Kinks far apart, and a target that no sum of the units can meet."""
    x = np.linspace(-3, 3, 13)
    w = rng.uniform(0.6, 1.5, 4).round(2) * [-1, -1, 1, 1]
    b = (-w * (np.linspace(-1.7, 1.7, 4) + rng.uniform(-0.1, 0.1, 4))).round(2)
    target = (3 + 2 * np.sin(1.5 * x) + x + rng.normal(0, 0.3, len(x))).round(2)
    yield {"x": x, "target": target, "w": w, "b": b}


def redundant_units(rng: Generator) -> Cases:
    """One more unit is never active, and three are always active, and so linear.

    The target is within reach, so that no solver's cut-off for small singular values matters.
    """
    for case in distinct_units(rng):
        w, b = np.append(case["w"], [1, 1, -1, 0.5]), np.append(case["b"], [-4, 4, 4, 2.5])
        yield case | {"target": unit_sum(case["x"], w, b, rng.normal(size=8)), "w": w, "b": b}


FIT = {
    "x": np.array([0.0, 1, 2, 3]),
    "target": np.array([1.0, 2, 2, 5]),
    "w": np.array([1.0, 1]),
    "b": np.array([0.0, -2]),
}


@random_features.check(
    distinct_units, examples=[FIT], weight=2, measure=predictions, tolerance=TOLERANCE
)
def least_squares(module: Module, **case: np.ndarray) -> object:
    """With your v, the units' sum is as close to the target as it can be."""
    return module.fit_output_weights(case["x"], case["target"], case["w"], case["b"])


@random_features.check(redundant_units, measure=predictions, tolerance=TOLERANCE)
def rank_deficient(module: Module, **case: np.ndarray) -> object:
    """The fit is still the best one when some units are redundant or never active."""
    return module.fit_output_weights(case["x"], case["target"], case["w"], case["b"])


def folds(rng: Generator, depth: int) -> Case:
    x = between(rng, np.array([0, 0.13, 0.37, 0.61, 0.87, 1]))
    return {"depth": depth, "x": x.round(4)[:, None]}


def one_fold(rng: Generator) -> Cases:
    yield folds(rng, 1)


def more_folds(rng: Generator) -> Cases:
    return [folds(rng, 2), folds(rng, 5)]


def folded(module: Module, depth: int, x: np.ndarray) -> object:
    model = module.tent_network(depth)
    inputs = keras.ops.convert_to_tensor(x, "float32")
    widths = [layer.units for layer in dense_layers(model, inputs, repeats=True)]
    # A layer of one unit only reads out a tent.
    assert [width for width in widths if width != 1] == [2] * depth, (
        f"At depth {depth} your Dense layers have {widths} units. There should be {depth} of two "
        "units, and then the output."
    )
    return model(inputs)


QUARTERS = np.arange(5)[:, None] / 4


@tent.check(one_fold, examples=[{"depth": 1, "x": QUARTERS}], weight=2, tolerance=TOLERANCE)
def one_tent(module: Module, depth: int, x: np.ndarray) -> object:
    """One hidden layer of two units gives the tent map on [0, 1]."""
    return folded(module, depth, x)


@tent.check(more_folds, examples=[{"depth": 3, "x": QUARTERS / 4}], weight=3, tolerance=TOLERANCE)
def composed_tents(module: Module, depth: int, x: np.ndarray) -> object:
    """`depth` hidden layers of two units give the tent map applied `depth` times."""
    return folded(module, depth, x)


def polyline(rng: Generator, slopes: np.ndarray, evenly: bool) -> Case:
    """The second piece, if there is one, spans a single interval."""
    lengths = rng.integers(3, 6, len(slopes))
    lengths[1:2] = 1
    gaps = np.full(lengths.sum(), 0.1) if evenly else rng.uniform(0.05, 0.3, lengths.sum())
    rises = gaps * np.repeat(slopes, lengths)
    return {"x": np.cumsum([0, *gaps]), "y": np.cumsum([rng.uniform(1, 2), *rises])}


def plain_curves(rng: Generator) -> Cases:
    for pieces in (1, rng.integers(4, 7), rng.integers(7, 10)):
        # Slopes recur, and some kinks leave their sign alone.
        slopes = np.resize([1, 3, -2], pieces) * round(rng.uniform(0.5, 1.5), 2)
        yield polyline(rng, slopes, evenly=True)


def subtle_curves(rng: Generator) -> Cases:
    for pieces in (rng.integers(4, 7), rng.integers(7, 10)):
        slopes = np.resize([1, 1.002, -2, 0], pieces) + round(rng.uniform(0.2, 0.8), 2)
        yield polyline(rng, slopes, evenly=False)


CURVE = {"x": np.arange(6.0), "y": np.array([0.0, 1, 2, 5, 3, 1])}


@depth_and_width.check(plain_curves, examples=[CURVE])
def plain_pieces(module: Module, x: np.ndarray, y: np.ndarray) -> object:
    """`count_pieces` counts every piece, and takes no rounding error for a kink."""
    return module.count_pieces(x, y)


@depth_and_width.check(subtle_curves)
def subtle_pieces(module: Module, x: np.ndarray, y: np.ndarray) -> object:
    """`count_pieces` copes with unevenly spaced samples, and with slight kinks."""
    return module.count_pieces(x, y)


def piece_counts(rng: Generator) -> Cases:
    for excess in (0, 1, -1):
        yield {"pieces": 2 ** int(rng.integers(5, 20)) + excess}
    yield {"pieces": int(rng.integers(100, 10_000))}


@depth_and_width.check(piece_counts, examples=[{"pieces": 16}, {"pieces": 5}, {"pieces": 1024}])
def unit_counts(module: Module, pieces: int) -> object:
    """`units_needed` gives the shallow count, then the deep one."""
    return module.units_needed(pieces)
