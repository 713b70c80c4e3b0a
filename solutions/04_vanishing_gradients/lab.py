# %% [markdown]
# # Lab: gradients in deep networks
#
# Every plot here comes from your `vanishing_gradients.py`. Write down each prediction before you
# run the cell below it.
#
# The networks learn whether one of scikit-learn's handwritten digits (Alpaydin and Kaynak, UCI
# Machine Learning Repository) is odd, with the target 1, or even, with the target −1. The best
# constant output has a mean squared error of 1. A loss of `nan`, "not a number", is an
# overflow.

# %%
from dnnkit.student.gradients import check_gradient
from dnnkit.student.lab import Lab

lab = Lab("vanishing_gradients")

from types import ModuleType

import keras
import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from sklearn.datasets import load_digits

SEED = 0
pixels, labels = load_digits(return_X_y=True)
centred = pixels - pixels.mean(axis=0)
x = (centred / centred.std()).astype("float32")
targets = np.where(labels[:, None] % 2, 1, -1).astype("float32")

# %% [markdown]
# ## 1. Training a chain
#
# Check a hand-written gradient before you train with it. `check_gradient` moves each weight a
# little, and compares the change in the loss with your `chain_gradients`.


# %%
def compute_chain_loss(weights: np.ndarray) -> float:
    """Return the chain's loss for the input 1 and the target 0.1."""
    output = 1.0
    for weight in weights:
        output = 1 / (1 + np.exp(-weight * output))
    return (output - 0.1) ** 2 / 2


# %%
module = lab.needs("chain_rule")
weights = np.array([0.5, -1.5, 2.0])
gradients = module.chain_gradients(1.0, 0.1, weights)
print(check_gradient(compute_chain_loss, weights, gradients, name="weights"))

# %% [markdown]
# A chain of 8 sigmoid units starts with every weight 1. It takes 200 steps of gradient descent
# towards the target 0.1, with your `chain_gradients`.
#
# **Predict.** Will the loss fall? Which weights will have moved, and how does the first one's move
# compare with the last one's?

# %% [markdown] tags=["answer"] id="chain-training"
# The loss will fall, because the last weight alone can bring the output to the target. Each unit on
# the way back multiplies the gradient by at most 1/4 while its weight is near 1, so the first
# weight should move thousands of times less than the last.

# %%
module = lab.needs("chain_rule", "update")
weights, chain_losses = np.ones(8), []
for _ in range(200):
    chain_losses.append(compute_chain_loss(weights))
    gradients = np.asarray(module.chain_gradients(1.0, 0.1, weights))
    weights = module.gradient_step(weights, gradients, 2.0)
distances = np.abs(weights - 1)

figure, (left, right) = plt.subplots(1, 2, figsize=(9, 3.6))
left.semilogy(chain_losses)
left.set(xlabel="step", ylabel="loss", title="During training")
right.semilogy(range(1, 9), distances, "o-")
right.set(xlabel="weight (1 is next to the input)", ylabel="distance from its initial value")
right.set_title("After 200 steps")
plt.show()

# %% [markdown]
# **Explain.** Account for the shape of the curve on the right. What can the curve on the left tell
# you about whether all of a network is learning?

# %% [markdown] tags=["answer"] id="chain-distances"
# Each unit multiplies the gradient by about the same factor w·h′(z), a little under 1/4, and a
# constant factor is a straight line on a logarithmic axis. A falling loss shows only that some
# weights are learning: here the last two or three do nearly all the work.
#
# Rubric:
# - (2) Each unit multiplies the gradient by about the same factor, below 1/4.
# - (1) A constant factor is a straight line on a logarithmic axis.
# - (2) The loss can fall while only the last weights learn.
#
# Formerly: Why do the early points on the right lie on a straight line? Does a falling loss show
# that a whole network is learning?

# %% [markdown]
# ## 2. Sigmoid against ReLU
#
# Now real networks: 64 units a layer and Glorot's initializer, at three depths, before any
# training.
#
# **Predict.** Sketch the gradient norm against the layer, on a logarithmic axis, for each
# activation function. What changes with depth?

# %% [markdown] tags=["answer"] id="norms-by-layer"
# For the sigmoid, a straight line that falls towards the input, with the same slope at every depth:
# a deeper network just falls further. For ReLU, whose active units have slope 1, a line that is
# about level.


# %%
def plot_norms(
    ax: Axes, module: ModuleType, model: keras.Model, name: str, style: str
) -> np.ndarray:
    """Plot and return the gradient norm of each of the model's kernels."""
    norms = np.asarray(module.gradient_norms(model, x[:256], targets[:256]))
    label = f"{name}: ratio {module.gradient_ratio(norms):.2g}"
    ax.semilogy(range(1, len(norms) + 1), norms, style, markersize=4, label=label)
    ax.set_xlabel("layer (1 is next to the input)")
    ax.locator_params(axis="x", integer=True)
    ax.legend()
    return norms


# %%
module = lab.needs("deep_mlp", "gradient_norms", "gradient_ratio")
keras.utils.set_random_seed(SEED)
norms = {}

figure, axes = plt.subplots(1, 3, figsize=(10, 3.8), sharey=True)
for ax, depth in zip(axes, [5, 10, 20], strict=True):
    for activation, style in [("sigmoid", "C0o-"), ("relu", "C1s-")]:
        model = module.build_mlp(64, depth, 64, activation, "glorot_uniform")
        norms[activation, depth] = plot_norms(ax, module, model, activation, style)
    ax.set_title(f"depth {depth}")
axes[0].set_ylabel("gradient norm of the kernel")
plt.show()

# %% [markdown]
# **Explain.** From its ratio at depth 20, estimate the sigmoid network's average factor per layer,
# and say where that number comes from. How would you choose a learning rate for this network?

# %% [markdown] tags=["answer"] id="factor-per-layer"
# The ratio is about 1e-12 over 20 layers, and the 20th root of that is about 1/4: the sigmoid's
# largest slope, since Glorot's square kernels roughly keep a vector's length. No learning rate
# suits it. One that moved the first layer would be about 1e12 times too large for the last.
#
# Rubric:
# - (2) Takes the 20th root of the ratio, and gets about 1/4.
# - (1) Connects that to the sigmoid's largest slope.
# - (2) No one learning rate suits both the first and the last layer.
#
# Formerly: Estimate the sigmoid network's factor per layer from the ratio at depth 20. Could a
# larger learning rate make up for it?

# %% [markdown]
# ## 3. Training at two depths
#
# Four of your networks, with 32 units a layer, are trained by stochastic gradient descent: sigmoid
# and ReLU, each with 1 and with 10 hidden layers. The deep ones have five times the parameters.
#
# **Predict.** Rank the four networks by their final training loss.

# %% [markdown] tags=["answer"] id="depth-ranking" added=true
# The deep sigmoid network is last: it stays at 1, the loss of a constant output, while the shallow
# one learns. Both ReLU networks learn, and end below the shallow sigmoid one.


# %%
def train_network(model: keras.Model, learning_rate: float) -> list[float]:
    """Train `model`, and return its training loss in each epoch."""
    optimizer = keras.optimizers.SGD(float(learning_rate))
    model.compile(optimizer, "mean_squared_error", steps_per_execution=29)
    return model.fit(x, targets, batch_size=64, epochs=15, verbose=0).history["loss"]


# %%
depths = [1, 10]
learning_rate = 0.05

module = lab.needs("deep_mlp")
keras.utils.set_random_seed(SEED)
losses = {}

figure, axes = plt.subplots(1, 2, figsize=(9, 3.6), sharey=True)
for ax, activation in zip(axes, ["sigmoid", "relu"], strict=True):
    for depth in depths:
        model = module.build_mlp(64, depth, 32, activation, "glorot_uniform")
        losses[activation, depth] = curve = train_network(model, learning_rate)
        ax.plot(range(1, len(curve) + 1), curve, label=f"depth {depth}: ends at {curve[-1]:.2f}")
    ax.set(xlabel="epoch", ylim=(0, 1.5), title=f"{activation}, learning rate {learning_rate}")
    ax.legend(loc="upper right")
axes[0].set_ylabel("training loss")
plt.show()

# %% [markdown]
# **Try it.** Run the cell again with `depths = [2, 3, 5]`. Then go back to `[1, 10]`, and set
# `learning_rate` to 0.2 and to 1.
#
# **Explain.** Report what each change does to the sigmoid networks. What decides their final
# training loss? Give your evidence.

# %% [markdown] tags=["answer"] id="depth-change" added=true
# Sigmoid networks start to learn later with every layer, and from about depth 5 they stay at 1 for
# the whole run. A larger learning rate does not rescue depth 10: it stays at 1, and then diverges,
# as the output layer's steps become too large. It has more parameters than the shallow network that
# learns, so the limit is optimization. The early layers get almost no gradient, and the output
# hardly depends on the input.
#
# Rubric:
# - (1) Reports that learning slows with depth, and stops at about depth 5.
# - (1) Reports that a larger learning rate does not rescue depth 10.
# - (2) Blames the vanishing gradient and not capacity, since a smaller network learns.

# %% [markdown]
# ## 4. Two initializers
#
# **Predict.** Two ReLU networks of depth 20 differ only in their initializer. He's kernels have
# twice the variance of Glorot's here. How far apart will their gradient norms be?

# %% [markdown] tags=["answer"] id="initializer-norms"
# Each kernel is √2 times larger, and a gradient holds the other 20 kernels as factors, through the
# forward or the backward pass. That suggests (√2)²⁰, about 1,000 times, at every layer. The
# measured factor is usually several times that, since He's larger outputs also make larger errors.

# %%
module = lab.needs("deep_mlp", "gradient_norms", "gradient_ratio")
keras.utils.set_random_seed(SEED)
initializer_norms = {}

figure, ax = plt.subplots()
for initializer, style in [("he_normal", "C2^-"), ("glorot_uniform", "C1s-")]:
    model = module.build_mlp(64, 20, 64, "relu", initializer)
    initializer_norms[initializer] = plot_norms(ax, module, model, initializer, style)
ax.set(ylabel="gradient norm of the kernel", title="ReLU networks of depth 20, before training")
plt.show()

# %% [markdown]
# **Explain.** What does the gradient ratio tell you about these two networks, and what does it
# leave out? Account for the Glorot curve from the two factors in a kernel's gradient: the layer's
# input, and the gradient at its output.

# %% [markdown] tags=["answer"] id="ratio-meaning"
# Neither ratio is far from 1, which hides that all of Glorot's norms are tiny. ReLU zeroes
# about half of the units, so with Glorot's kernels the activations shrink on the way forward, and
# the gradient shrinks on the way back at the same rate. Early layers have large inputs and a small
# gradient, late layers the reverse, so all the products are about equally small.
#
# Rubric:
# - (1) The ratio compares layers, and hides that all of Glorot's norms are small.
# - (1) Activations shrink forwards and gradients backwards, so their product is small everywhere.
#
# Formerly: Why does the ratio not warn you about the Glorot network?
