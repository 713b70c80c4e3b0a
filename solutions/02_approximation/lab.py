# %% [markdown]
# # Lab: width and depth
#
# Every plot here comes from your `approximation.py`. Write down each prediction before you run the
# cell below it.

# %%
from dnnkit.student.lab import Lab

lab = Lab("approximation")

from types import ModuleType

import keras
import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

SEED = 0


def compute_target(x: np.ndarray) -> np.ndarray:
    return np.sin(1.5 * x) + 0.3 * x


def compute_activations(x: np.ndarray, w: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Return ReLU(wx + b), with a row for each x and a column for each unit."""
    return (x[:, None] * np.ravel(w) + np.ravel(b)).clip(min=0)


# %% [markdown]
# ## 1. Units add up
#
# The next cell plots a bump, a step and a line through seven points, with each unit's contribution
# v·ReLU(wx + b) dashed. The bump starts at −2, reaches its height of 1 at −1, and ends at 1.5.
#
# **Predict.** How far from 0 does the largest of the bump's three contributions get on the range
# from −3 to 3, and at which x?

# %% [markdown] tags=["answer"] id="bump-contributions"
# With units that are active to the right of their kinks, it is −5.6 at x = 3, where the bump itself
# is 0. No unit levels off: the sum is flat there only because 5, −5.6 and 0.6 cancel.
#
# Formerly: A single unit that is active never levels off. How can a sum of them be flat to the
# right of a bump or a step?


# %%
def plot_units(ax: Axes, units: tuple[np.ndarray, ...], output_bias: float = 0) -> None:
    """Plot the contribution of each of the units (w, b, v) dashed, and their sum solid."""
    w, b, v = units
    x = np.linspace(-3, 3, 601)
    contributions = compute_activations(x, w, b) * np.ravel(v)
    ax.plot(x, contributions, "--", linewidth=1.2)[0].set_label("one unit")
    ax.plot(x, contributions.sum(axis=1) + output_bias, "k", linewidth=2.5, label="sum")


# %%
module = lab.needs("bump", "step", "interpolation")
knots = np.linspace(-3, 3, 7)
*units, output_bias = module.interpolating_units(knots, compute_target(knots))

figure, axes = plt.subplots(1, 3, figsize=(11, 3.6))
plot_units(axes[0], module.bump_units(-2, -1, 1.5))
plot_units(axes[1], module.step_units(-1, 1))
plot_units(axes[2], tuple(units), output_bias)
axes[2].plot(knots, compute_target(knots), "ko")
for ax, title in zip(axes, ["a bump", "a step", "a line through 7 points"], strict=True):
    ax.set(xlabel="x", title=title)
    ax.grid()
axes[0].set_ylabel("output")
axes[2].set_ylim(-2.5, 2.5)
axes[0].legend(loc="lower left")
plt.show()

# %% [markdown]
# **Explain.** In the third panel, which dashed lines are the steepest, and which the flattest? What
# does that tell you about where a smooth curve needs its knots?

# %% [markdown] tags=["answer"] id="knot-placement"
# A unit's slope is the change of slope at its knot. It is steep where the curve bends sharply, and
# nearly flat where the curve goes nearly straight on, as at x = 0. Such a unit does little, so the
# knots belong where the curvature is greatest.
#
# Rubric:
# - (2) Relates a line's steepness to the change of slope, or curvature, at its knot.
# - (1) Knots are needed most where the curve bends most.
#
# Formerly: In the third panel, what decides how steep a dashed line is, and whether it rises or
# falls?

# %% [markdown]
# ## 2. Error against width
#
# Now the units are random, and only the output weights are fitted. The error is the root mean
# square of y − t, on more points than were used for fitting.
#
# **Predict.** Will 40 random units follow sin(1.5x) + 0.3x closely? As units are added, can the
# error become as small as you like?

# %% [markdown] tags=["answer"] id="random-fit"
# Yes, typically with an error of a few hundredths. It keeps falling as the kinks get denser, as
# long as there are enough points to fit the weights.

# %%
x_train, x_test = np.linspace(-3, 3, 400), np.linspace(-3, 3, 1001)


def fit_random_units(module: ModuleType, width: int, seed: int) -> np.ndarray:
    """Fit `width` random units on `x_train`, and return their output on `x_test`."""
    w, b = np.random.default_rng([SEED, seed]).normal(size=(2, width))
    v = module.fit_output_weights(x_train, compute_target(x_train), w, b)
    return compute_activations(x_test, w, b) @ np.ravel(v)


# %%
module = lab.needs("random_features")
widths = [2, 5, 10, 20, 40, 80, 160]
fits = np.array([[fit_random_units(module, width, seed) for seed in range(15)] for width in widths])
errors = np.sqrt(np.mean((fits - compute_target(x_test)) ** 2, axis=-1))

figure, (left, right) = plt.subplots(1, 2, figsize=(11, 4))
left.plot(x_test, compute_target(x_test), color="0.8", linewidth=7, label="target")
left.plot(x_test, fits[widths.index(40), 0], label="40 units")
left.plot(x_test, fits[widths.index(5), 0], "--", label="5 units")
left.set(xlabel="x", ylabel="output", title="One draw at two widths")
left.legend()
right.loglog(widths, np.median(errors, axis=1), "o-", label="median")
right.fill_between(widths, errors.min(axis=1), errors.max(axis=1), alpha=0.2, label="best to worst")
right.set_xticks(widths, widths)
right.set(xlabel="width (random units)", ylabel="root mean squared error", title="15 draws")
right.minorticks_off()
right.legend()
plt.show()

# %% [markdown]
# **Explain.** Why do draws of the same width differ so much? What could be gained by adjusting w
# and b as well?

# %% [markdown] tags=["answer"] id="random-variation"
# Chance places the kinks. Some fall outside the data or next to each other, and a stretch where the
# target bends may get none. Adjusting w and b could move every kink to where it is needed, and
# reach the same error with fewer units.
#
# Rubric:
# - (1) The kinks land at random: some are wasted, and some bends get none.
# - (1) Adjusting w and b moves the kinks, so fewer units reach the same error.

# %% [markdown]
# ## 3. Folding
#
# The next cell plots your tent network at depths 1 to 4. For the thin curves, every weight and bias
# is first multiplied by a random factor within 2% of 1.
#
# **Predict.** At which depth will the thin curves stray furthest from the exact one, and by about
# how much?

# %% [markdown] tags=["answer"] id="tent-noise"
# At depth 4, by half of a tooth's height or more. The exact curves have 2, 4, 8 and 16 pieces, from
# 2, 4, 6 and 8 units, and each layer that doubles the pieces also doubles an earlier error.
#
# Formerly: How many linear pieces will the tent network have at depths 1 to 4, and how many
# units?

# %%
module = lab.needs("tent", "depth_and_width")
rng = np.random.default_rng(SEED)
x = np.linspace(0, 1, 257)[:, None]
deviations = {}

figure, axes = plt.subplots(2, 2, figsize=(10, 5.5), sharex=True, sharey=True)
for depth, ax in enumerate(axes.flat, start=1):
    model = module.tent_network(depth)
    # Rounding to the grid of x keeps float32 error from counting as kinks.
    exact = np.round(np.ravel(model(x)).astype(float) * 256) / 256
    weights, perturbed = model.get_weights(), []
    for _ in range(5):
        model.set_weights([w * rng.uniform(0.98, 1.02, w.shape) for w in weights])
        perturbed.append(np.ravel(model(x)))
    deviations[depth] = np.max(np.abs(perturbed - exact))
    ax.plot(x, np.transpose(perturbed), color="C1", linewidth=0.7)
    ax.plot(x, exact, color="C0")
    piece_count = module.count_pieces(x.ravel(), exact)
    ax.set_title(f"depth {depth}: {piece_count} pieces, largest deviation {deviations[depth]:.2f}")
    ax.set(xlabel="x", ylabel="output y")
    ax.label_outer()
plt.show()

# %% [markdown]
# **Explain.** Could you change the height of a single tooth by changing one weight in the last
# hidden layer? Account for how the deviation depends on the depth.

# %% [markdown] tags=["answer"] id="tent-weights"
# No: all the teeth pass through the same last layer, and a change there alters them all alike. The
# deep network is cheap because it reuses its weights. Each layer maps both halves of its input onto
# the whole range, with slope ±2. That doubles the pieces, and doubles any error made before it.
#
# Rubric:
# - (1) No: all the teeth share the last layer's weights.
# - (1) Each layer stretches its input by 2, which doubles the pieces and any earlier error.
#
# Formerly: Why does a layer double the pieces, where a unit in a shallow network adds only one?
# Could you change the height of a single tooth by changing one weight in the last hidden layer?

# %% [markdown]
# ## 4. Training
#
# You set the tent network's weights by hand. Now a network of the same shape, three hidden layers
# of two units, starts from random weights and is trained to copy it. There are four runs.
#
# **Predict.** In how many of the four runs will training reproduce the curve?

# %% [markdown] tags=["answer"] id="tent-training" added=true
# In none. The weights exist, but training ends at a constant or at a curve with a few kinks.


# %%
def create_hidden_layer(width: int) -> keras.Layer:
    """Return a ReLU layer whose biases are random too, so that its kinks start apart."""
    bias = keras.initializers.RandomNormal(stddev=0.5)
    return keras.layers.Dense(width, "relu", kernel_initializer="he_normal", bias_initializer=bias)


def train_network(x: np.ndarray, target: np.ndarray, width: int, seed: int) -> np.ndarray:
    """Train three hidden layers of `width` units from random weights, and return the output."""
    keras.utils.set_random_seed(seed)
    layers = [create_hidden_layer(width) for _ in range(3)]
    model = keras.Sequential([keras.Input((1,)), *layers, keras.layers.Dense(1)])
    model.compile(keras.optimizers.Adam(0.005), "mean_squared_error", steps_per_execution=100)
    # Inputs centred on zero train better. One long epoch is quicker than many short ones.
    inputs = 4 * x - 2
    model.fit(np.tile(inputs, (400, 1)), np.tile(target, (400, 1)), batch_size=64, verbose=0)
    return np.asarray(model(inputs))


# %%
width = 2

module = lab.needs("tent")
x = np.linspace(0, 1, 256)[:, None]
target = np.asarray(module.tent_network(3)(x))
outputs = [train_network(x, target, width, seed=4 * SEED + run) for run in range(4)]
run_errors = [np.sqrt(np.mean((y - target) ** 2)) for y in outputs]

figure, ax = plt.subplots(figsize=(9, 3.6))
ax.plot(x, target, color="0.8", linewidth=7, label="your tent network")
for y, error, style in zip(outputs, run_errors, ["-", "--", "-.", ":"], strict=True):
    ax.plot(x, y, style, label=f"error {error:.2f}")
ax.set(xlabel="x", ylabel="output y", title=f"Four training runs at width {width}")
figure.legend(loc="outside right center")
plt.show()

# %% [markdown]
# **Try it.** Run the cell again with `width` set to 8, and then to 64.
#
# **Explain.** Report the errors at all three widths. What do they say about representing a curve
# and about learning it? Suggest a reason.

# %% [markdown] tags=["answer"] id="training-width" added=true
# Two units a layer can represent the curve, but training leaves an error near 0.28, that of a
# constant. At width 8 some runs find some teeth, and at 64 the error is a few hundredths at
# most. Training makes only small, local improvements. With two units, one that is inactive or has
# its kink in the wrong place ruins a whole layer; a wide layer has spare units, and some of them
# start well.
#
# Rubric:
# - (1) Reports that the error falls as the width grows.
# - (2) Training needs far more units than representing the curve does.
# - (2) Gives a cause: local minima, inactive units, or more chances of a good start.
