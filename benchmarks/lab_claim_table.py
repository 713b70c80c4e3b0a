"""What the labs' model answers claim, as bounds on values that the labs compute."""

from math import inf
from typing import NamedTuple


class Claim(NamedTuple):
    """`expression` lies in [low, high] after the prompt's plot cell has run with `changes`."""

    prompt_id: str
    expression: str
    low: float
    high: float
    changes: str = ""


CLAIMS = {
    "forward_pass": [
        Claim("circle-accuracy", "accuracies['no activation']", 0.3, 0.7),
        Claim("circle-accuracy", "accuracies['ReLU']", 0.9, 1),
        Claim("circle-sizes", "accuracies['ReLU']", 0.5, 0.82, "hidden_sizes = [2]"),
        Claim("circle-sizes", "accuracies['ReLU']", 0.9, 1, "hidden_sizes = [32, 32, 32]"),
        Claim(
            "circle-sizes", "accuracies['no activation']", 0.3, 0.7, "hidden_sizes = [32, 32, 32]"
        ),
    ],
    "approximation": [
        Claim("random-fit", "np.median(errors[4])", 0.005, 0.06),
        Claim("random-fit", "np.diff(np.median(errors, axis=1)).max()", -inf, 0),
        Claim("tent-noise", "deviations[4]", 0.4, inf),
        Claim("tent-noise", "deviations[4] / deviations[3]", 1, inf),
        Claim("tent-training", "min(run_errors)", 0.15, 0.35),
        Claim("training-width", "np.median(run_errors)", 0.03, 0.28, "width = 8"),
        Claim("training-width", "np.median(run_errors)", 0, 0.07, "width = 64"),
    ],
    "learned_features": [
        Claim("feature-layout", "test_accuracy", 0.9, 1),
        Claim("best-head", "min(accuracies['centred'])", 0.9, 1),
        Claim("best-head", "accuracies['moved'][2] - max(accuracies['moved'][:2])", 0.01, 1),
        Claim("few-examples", "min(accuracies['centred'])", 0.65, 1, "example_count = 25"),
        Claim("few-examples", "max(accuracies['moved'])", 0, 0.6, "example_count = 25"),
    ],
    "vanishing_gradients": [
        Claim("chain-training", "distances[-1] / distances[0]", 1e3, inf),
        Claim(
            "factor-per-layer",
            "(norms['sigmoid', 20][0] / norms['sigmoid', 20][-1]) ** 0.05",
            0.2,
            0.3,
        ),
        Claim("norms-by-layer", "norms['relu', 20][0] / norms['relu', 20][-1]", 0.05, 20),
        Claim("depth-ranking", "losses['sigmoid', 1][-1]", 0, 0.35),
        Claim("depth-ranking", "min(losses['sigmoid', 10])", 0.98, 1.1),
        Claim("depth-ranking", "max(losses['relu', 1][-1], losses['relu', 10][-1])", 0, 0.2),
        Claim("depth-change", "losses['sigmoid', 3][-1]", 0, 0.7, "depths = [2, 3, 5]"),
        Claim("depth-change", "losses['sigmoid', 5][-1]", 0.95, 1.1, "depths = [2, 3, 5]"),
        Claim("depth-change", "losses['sigmoid', 10][-1]", 0.98, 1.1, "learning_rate = 0.2"),
        Claim(
            "depth-change",
            "np.nan_to_num(losses['sigmoid', 10][-1], nan=np.inf)",
            2,
            inf,
            "learning_rate = 1",
        ),
        Claim("initializer-norms", "np.median(np.divide(*initializer_norms.values()))", 1e3, 3e4),
    ],
    "activations": [
        Claim(
            "inactive-units",
            "histories['ReLU'][0, -1] - max(histories[n][0, -1] for n in ['ELU', 'leaky ReLU'])",
            0,
            1,
        ),
        Claim("inactive-units", "min(history[0, -1] for history in histories.values())", 0.01, 1),
        Claim("inactive-units", "min(history[1, -1] for history in histories.values())", 0.8, 1),
        Claim("dead-or-inactive", "np.diff(histories['ReLU'][0, 1:]).min()", 0, 1),
        Claim(
            "learning-rate-change",
            "min(history[1, -1] for history in histories.values())",
            0.95,
            1,
            "learning_rate = 0.003",
        ),
        Claim(
            "learning-rate-change",
            "max(history[0, -1] for history in histories.values())",
            0,
            0.25,
            "learning_rate = 0.003",
        ),
        Claim("learning-rate-change", "histories['ReLU'][1, -1]", 0, 0.6, "learning_rate = 0.5"),
        Claim(
            "learning-rate-change", "histories['leaky ReLU'][1, -1]", 0.8, 1, "learning_rate = 0.5"
        ),
    ],
    "he_init": [
        Claim("draw-variation", "np.log10(moments['He'][-1]).std()", 0.4, inf, "width = 16"),
        Claim("draw-variation", "np.log10(moments['He'][-1]).std()", 0, 0.4, "width = 256"),
        Claim("ratio-by-scale", "max(np.ptp(np.log10(curve)) for curve in norms.values())", 0, 1.5),
        Claim("ratio-by-scale", "np.log10(norms['1.5 × He'][0] / norms['0.5 × He'][0])", 10, inf),
        Claim("training-by-scale", "min(losses['zero'] + losses['0.5 × He'])", 0.99, 1.01),
        Claim("training-by-scale", "losses['Glorot'][-1]", 0.85, 1.01),
        Claim("training-by-scale", "losses['He'][-1]", 0, 0.25),
        Claim("training-by-scale", "np.isnan(losses['1.5 × He'][0])", 1, 1),
        Claim(
            "scale-and-depth", "np.max([losses[name][-1] for name in SCALES])", 0, 0.5, "depth = 2"
        ),
        Claim("scale-and-depth", "losses['zero'][-1]", 0.99, 1.01, "depth = 2"),
        Claim("equal-weights", "np.ptp(trained_kernels['equal'], axis=1).max()", 0, 1e-4),
        Claim("equal-weights", "final_losses['equal'] / final_losses['random']", 1.5, inf),
        Claim(
            "weight-noise",
            "np.ptp(trained_kernels['equal'], axis=1).max()",
            0.1,
            inf,
            "noise_std = 0.01",
        ),
        Claim("weight-noise", "final_losses['equal']", 0, 0.2, "noise_std = 0.01"),
    ],
    "batchnorm": [
        Claim("unit-means", "np.abs(unit_means['your BatchNorm'][0]).max()", 0, 1e-4),
        Claim("keras-difference", "differences.max()", 0, 0.005),
        Claim(
            "training-range",
            "losses['your BatchNorm'][-1] / losses['no normalization'][-1]",
            0,
            0.8,
        ),
        Claim("training-range", "accuracy_by_rate['no normalization'][-1]", 0, 0.2),
        Claim("training-range", "accuracy_by_rate['your BatchNorm'][-1]", 0.75, 1),
        Claim(
            "training-range",
            "max(accuracy_by_scale['no normalization'][i] for i in (0, 1, 3))",
            0,
            0.4,
        ),
        Claim("training-range", "min(accuracy_by_scale['your BatchNorm'][:3])", 0.7, 1),
        Claim(
            "kernel-scale", "accuracy_by_scale['your BatchNorm'][0]", 0.1, 0.6, "scales = [10, 100]"
        ),
        Claim("batch-size-effect", "np.ptp(accuracy_by_size['no normalization'])", 0, 0.15),
        Claim("batch-size-effect", "accuracy_by_size['your BatchNorm'][0]", 0, 0.2),
        Claim("batch-size-effect", "accuracy_by_size['your BatchNorm'][1]", 0, 0.6),
        Claim("batch-size-effect", "min(accuracy_by_size['your BatchNorm'][3:])", 0.8, 1),
    ],
    "residual": [
        Claim("shortcut-norms", "plain_norms[0] / plain_norms[-1]", 0, 1e-4),
        Claim("shortcut-norms", "residual_norms[0] / residual_norms[-1]", 0.1, 10),
        Claim("branch-scale", "np.log10(np.median(np.divide(*norms_by_scale.values())))", 6, inf),
        Claim("one-step", "0.01 * np.median(norms_by_scale['scale 1']) / 6", 1e3, inf),
        Claim("loss-by-depth", "final_losses['plain'][0] - final_losses['residual'][0]", -0.1, 0.1),
        Claim("loss-by-depth", "final_losses['plain'][1] - final_losses['residual'][1]", 0.02, inf),
        Claim("loss-by-depth", "np.ptp(final_losses['residual'])", 0, 0.15),
        Claim("loss-by-depth", "final_losses['plain'][-1]", 0.95, 1.2),
        Claim("loss-by-depth", "max(final_losses['residual'])", 0, 0.45),
        Claim(
            "relu-depth",
            "final_losses['plain'][1]",
            0,
            0.8,
            "activation = 'relu'; block_counts = [3, 10, 30]",
        ),
        Claim(
            "relu-depth",
            "final_losses['plain'][2]",
            0.95,
            1.05,
            "activation = 'relu'; block_counts = [3, 10, 30]",
        ),
        Claim(
            "relu-depth",
            "max(final_losses['residual'])",
            0,
            0.3,
            "activation = 'relu'; block_counts = [3, 10, 30]",
        ),
        Claim("remedy-choice", "ratios['ReLU']", 0.05, 20),
        Claim("remedy-choice", "ratios['ReLU, batch normalization'] / ratios['ReLU']", 1, inf),
        Claim(
            "remedy-choice",
            "losses['ReLU'][-1] - max(losses[n][-1] for n in losses if ',' in n)",
            0.05,
            1,
        ),
        Claim("remedy-choice", "losses['ReLU, He'][-1]", 0, 0.6),
        Claim("remedy-choice", "losses['ReLU, batch normalization'][-1]", 0, 0.7),
        Claim("remedy-choice", "losses['ReLU, scaled shortcuts'][-1]", 0, 0.6),
    ],
    "auto_mpg": [
        Claim("cylinder-fits", "abs(code_errors['ordinal'] - code_errors['continuous'])", 0, 0.6),
        Claim("input-errors", "input_errors['encoded'][-1].max()", 2, 3.6),
        Claim("input-errors", "np.median(input_errors['raw'][0])", 100, inf),
        Claim("input-errors", "np.median(input_errors['raw'][-1])", 8, inf),
        Claim("input-scale", "input_errors['raw'][-1].min()", 3.6, inf, "learning_rate = 0.0003"),
        Claim("input-scale", "input_errors['raw'][-1].min()", 3.6, inf, "learning_rate = 0.03"),
        Claim("network-error", "compute_error(predicted, test)", 2, 3.6),
        Claim(
            "target-encoding", "np.corrcoef(predicted, abs(test['mpg'] - predicted))[0, 1]", 0.1, 1
        ),
        Claim("leak-ranking", "leak_errors['C'][0] / leak_errors['A'][0]", 0, 0.75),
        Claim("leak-ranking", "leak_errors['C'][1] / leak_errors['A'][1]", 1.3, inf),
        Claim("leak-ranking", "leak_errors['B'][0] / leak_errors['A'][0]", 0.95, 1.05),
        Claim(
            "leak-sizes",
            "leak_errors['C'][0] / leak_errors['A'][0]",
            0.85,
            1.15,
            "group_column = 'model_year'",
        ),
    ],
}
