# %% [markdown]
# # Lab: learned features
#
# Your `learned_features.py` meets real data: the 1,797 handwritten digits that come with
# scikit-learn (Alpaydin and Kaynak, UCI Machine Learning Repository). Each has 8 × 8 pixels, and so
# is a point in 64 dimensions. Write down each prediction before you run the cell below it.

# %%
from dnnkit.student.lab import Lab

lab = Lab("learned_features")

import keras
import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from sklearn.datasets import load_digits
from sklearn.utils import shuffle

SEED = 0
pixels, labels = shuffle(*load_digits(return_X_y=True), random_state=SEED)
pixels = pixels.astype("float32") / 16

# %% [markdown]
# ## 1. Digits and random pixels
#
# **Predict.** How many principal components hold 90% of the variance of images whose 64 pixels are
# all random? About how many will real digits need?

# %% [markdown] tags=["answer"] id="component-count"
# Random pixels vary equally in every direction, so they need nearly 90% of the 64 components. The
# pixels of a digit vary together, in strokes, so digits need far fewer: about 20.
#
# Formerly: How many principal components hold 90% of the variance of images whose 64 pixels are
# all random? Will real digits need more or fewer?

# %%
module = lab.needs("manifold")
images = {"digits": pixels, "random pixels": np.random.default_rng(SEED).random(pixels.shape)}
fractions = np.arange(5, 100, 5) / 100
example_indexes = [np.argmax(labels == digit) for digit in range(6)]

figure, axes = plt.subplot_mosaic([[name, "curves"] for name in images], figsize=(10, 4))
for (name, x), style in zip(images.items(), ["o-", "s--"], strict=True):
    examples = [np.pad(image.reshape(8, 8), [(0,), (1,)]) for image in x[example_indexes]]
    axes[name].imshow(np.hstack(examples), cmap="gray_r")
    axes[name].set_title(f"{name}: {module.effective_dimension(x)} components hold 90%")
    axes[name].axis("off")
    counts = [module.effective_dimension(x, fraction) for fraction in fractions]
    axes["curves"].plot(fractions, counts, style, markersize=4, label=name)
axes["curves"].set(xlabel="fraction of the variance", ylabel="components needed", ylim=(0, 64))
axes["curves"].legend()
plt.show()

# %% [markdown]
# **Explain.** Suppose that a grid of basis functions, with 10 bins a dimension, covers only the
# components that hold 90% of the digits' variance. Could it be fitted to this data set?

# %% [markdown] tags=["answer"] id="reduced-grid"
# No. With 21 components the grid still has 10²¹ cells, for 1,797 examples. The data's structure
# makes learning possible, but the basis must follow the data and not fill a box around it.
#
# Rubric:
# - (1) Counts about 10²¹ cells.
# - (1) Concludes no: nearly every cell would have no example.
#
# Formerly: Does the lower count rescue a grid of basis functions with 10 bins a dimension?

# %% [markdown]
# ## 2. Features that you can see
#
# This classifier for the digits 0 to 4 has a last hidden layer of only two units, so its features
# can be drawn. The plots show digits that it was not trained on.
#
# **Predict.** The head is linear. How must training arrange the five classes in the plane of the
# two features?

# %% [markdown] tags=["answer"] id="feature-layout"
# In five groups that straight lines can separate, because a linear head has only straight
# boundaries between classes.

# %%
source_pixels, source_labels = pixels[labels < 5], labels[labels < 5]


def copy_as_dense_stack(model: keras.Model) -> keras.Sequential:
    """Return the classifier in Dense layers alone, as `feature_extractor` and `transfer` expect."""
    weights = model.get_weights()
    *hidden_biases, head_bias = weights[1::2]
    stack = keras.Sequential([keras.Input((len(weights[0]),))])
    for bias in hidden_biases:
        stack.add(keras.layers.Dense(len(bias), "relu"))
    stack.add(keras.layers.Dense(len(head_bias), "softmax"))
    stack.set_weights(weights)
    return stack


def train_classifier(model: keras.Model, x: np.ndarray, classes: np.ndarray, steps: int) -> None:
    """Take `steps` steps of Adam on random batches, whichever optimizer `model` came with."""
    model.compile(keras.optimizers.Adam(0.01), "categorical_crossentropy", steps_per_execution=50)
    rows = np.random.default_rng(SEED).integers(len(x), size=50 * steps)
    model.fit(x[rows], np.eye(5)[classes[rows]], batch_size=50, verbose=0)


def compute_accuracy(model: keras.Model, x: np.ndarray, classes: np.ndarray) -> float:
    return float(np.mean(np.argmax(model(x), axis=1) == classes))


def plot_classes(ax: Axes, features: np.ndarray, classes: np.ndarray) -> None:
    for digit, marker in enumerate("os^vD"):
        first, second = np.asarray(features)[classes == digit].T
        ax.scatter(first, second, s=12, marker=marker, label=digit)
    ax.set(xlabel="feature a₁", ylabel="feature a₂")


# %%
module = lab.needs("heads", "transfer")
keras.utils.set_random_seed(SEED)
x_test, test_labels = source_pixels[600:], source_labels[600:]
model = module.build_network(64, [32, 2], 5, "classification")
model(x_test)  # A model with no Input creates its weights at the first call.
# A ReLU unit that is never active learns nothing, and neither of the two can be spared. So start
# them well above zero, and subtract that shift again in the head's bias.
*earlier, feature_bias, head_kernel, head_bias = model.get_weights()
model.set_weights([*earlier, feature_bias + 8, head_kernel, head_bias - 8 * head_kernel.sum(0)])

figure, (before, after) = plt.subplots(1, 2, figsize=(10, 4.2))
plot_classes(before, module.feature_extractor(copy_as_dense_stack(model))(x_test), test_labels)
train_classifier(model, source_pixels[:600], source_labels[:600], steps=300)
plot_classes(after, module.feature_extractor(copy_as_dense_stack(model))(x_test), test_labels)
test_accuracy = compute_accuracy(model, x_test, test_labels)
before.set_title("before training")
after.set_title(f"after training: test accuracy {test_accuracy:.0%}")
figure.legend(*after.get_legend_handles_labels(), title="digit", loc="outside right center")
plt.show()

# %% [markdown]
# **Explain.** Could training have reached this accuracy by adjusting the head alone? Give your
# evidence. Why is no feature negative?

# %% [markdown] tags=["answer"] id="feature-change"
# No. A linear head has straight boundaries, and none separate the mixed classes on the left. The
# outputs depend on the hidden weights too, so training could lower the loss by moving the classes
# apart. The features are ReLU activations, which are never below zero.
#
# Rubric:
# - (2) A linear head could not separate the initial features.
# - (1) Training moved the classes apart through the hidden weights, on which the loss depends.
# - (1) They are ReLU activations.
#
# Formerly: The loss looks only at the outputs. Why did the features change? Why is none of them
# negative?

# %% [markdown]
# ## 3. From the digits 0–4 to 5–9
#
# A network learns the digits 0 to 4. Your `transfer` then freezes its 128 features, and a new head
# learns 5 to 9, which those features have never seen. Two other heads learn the same task for
# comparison: one on the features of the untrained network, and one on the pixels themselves.
#
# The experiment runs twice: on the centred digits, and on digits moved at random by up to one pixel
# each way.
#
# **Predict.** Which head will do best on new images of 5 to 9? Will moving the digits change that?

# %% [markdown] tags=["answer"] id="best-head"
# On centred digits all three do well, since a linear model of the pixels is already enough. Moving
# the digits hurts all three, but the transferred features least, so they then come first.


# %%
def shift_images(x: np.ndarray, max_shift: int) -> np.ndarray:
    """Return each digit in a frame of 10 × 10 pixels, moved by up to `max_shift` each way."""
    frames = np.pad(x.reshape(-1, 8, 8), [(0,), (1,), (1,)])
    shifts = np.random.default_rng(SEED).integers(-max_shift, max_shift + 1, (len(x), 2)).tolist()
    shifted = [np.roll(frame, shift, (0, 1)) for frame, shift in zip(frames, shifts, strict=True)]
    return np.reshape(shifted, (-1, 100))


def score_head(classifier: keras.Model, max_shift: int, example_count: int) -> float:
    """Train on `example_count` images of 5 to 9, and return the accuracy on 400 others."""
    x, classes = shift_images(pixels[labels >= 5], max_shift), labels[labels >= 5] - 5
    train_classifier(classifier, x[:example_count], classes[:example_count], steps=300)
    return compute_accuracy(classifier, x[-400:], classes[-400:])


# %%
example_count = 400  # At most 496, so that the test images stay apart.

module = lab.needs("heads", "transfer")
keras.utils.set_random_seed(SEED)
accuracies = {}

figure, axes = plt.subplots(1, 2, figsize=(10, 3), sharey=True)
for ax, (title, max_shift) in zip(axes, {"centred": 0, "moved": 1}.items(), strict=True):
    # Each image is used ten times, with a shift of its own each time.
    x = shift_images(np.tile(source_pixels, (10, 1)), max_shift)
    source = module.build_network(100, [128], 5, "classification")
    source(x[:1])
    untrained = copy_as_dense_stack(source)
    train_classifier(source, x, np.tile(source_labels, 10), steps=550)
    classifiers = {
        "pixels": keras.Sequential([keras.Input((100,)), keras.layers.Dense(5, "softmax")]),
        "random features": module.transfer(untrained, 5),
        "features from 0–4": module.transfer(copy_as_dense_stack(source), 5),
    }
    accuracies[title] = [score_head(c, max_shift, example_count) for c in classifiers.values()]
    ax.bar_label(ax.barh(list(classifiers), accuracies[title]), fmt="{:.0%}", padding=3)
    ax.set(xlabel="test accuracy on 5–9", xlim=(0, 1.1), title=f"{title} digits")
axes[0].set_ylabel("the head's input")
figure.suptitle(f"Heads trained on {example_count} images")
plt.show()

# %% [markdown]
# **Explain.** Account for how the three heads compare in each panel. What can a network learn from
# 0 to 4 that is of use for 5 to 9?

# %% [markdown] tags=["answer"] id="transfer-causes"
# To tell its own digits apart wherever they sit, it needs features that respond to a stroke in
# several positions, and the other digits are made of similar strokes. In centred digits each stroke
# falls on much the same pixels every time, so the pixels are good features already. Transfer pays
# when the two tasks share a difficulty.
#
# Rubric:
# - (1) On moved digits it learns strokes in several positions, which 5 to 9 share.
# - (1) Centred pixels already suit a linear head, so there is little to gain.
#
# Formerly: What could a network learn from moved images of 0 to 4 that helps with 5 to 9? Why is
# there little to gain on centred digits?

# %% [markdown]
# **Try it.** Run the cell again with `example_count` set to 25.
#
# **Explain.** Report the accuracies. Which panel changes more, and why? Can the features from 0 to
# 4 take the place of examples of 5 to 9?

# %% [markdown] tags=["answer"] id="few-examples" added=true
# Centred digits lose a little, and moved ones fall to about 50% or less with every head. Five
# examples of a class show its usual shape, but cannot cover its nine positions. The transferred
# features are only partly independent of position, and were chosen to separate other classes, so
# the head still needs examples of its own.
#
# Rubric:
# - (1) Reports a larger fall for the moved digits.
# - (2) A few examples cannot cover all the positions of a class.
# - (1) Concludes that these features do not replace the examples.
