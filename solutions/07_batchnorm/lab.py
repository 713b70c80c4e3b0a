# %% [markdown]
# # Lab: batch normalization
#
# Your layer goes into a network that learns scikit-learn's handwritten digits (Alpaydin and Kaynak,
# UCI Machine Learning Repository). Write down each prediction before you run the cell below it.

# %%
from dnnkit.student.gradients import check_gradient, check_layer_gradients
from dnnkit.student.lab import Lab

lab = Lab("batchnorm")

from collections.abc import Callable
from functools import partial
from types import ModuleType

import keras
import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import load_digits
from sklearn.utils import shuffle

SEED = 0
WIDTH = 32
pixels, labels = shuffle(*load_digits(return_X_y=True), random_state=SEED)
x_train, x_test = np.split(pixels.astype("float32") / 16, [1280])
train_labels, test_labels = np.split(labels, [1280])


def build_network(create_normalization: Callable[[], keras.Layer], depth: int) -> keras.Model:
    """Return a compiled classifier whose hidden layers are Dense, a normalization, and ReLU."""
    keras.utils.set_random_seed(SEED)
    layers = [keras.Input((64,))]
    for _ in range(depth):
        dense = keras.layers.Dense(WIDTH, kernel_initializer="he_normal")
        layers += [dense, create_normalization(), keras.layers.ReLU()]
    model = keras.Sequential([*layers, keras.layers.Dense(10, activation="softmax")])
    optimizer = keras.optimizers.SGD(0.1)
    model.compile(optimizer, "sparse_categorical_crossentropy", steps_per_execution=40)
    return model


def build_network_pair(module: ModuleType, depth: int) -> dict[str, keras.Model]:
    """Return two networks with the same initial kernels: without your layer, and with it."""
    return {
        "no normalization": build_network(keras.layers.Identity, depth),
        "your BatchNorm": build_network(partial(module.BatchNorm, momentum=0.9), depth),
    }


def train_network(model: keras.Model, epochs: int, batch_size: int = 32) -> list[float]:
    """Train `model` on batches in a fixed order, and return its training loss in each epoch."""
    run = model.fit(x_train, train_labels, batch_size, epochs=epochs, shuffle=False, verbose=0)
    return run.history["loss"]


# %% [markdown]
# Check gradients before you train with them. The next cell compares the `dx` of your
# `batch_norm_backward`, and then the gradients through your layer, with finite differences.

# %%
module = lab.needs("normalize", "backward", "weights", "training")
rng = np.random.default_rng(SEED)
batch, upstream = rng.normal(3, 2, (5, 3)), rng.normal(size=(5, 3))
gamma, beta = rng.normal(size=(2, 3))
dx, _, _ = module.batch_norm_backward(upstream, batch, gamma)
print(check_gradient(lambda x: module.batch_norm(x, gamma, beta), batch, dx, upstream))
print(check_layer_gradients(module.BatchNorm(), batch, training=True))

# %% [markdown]
# ## 1. A hidden layer during training
#
# **Predict.** Each line below is the mean pre-activation of one unit in the second hidden layer.
# Where do the lines start with your layer, and can they move at all?

# %% [markdown] tags=["answer"] id="unit-means"
# They start at 0. The mean of the layer's output is β, so they move only as β is learned.

# %%
module = lab.needs("weights", "training")
unit_means = {}

figure, axes = plt.subplots(1, 2, figsize=(9, 3.5), sharey=True)
for ax, (name, model) in zip(axes, build_network_pair(module, depth=2).items(), strict=True):
    before_last_relu = keras.Model(model.inputs[0], model.layers[-2].input)
    unit_means[name] = [np.mean(before_last_relu(x_train, training=True), axis=0)]
    for _ in range(8):
        train_network(model, epochs=1)
        unit_means[name].append(np.mean(before_last_relu(x_train, training=True), axis=0))
    ax.plot(unit_means[name], color="C0", linewidth=1)
    ax.set(xlabel="epoch", title=name)
axes[0].set_ylabel("a unit's mean pre-activation")
plt.show()

# %% [markdown]
# **Explain.** In each panel, on which of the network's weights does a line's height depend? What
# does the bias of a Dense layer do just before a BatchNorm layer?

# %% [markdown] tags=["answer"] id="mean-dependence"
# On the left, on the unit's own weights and bias, and all of the first layer's. On the right, only
# on its β. The Dense bias does nothing in training: it is subtracted again with the batch's mean.
#
# Rubric:
# - (1) Without normalization: its own weights and bias, and the earlier layer's.
# - (2) With BatchNorm: only β.
# - (2) The Dense bias cancels with the batch's mean.
#
# Formerly: Which weights can move a line in each panel? What does the bias of a Dense layer do just
# before a BatchNorm layer?

# %% [markdown]
# ## 2. Beside Keras's layer
#
# **Predict.** Two networks start from the same weights and see the same batches. One has your
# layer and one has Keras's. How far apart will their losses be?

# %% [markdown] tags=["answer"] id="keras-difference"
# Too close to tell apart. They compute the same formula and differ only in float32 rounding, about
# 1e-7 at first, which training can slowly amplify.

# %%
module = lab.needs("weights", "training")
keras_losses = train_network(build_network(keras.layers.BatchNormalization, depth=2), epochs=8)
your_losses = train_network(build_network(module.BatchNorm, depth=2), epochs=8)
differences = np.abs(np.subtract(your_losses, keras_losses))
epochs = range(1, 9)

figure, (left, right) = plt.subplots(1, 2, figsize=(9, 3.5))
left.plot(epochs, keras_losses, label="Keras's layer")
left.plot(epochs, your_losses, "o", label="your layer")
left.set(xlabel="epoch", ylabel="training loss")
left.legend()
right.plot(epochs, differences, "C2o-", clip_on=False)
right.set_yscale("symlog", linthresh=1e-9)
right.set(xlabel="epoch", ylabel="absolute difference of the losses", ylim=(0, 10))
plt.show()

# %% [markdown]
# **Explain.** Would this plot reveal a wrong update of the moving statistics?

# %% [markdown] tags=["answer"] id="wrong-update"
# No. The training loss uses each batch's own statistics. The moving ones show only in inference.
#
# Rubric:
# - (2) No: the training loss uses the batch's statistics.
# - (1) The moving statistics matter only in inference.

# %% [markdown]
# ## 3. Learning rate and weight scale
#
# Two networks of 8 hidden layers, one with your layer, are trained for 4 epochs by stochastic
# gradient descent. The first plot has He's initialization and the learning rate 0.1. The second
# varies the learning rate, and the third multiplies the initial hidden kernels by a factor.
#
# **Predict.** Which network's loss falls sooner? Over what range of learning rates, and of factors,
# will each one learn?

# %% [markdown] tags=["answer"] id="training-range" added=true
# The normalized network's loss falls sooner. The plain one learns only at rates up to about 0.1,
# and only near He's scale. The normalized one also learns at rates ten times larger, which is where
# most of its speed comes from, and from kernels ten times smaller; large kernels slow it down.


# %%
def run_trial(
    model: keras.Model,
    learning_rate: float = 0.1,
    scale: float = 1.0,
    batch_size: int = 32,
    epochs: int = 4,
) -> tuple[list[float], float]:
    """Return the losses and the test accuracy of one run, and restore the initial weights."""
    initial_weights = model.get_weights()
    for layer in model.layers[:-1]:
        if isinstance(layer, keras.layers.Dense):
            layer.kernel.assign(scale * layer.kernel)
    model.optimizer.learning_rate = learning_rate
    losses = train_network(model, epochs, batch_size)
    accuracy = float(np.mean(np.argmax(model(x_test, training=False), axis=1) == test_labels))
    model.set_weights(initial_weights)
    return losses, accuracy


# %%
learning_rates = [0.01, 0.03, 0.1, 0.3, 1]
scales = [0.1, 0.3, 1, 3]

module = lab.needs("weights", "training", "moving_statistics", "inference")
losses, accuracy_by_rate, accuracy_by_scale = {}, {}, {}

figure, axes = plt.subplots(1, 3, figsize=(11, 3.7))
for name, model in build_network_pair(module, depth=8).items():
    losses[name], _ = run_trial(model)
    accuracy_by_rate[name] = [run_trial(model, learning_rate=rate)[1] for rate in learning_rates]
    accuracy_by_scale[name] = [run_trial(model, scale=scale)[1] for scale in scales]
    axes[0].plot(range(1, 5), losses[name], "o-", label=name)
    axes[1].semilogx(learning_rates, accuracy_by_rate[name], "o-")
    axes[2].semilogx(scales, accuracy_by_scale[name], "o-")
axes[0].set(xlabel="epoch", ylabel="training loss", xticks=range(1, 5), ylim=(0, 2.5))
axes[1].set(xlabel="learning rate", ylabel="test accuracy", ylim=(0, 1))
axes[2].set(xlabel="factor on the initial kernels", ylabel="test accuracy", ylim=(0, 1))
figure.legend(loc="outside upper center", ncols=2)
plt.show()

# %% [markdown]
# **Try it.** Add 10 and 100 to `scales`, and run the cell again.
#
# **Explain.** A kernel is multiplied by c. What happens to the output of the BatchNorm layer after
# it, and to the kernel's gradient? Use both to account for the third plot.

# %% [markdown] tags=["answer"] id="kernel-scale" added=true
# The batch's mean and standard deviation are multiplied by c too, so the output stays the same, but
# for ε. Without normalization the output is multiplied by c⁸, and vanishes or explodes. The
# kernel's gradient is divided by c, so a step is c² times smaller relative to the kernel. That is
# why the normalized network learns slowly at 10 and 100, though it does not diverge.
#
# Rubric:
# - (2) Normalization cancels c, so the output does not change.
# - (1) Without it the factor compounds over the layers.
# - (2) The gradient shrinks as c grows, so large kernels learn slowly.

# %% [markdown]
# ## 4. Batch size
#
# Two networks of 3 hidden layers are trained with batches of several sizes. Each run sees the same
# images, and the learning rate is proportional to the batch size.
#
# **Predict.** How will each network's test accuracy depend on the batch size?

# %% [markdown] tags=["answer"] id="batch-size-effect" added=true
# The plain network does about equally well at every size. The normalized one matches or beats it
# from about 8 examples. It does far worse with 2, and no better than guessing with 1.

# %%
batch_sizes = [1, 2, 4, 8, 32]

module = lab.needs("weights", "training", "moving_statistics", "inference")
accuracy_by_size = {}

figure, ax = plt.subplots()
for name, model in build_network_pair(module, depth=3).items():
    trials = [run_trial(model, 0.003 * size, batch_size=size, epochs=2) for size in batch_sizes]
    accuracy_by_size[name] = [accuracy for _, accuracy in trials]
    ax.semilogx(batch_sizes, accuracy_by_size[name], "o-", label=name)
ax.set_xticks(batch_sizes, [str(size) for size in batch_sizes])
ax.minorticks_off()
ax.set(xlabel="batch size", ylabel="test accuracy", ylim=(0, 1))
ax.legend()
plt.show()

# %% [markdown]
# **Explain.** Work out x̂ for a batch of one example, and for a batch of two. Use that to account
# for the plot.

# %% [markdown] tags=["answer"] id="small-batch-output" added=true
# One example is its own mean, so x̂ = 0: the layer outputs β whatever the image, and no gradient
# reaches earlier layers. With two, x̂ is about ±1, and tells only which of the two is larger. In a
# small batch an example's output depends mostly on its companions, and differs from what the moving
# statistics give in inference. The plain network treats each example alone.
#
# Rubric:
# - (2) With one example x̂ = 0, so the input is lost.
# - (2) With two, x̂ is about ±1.
# - (1) Small batches give noisy statistics, unlike those used in inference.

# %% [markdown]
# ## 5. Moving statistics
#
# The layer now sees batches of 16 values drawn with mean 5 and variance 4.
#
# **Predict.** About how many batches does `moving_mean` need to get from 0 to 4.5, with a momentum
# of 0.9? And with 0.99?

# %% [markdown] tags=["answer"] id="batches-needed"
# After k batches the gap is momentumᵏ of what it was. A tenth is left after about 22 batches at
# 0.9, and about 230 at 0.99.

# %%
module = lab.needs("weights", "moving_statistics")
batches = np.random.default_rng(SEED).normal(5, 2, (500, 16, 1)).astype("float32")

figure, (left, right) = plt.subplots(1, 2, figsize=(9, 3.7))
for momentum, style in [(0.9, "-"), (0.99, "--")]:
    layer, history = module.BatchNorm(momentum=momentum), []
    for batch in batches:
        layer(batch, training=True)
        history.append(np.ravel([layer.moving_mean.numpy(), layer.moving_variance.numpy()]))
    means, variances = np.transpose(history)
    left.plot(range(1, 501), means, style, label=f"momentum {momentum}")
    right.plot(range(1, 501), variances, style)
left.axhline(5, color="black", linewidth=1, linestyle=":", label="true value")
right.axhline(4, color="black", linewidth=1, linestyle=":")
left.set(xlabel="batch", ylabel="moving mean", xscale="log", yticks=[0, 1, 2, 3, 4, 4.5, 5])
left.grid(which="both")
right.set(xlabel="batch", ylabel="moving variance")
figure.legend(loc="outside upper center", ncols=3)
plt.show()

# %% [markdown]
# **Explain.** Why can a network predict badly after a short run although its training loss is
# low? And why does the moving variance settle a little below 4?

# %% [markdown] tags=["answer"] id="moving-statistics"
# Predictions use the moving statistics, which after a short run still lean towards their initial
# values. A variance that divides by n averages (n − 1)/n of the true one: here 3.75.
#
# Rubric:
# - (1) Inference uses the moving statistics, which have not yet converged.
# - (1) Dividing by n biases the variance by the factor (n − 1)/n.
