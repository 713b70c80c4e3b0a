# %% [markdown]
# # Lab: initialization
#
# You will follow activations and gradients through a ReLU network of 20 layers, from several kinds
# of initial weights, and then train it. Write down each prediction before you run the cell below
# it.
#
# The task is to tell whether one of scikit-learn's handwritten digits (Alpaydin and Kaynak, UCI
# Machine Learning Repository) is odd, with the target 1, or even, with the target −1. The best
# constant output has a mean squared error of 1.

# %%
from dnnkit.student.lab import Lab

lab = Lab("he_init")

from types import ModuleType

import keras
import matplotlib.pyplot as plt
import numpy as np
import tensorflow as tf
from sklearn.datasets import load_digits

SEED = 0
DEPTH, WIDTH = 20, 64
LAYER_TICKS = [1, 5, 10, 15, 20]
# Standard deviations, as multiples of He's. Glorot's is that of a square kernel.
SCALES = {"0.5 × He": 0.5, "Glorot": 0.5**0.5, "He": 1.0, "1.5 × He": 1.5}

pixels, labels = load_digits(return_X_y=True)
centred = pixels - pixels.mean(axis=0)
x = (centred / centred.std()).astype("float32")
targets = np.where(labels[:, None] % 2, 1, -1).astype("float32")


def draw_kernels(module: ModuleType, scale: float, width: int, draw: int = 0) -> list[np.ndarray]:
    """Return a kernel from your `he_normal` for each layer, multiplied by `scale`."""
    rng = np.random.default_rng([SEED, draw])
    shapes = [(x.shape[1], width)] + [(width, width)] * (DEPTH - 1)
    return [scale * module.he_normal(shape, rng) for shape in shapes]


# %% [markdown]
# ## 1. Activations, layer by layer
#
# The four networks have the same draws, scaled by 0.5, 0.71 (Glorot), 1 and 1.5. The histograms
# show the activations that are not 0, on a logarithmic axis. The inputs have variance 1.
#
# **Predict.** Near which power of ten will each network's histogram lie at layer 20? Will its shape
# differ from that at layer 1?

# %% [markdown] tags=["answer"] id="histogram-positions"
# Near 1e-6, 1e-3, 1 and 1e3: the first two move left, He's stays and the last moves right. Scaling
# the weights only scales the activations, so on this axis the shape stays about the same.
#
# Formerly: As the layers go on, does each network's histogram move left, move right or stay? Does
# its shape change?

# %%
module = lab.needs("he_normal")
bins = np.linspace(-9, 5, 71)

figure, axes = plt.subplots(5, 4, figsize=(10, 6), sharex=True, sharey=True)
for column, (name, scale) in enumerate(SCALES.items()):
    a = x[:256]
    for layer, kernel in enumerate(draw_kernels(module, scale, WIDTH), start=1):
        a = (a @ kernel).clip(min=0)
        if layer in LAYER_TICKS:
            ax = axes[LAYER_TICKS.index(layer), column]
            ax.stairs(*np.histogram(np.log10(a[a > 0]), bins), fill=True, color=f"C{column}")
            ax.set(ylabel=f"layer {layer}", xticks=[-6, -3, 0, 3], yticks=[])
            ax.grid()
            ax.label_outer()
    axes[0, column].set_title(name)
figure.supxlabel("log₁₀ of the activation")
figure.supylabel("number of activations")
plt.show()

# %% [markdown]
# **Explain.** Glorot's weights are 29% smaller than He's. Read off how their activations compare at
# layer 20, and derive that number.

# %% [markdown] tags=["answer"] id="glorot-against-he"
# Glorot's are about a thousand times smaller. Every layer multiplies them by that 0.71 again, and
# 0.71²⁰ is about 1/1000. Their second moment is a million times smaller.
#
# Rubric:
# - (1) The factor 0.71 applies again at every layer.
# - (1) Computes 0.71²⁰, about 1/1000.
#
# Formerly: Glorot's weights are only 29% smaller than He's. Why are its activations about a
# thousand times smaller at layer 20?

# %% [markdown]
# ## 2. The second moment
#
# Your `signal_by_layer` gives the second moment of each layer's activations: the mean of a².
#
# **Predict.** What shape does each network's second moment make against the layer, on a logarithmic
# axis? Will ten different He draws lie on top of each other?

# %% [markdown] tags=["answer"] id="moment-curves"
# A straight line, because each layer multiplies the second moment by the same factor; He's is
# level. The ten draws scatter around it, since the factor is 1 only on average.
#
# Formerly: What shape does each network's signal make against the layer, on a logarithmic axis?
# Will five different He draws lie on top of each other?

# %%
width = 64

module = lab.needs("he_normal", "signal")
layers = np.arange(1, DEPTH + 1)
moments = {}

figure, ax = plt.subplots()
for index, (name, scale) in enumerate(SCALES.items()):
    draws = [draw_kernels(module, scale, width, draw) for draw in range(10)]
    moments[name] = np.transpose([module.signal_by_layer(x[:256], kernels) for kernels in draws])
    ax.semilogy(layers, moments[name], color=f"C{index}", linewidth=1)
    ax.text(DEPTH + 0.3, np.median(moments[name][-1]), name, color=f"C{index}", va="center")
ax.set(xlabel="layer", ylabel="second moment of the activations", xticks=LAYER_TICKS)
ax.set(xlim=(0.5, DEPTH + 3), title=f"Ten draws at each scale, width {width}")
plt.show()

# %% [markdown]
# **Try it.** Run the cell again with `width` set to 16, and then to 256.
#
# **Explain.** How do the ten draws at one scale compare as the depth grows, and as the width
# grows? Account for both.

# %% [markdown] tags=["answer"] id="draw-variation"
# They drift apart with depth: each layer's factor has a random error, and the errors multiply. A
# wider layer averages over more units, so its error is smaller and the draws stay closer together.
#
# Rubric:
# - (1) Each layer's factor has a random error, and these accumulate with depth.
# - (1) Wider layers average over more units, so the draws differ less.
#
# Formerly: Why do the five draws drift apart with depth? What would wider layers change?

# %% [markdown]
# ## 3. The gradient
#
# The next cell takes your `he_mlp`, scales its hidden kernels in the same four ways, and finds the
# gradient of the mean squared error for each kernel.
#
# **Predict.** At half of He's scale, how will the gradient norms of the first and of the last
# layers compare with those at He's scale?

# %% [markdown] tags=["answer"] id="gradient-by-scale"
# They are far smaller in all layers alike. A kernel's gradient is the activation that comes in
# times the gradient that comes back. Early layers have a small gradient and late ones a small
# activation.
#
# Formerly: With weights that are too small, is the gradient small only in the first layers, as with
# sigmoids in 04, or in all of them?


# %%
def build_scaled_network(
    module: ModuleType, scale: float, depth: int
) -> tuple[keras.Model, list[keras.Variable]]:
    """Return your `he_mlp` with its hidden kernels multiplied by `scale`, and those kernels."""
    keras.utils.set_random_seed(SEED)
    model = module.he_mlp(x.shape[1], depth, WIDTH)
    model(x[:1])  # A model with no Input creates its weights at the first call.
    kernels = [w for w in model.trainable_weights if len(w.shape) == 2 and w.shape[1] == WIDTH]
    for kernel in kernels:
        kernel.assign(scale * kernel)
    return model, kernels


# %%
module = lab.needs("deep_network")
norms = {}

figure, ax = plt.subplots()
for index, (name, scale) in enumerate(SCALES.items()):
    model, kernels = build_scaled_network(module, scale, DEPTH)
    with tf.GradientTape() as tape:
        loss = keras.losses.MeanSquaredError()(targets[:256], model(x[:256]))
    norms[name] = [np.linalg.norm(gradient) for gradient in tape.gradient(loss, kernels)]
    ax.semilogy(range(1, DEPTH + 1), norms[name], color=f"C{index}")
    ax.text(DEPTH + 0.3, norms[name][-1], name, color=f"C{index}", va="center")
ax.set(xlabel="layer", ylabel="gradient norm of the kernel", xticks=LAYER_TICKS)
ax.set(xlim=(0.5, DEPTH + 3), title="Gradients before training")
plt.show()

# %% [markdown]
# **Explain.** Could the gradient ratio, first layer ÷ last, have told these four apart?

# %% [markdown] tags=["answer"] id="ratio-by-scale"
# Hardly. Each line changes by about one power of ten at most, while the lines themselves span more
# than ten. Always look at the norms as well as their ratio.
#
# Rubric:
# - (1) No: the four ratios are alike, since each curve is nearly level.
# - (1) The networks differ in the size of the norms, by many powers of ten.
#
# Formerly: Could the gradient ratio of 04, first layer ÷ last, have told these four apart?

# %% [markdown]
# ## 4. Training
#
# The same four networks are now trained by stochastic gradient descent, beside a fifth whose hidden
# kernels start at zero.
#
# **Predict.** What will each of the five training losses do in 8 epochs?

# %% [markdown] tags=["answer"] id="training-by-scale" added=true
# Only He's falls far. Zero and 0.5 × He stay at 1, and Glorot has hardly begun to move. At 1.5 × He
# the loss overflows to `nan` in the first epoch.


# %%
def train_network(model: keras.Model, learning_rate: float, epochs: int) -> list[float]:
    """Train `model`, and return its training loss in each epoch."""
    model.compile(keras.optimizers.SGD(learning_rate), "mean_squared_error", steps_per_execution=29)
    return model.fit(x, targets, batch_size=64, epochs=epochs, verbose=0).history["loss"]


# %%
depth = 20

module = lab.needs("deep_network")
losses = {}

figure, axes = plt.subplots(1, 5, figsize=(11, 3), sharex=True, sharey=True)
for ax, (name, scale) in zip(axes, {"zero": 0.0, **SCALES}.items(), strict=True):
    model, _ = build_scaled_network(module, scale, depth)
    losses[name] = curve = train_network(model, learning_rate=0.01, epochs=8)
    ax.plot(range(1, len(curve) + 1), curve, "o-", markersize=4)
    ax.set(xlabel="epoch", ylim=(0, 1.5), title=f"{name}\nfinal loss {curve[-1]:.2f}")
    ax.grid()
axes[0].set_ylabel("training loss")
figure.suptitle(f"{depth} hidden layers")
plt.show()

# %% [markdown]
# **Try it.** Run the cell again with `depth = 2`.
#
# **Explain.** Report what changes. Account for the five curves at both depths, with the help of the
# gradient norms in section 3.

# %% [markdown] tags=["answer"] id="scale-and-depth" added=true
# At depth 20 the gradients are a million times smaller than He's at 0.5 × He, and a thousand times
# at Glorot's scale, so those weights hardly move. At 1.5 × He they are millions of times larger,
# and the first steps overflow. At depth 2 the factor is applied only twice, and all four learn.
# Zero kernels fail at any depth: every activation is 0, and so is every kernel's gradient.
#
# Rubric:
# - (2) Relates stalling to tiny gradients, and overflow to huge ones.
# - (2) At depth 2 all but zero learn, since the factor has not compounded.
# - (1) With zero kernels the gradient is exactly 0.

# %% [markdown]
# ## 5. Equal weights
#
# Does the size of the weights settle everything? Two networks have one hidden layer of 8 units. One
# is your `he_mlp`. In the other, every weight starts at He's standard deviation for its layer. Each
# image below shows the 64 weights of one hidden unit after training.
#
# **Predict.** What will the second network's eight images look like, and how will its loss compare?

# %% [markdown] tags=["answer"] id="equal-weights" added=true
# They change in training, but all in the same way, so the eight images are identical. The network
# is no better than one with a single unit, and its loss stays well above the other's.

# %%
noise_std = 0.0

module = lab.needs("fan_in", "deep_network")
keras.utils.set_random_seed(SEED)
rng = np.random.default_rng(SEED)
models = {name: module.he_mlp(64, 1, 8) for name in ["random", "equal"]}
models["equal"](x[:1])
for weight in models["equal"].trainable_weights:
    if len(weight.shape) == 2:
        weight.assign(rng.normal(module.he_std(weight.shape[0]), noise_std, weight.shape))
final_losses, trained_kernels = {}, {}

figure = plt.figure(figsize=(10, 3.4))
for row, (name, model) in zip(
    figure.subfigures(2, squeeze=False).flat, models.items(), strict=True
):
    final_losses[name] = train_network(model, learning_rate=0.05, epochs=20)[-1]
    trained_kernels[name] = next(w for w in model.get_weights() if w.shape == (64, 8))
    for ax, unit_weights in zip(row.subplots(1, 8), trained_kernels[name].T, strict=True):
        ax.imshow(unit_weights.reshape(8, 8), cmap="RdBu_r", vmin=-0.5, vmax=0.5)
        ax.set(xticks=[], yticks=[])
    row.suptitle(f"{name} initial weights: final loss {final_losses[name]:.2f}")
plt.show()

# %% [markdown]
# **Try it.** Run the cell again with `noise_std = 0.01`, which adds a little noise to the equal
# weights.
#
# **Explain.** Account for the lower row of images, without and with the noise.

# %% [markdown] tags=["answer"] id="weight-noise" added=true
# Units with equal incoming and outgoing weights compute the same output and get the same gradient,
# so they stay equal after every step. Noise breaks this symmetry: the units get slightly different
# gradients, the differences grow, and the loss falls as they take on different features.
#
# Rubric:
# - (2) Equal units get equal gradients, so they stay equal.
# - (1) The layer then acts as a single unit.
# - (2) Noise breaks the symmetry, and training amplifies the differences.
