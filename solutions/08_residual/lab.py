# %% [markdown]
# # Lab: skip connections
#
# The plots here use the block and the networks in your `residual.py`. Write down each prediction
# before you run the cell below it.
#
# The task is to tell whether one of scikit-learn's handwritten digits (Alpaydin and Kaynak, UCI
# Machine Learning Repository) is odd, with the target 1, or even, with the target −1. The best
# constant output has a mean squared error of 1.

# %%
from dnnkit.student.lab import Lab

lab = Lab("residual")

import keras
import matplotlib.pyplot as plt
import numpy as np
import tensorflow as tf
from matplotlib.axes import Axes
from sklearn.datasets import load_digits

from dnnkit.core.models import dense_layers

SEED = 0
WIDTH = 32
pixels, labels = load_digits(return_X_y=True)
centred = pixels - pixels.mean(axis=0)
x = (centred / centred.std()).astype("float32")
targets = np.where(labels[:, None] % 2, 1, -1).astype("float32")


def plot_norms(ax: Axes, model: keras.Model, name: str, style: str) -> np.ndarray:
    """Plot and return the gradient norm of each Dense kernel, input side first."""
    kernels = [layer.kernel for layer in dense_layers(model, x[:256])]
    with tf.GradientTape() as tape:
        loss = keras.losses.MeanSquaredError()(targets[:256], model(x[:256], training=True))
    gradients = tape.gradient(loss, kernels)
    norms = np.array([np.linalg.norm(np.asarray(gradient, float)) for gradient in gradients])
    label = f"{name}: ratio {norms[0] / norms[-1]:.2g}"
    ax.semilogy(range(1, len(norms) + 1), norms, style, markersize=4, label=label)
    ax.set(xlabel="Dense layer (1 is next to the input)", ylabel="gradient norm of the kernel")
    ax.locator_params(axis="x", integer=True)
    return norms


def build_network(body: list[keras.Layer]) -> keras.Sequential:
    """Return the layers in `body`, between a linear input layer and a linear output."""
    first, last = keras.layers.Dense(WIDTH), keras.layers.Dense(1)
    return keras.Sequential([keras.Input((64,)), first, *body, last])


def train_network(
    model: keras.Model, learning_rate: float, epochs: int, batch_size: int = 64
) -> list[float]:
    """Train `model` by stochastic gradient descent, and return its loss in each epoch."""
    # Clipping keeps one very large gradient from ending the run, and leaves small ones as they are.
    optimizer = keras.optimizers.SGD(learning_rate, global_clipnorm=50)
    model.compile(optimizer, "mean_squared_error", steps_per_execution=29)
    return model.fit(x, targets, batch_size, epochs=epochs, verbose=0).history["loss"]


# %% [markdown]
# ## 1. The same layers, with and without shortcuts
#
# Both networks have 10 blocks of 32 sigmoid units.
#
# **Predict.** Sketch the gradient norm against the layer for each, on a logarithmic axis.

# %% [markdown] tags=["answer"] id="shortcut-norms"
# The plain network's norms should fall towards the input, by about 1/4 at each of the 10 sigmoids.
# In the residual network the shortcuts bring the gradient to every block, so early blocks should
# get about as much as late ones.

# %%
module = lab.needs("block", "networks")
keras.utils.set_random_seed(SEED)

figure, ax = plt.subplots()
plain_norms = plot_norms(ax, module.plain_mlp(64, 10, WIDTH, "sigmoid"), "plain", "C0o-")
residual_norms = plot_norms(ax, module.residual_mlp(64, 10, WIDTH, "sigmoid"), "residual", "C1s-")
ax.set_title("10 sigmoid blocks, before training")
ax.legend()
plt.show()

# %% [markdown]
# **Explain.** The two networks have equally many sigmoids. Account for the overall slope of the
# residual network's curve, and for any pattern from one of its layers to the next.

# %% [markdown] tags=["answer"] id="norm-pattern"
# The gradient reaches any block along the shortcuts, without passing a sigmoid, so the curve is
# level. Inside the block it meets `second` at once, but must pass one sigmoid to get to `first`,
# which therefore gets less. That is the zigzag: the small slope applies once, and does not compound
# over the blocks.
#
# Rubric:
# - (1) The shortcuts carry the gradient to every block, past the sigmoids.
# - (1) The zigzag: `first` lies behind one sigmoid, and `second` behind none.
#
# Formerly: The residual network has just as many sigmoids. Why does its gradient not vanish, and
# why does its line zigzag?

# %% [markdown]
# ## 2. The scale of the branch
#
# Take 40 of your blocks with ReLU, once with scale 1 and once with scale 1/√40.
#
# **Predict.** By how many powers of ten will the two networks' gradient norms differ? Will their
# ratios show it?

# %% [markdown] tags=["answer"] id="branch-scale"
# By six or more. With scale 1 every block enlarges the activations on the way forward and the
# gradient on the way back. Early and late kernels are both affected, so the ratio will show little
# of it.
#
# Formerly: What does scale 1 do to the gradient norms? Will the ratio show it?

# %%
module = lab.needs("block")
norms_by_scale = {}

figure, ax = plt.subplots()
for name, scale, style in [("scale 1", 1.0, "C3^-"), ("scale 1/√40", 40**-0.5, "C1s-")]:
    keras.utils.set_random_seed(SEED)
    model = build_network([module.ResidualBlock(WIDTH, "relu", scale) for _ in range(40)])
    norms_by_scale[name] = plot_norms(ax, model, name, style)
ax.set_title("40 ReLU blocks, before training")
ax.legend()
plt.show()

# %% [markdown]
# **Explain.** The hidden kernels have norms near 6. What would one step of gradient descent with
# η = 0.01 do to each network?

# %% [markdown] tags=["answer"] id="one-step"
# With scale 1 the step would change the kernels by thousands of times their own size. The weights
# would be thrown far away, and the loss would soon overflow. In the scaled network the step is a
# small fraction of a kernel's size.
#
# Rubric:
# - (1) Compares η times the gradient norm with the kernel's norm.
# - (1) Concludes that the network with scale 1 diverges.
#
# Formerly: What would one step of gradient descent with η = 0.01 do to the unscaled network?

# %% [markdown]
# ## 3. Loss against depth
#
# The checks train your networks for only three steps. Here sigmoid networks of 1, 3 and 10 blocks
# each get 290 steps, which is 10 epochs.
#
# **Predict.** Given this long, at which of these depths will the plain network catch up with the
# residual one? Does the residual network gain from its extra blocks?

# %% [markdown] tags=["answer"] id="loss-by-depth"
# With one block. With three it should still lag behind. With ten it passes almost nothing of its
# input on, so it should stay near 1, the loss of a constant output. The residual one should end at
# about the same loss at every depth: its extra blocks do no harm, and this task hardly needs them.
#
# Formerly: How will the final training loss change with depth, for each kind of network?

# %%
activation = "sigmoid"
block_counts = [1, 3, 10]

module = lab.needs("block", "networks")
keras.utils.set_random_seed(SEED)
final_losses = {}

figure, ax = plt.subplots()
for name, build in {"plain": module.plain_mlp, "residual": module.residual_mlp}.items():
    models = [build(64, block_count, WIDTH, activation) for block_count in block_counts]
    final_losses[name] = [train_network(model, 0.02, epochs=10)[-1] for model in models]
    ax.plot(block_counts, final_losses[name], "o-", label=name)
ax.set(xlabel="blocks", xticks=block_counts, ylabel="training loss in epoch 10", ylim=(0, 1.2))
ax.set_title(f"Networks with {activation} units")
ax.legend()
plt.show()

# %% [markdown]
# **Explain.** Take the network with the highest loss. Is it overfitting, too small for the task, or
# neither? Give your evidence.

# %% [markdown] tags=["answer"] id="highest-loss"
# Neither. An overfitted network has a low training loss, and the deep plain network's is high. It
# also has more weights than the shallow network that learned the task. Good weights are just not
# found: the output hardly depends on the input, and the gradient is too small to change that.
#
# Rubric:
# - (1) Not overfitting, since the training loss itself is high.
# - (1) Not too small, since a smaller network does better.
# - (1) Optimization fails, because the gradient vanishes.
#
# Formerly: Is the deepest plain network overfitting, or too small for the task?

# %% [markdown]
# **Try it.** Run the cell again with `activation = "relu"` and `block_counts = [3, 10, 30]`.
#
# **Explain.** Report the losses. What does ReLU change for the plain network, and why?

# %% [markdown] tags=["answer"] id="relu-depth" added=true
# With ReLU the plain network learns at 3 blocks and at 10, but still stays at 1 with 30.
# The residual one learns at every depth. A plain ReLU block shrinks the activations and the
# gradient less than a sigmoid one, by about 0.7 with Glorot's kernels, but the factor still
# compounds. ReLU only postpones the depth at which training stalls.
#
# Rubric:
# - (1) Reports that the plain network stalls at a greater depth, and the residual one not at all.
# - (2) The factor per block is nearer 1, but still compounds with depth.

# %% [markdown]
# ## 4. Four remedies side by side
#
# Each network has about 20 hidden layers. The first has sigmoids and Glorot's initializer. The
# others change that: to ReLU; to ReLU with He's initializer; to ReLU with batch normalization; and
# to your residual network with ReLU. All five are then trained with the same learning rate.
#
# **Predict.** Which remedies bring the ratio near 1? Which bring the norms to a usable size?

# %% [markdown] tags=["answer"] id="remedy-norms"
# All four use ReLU, which by itself should bring the ratio within a factor of 20 of 1; the other
# three need not bring it any nearer. ReLU alone should leave all the norms small, and the other
# three should not.


# %%
def build_stack(activation: str, initializer: str, normalize: bool = False) -> keras.Sequential:
    """Return a network of 20 hidden layers with no shortcuts."""
    layers = []
    for _ in range(20):
        layers.append(keras.layers.Dense(WIDTH, kernel_initializer=initializer))
        if normalize:
            layers.append(keras.layers.BatchNormalization())
        layers.append(keras.layers.Activation(activation))
    return build_network(layers)


# %%
module = lab.needs("block", "networks")
keras.utils.set_random_seed(SEED)
networks = {
    "sigmoid": build_stack("sigmoid", "glorot_uniform"),
    "ReLU": build_stack("relu", "glorot_uniform"),
    "ReLU, He": build_stack("relu", "he_normal"),
    "ReLU, batch normalization": build_stack("relu", "glorot_uniform", normalize=True),
    "ReLU, scaled shortcuts": module.residual_mlp(64, 10, WIDTH),
}
styles = ["C0o-", "C4v-", "C2^-", "C3D-", "C1s-"]
norms, ratios, losses = {}, {}, {}

figure, (left, middle, right) = plt.subplots(1, 3, figsize=(12, 4.4))
for (name, model), style in zip(networks.items(), styles, strict=True):
    norms[name] = plot_norms(left, model, name, style)
    ratios[name] = norms[name][0] / norms[name][-1]
    losses[name] = train_network(model, 0.01, epochs=15, batch_size=128)
    middle.plot(range(1, 16), losses[name], style, markersize=4)
    if name != "sigmoid":
        right.semilogx(ratios[name], losses[name][-1], style, markersize=9)
left.set_title("Before training")
middle.set(xlabel="epoch", ylabel="training loss", ylim=(0, 1.5), title="During training")
right.axvline(1, color="black", linewidth=1, linestyle=":")
right.set(xlabel="gradient ratio before training", ylabel="final training loss", ylim=(0, 1.5))
right.set_title("The four remedies")
figure.legend(loc="outside lower center", ncols=3)
plt.show()

# %% [markdown]
# **Explain.** Would you rank the four by how near their ratios are to 1? Support your answer with
# two of them. Which remedy acts only on the initial weights?

# %% [markdown] tags=["answer"] id="remedy-choice"
# No. ReLU alone has a ratio near 1, and yet it learns slowest, as all its gradients are tiny.
# Batch normalization has a ratio further from 1, and does better. Read the norms, then train. He's
# initializer acts only on the initial weights; the other three are part of the network and stay at
# work during training.
#
# Rubric:
# - (2) No: cites a network with a good ratio that trains badly, or the reverse.
# - (1) The size of the norms matters, and the ratio hides it.
# - (1) He's initializer acts only on the initial weights.
#
# Formerly: Would you choose among the four by whose ratio is nearest 1? Which remedy acts only on
# the initial weights?
