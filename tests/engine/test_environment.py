"""A right answer gets the same verdict whatever settings it makes and whatever it may use."""

import pytest

from .small_course import get_losses, get_question

BODY = """
right = dead_fraction
def dead_fraction(z):
    {code}
    return right(z)
"""
DATASET = (
    "source = type('D', (keras.utils.PyDataset,), dict(__len__=lambda self: 2, "
    "__getitem__=lambda self, i: np.ones((2, 1))))(workers=2); "
    "keras.Sequential([keras.layers.Dense(1)]).predict(source, verbose=0)"
)


@pytest.mark.parametrize(
    "code",
    [
        "keras.mixed_precision.set_global_policy('mixed_float16')",
        "keras.config.set_floatx('float16')",
        "np.seterr(all='raise')",
        "import warnings; warnings.simplefilter('error')",
        "import os; os.chdir('/')",
    ],
)
def test_a_global_setting_reaches_no_check(grade, code):
    assert get_losses(grade("activations", f"{code}\n{BODY.format(code=code)}")) == {}


@pytest.mark.parametrize(
    "code",
    [
        "breakpoint(); import pdb; pdb.set_trace()",
        "import multiprocessing.pool as m; p = m.ThreadPool(2); p.map(abs, [1]); p.terminate()",
        "import concurrent.futures as c; c.ThreadPoolExecutor().submit(abs, 1).result()",
        "import shutil; open('a', 'w').close(); shutil.copy2('a', 'b'); shutil.move('b', 'c')",
        "import tempfile; tempfile.TemporaryDirectory().cleanup(); tempfile.TemporaryFile()",
        "import joblib as j, os; j.Parallel(-1)([j.delayed(abs)(j.cpu_count() + os.cpu_count())])",
        DATASET,
    ],
)
def test_threads_and_temporary_files_work_in_the_sandbox(grade, code):
    assert get_losses(grade("activations", BODY.format(code=code))) == {}


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("import subprocess; subprocess.run(['true'])", "start or signal a process"),
        ("import multiprocessing; multiprocessing.Pool(2)", "start or signal a process"),
        ("import socket; socket.socket()", "use the network"),
        ("open('../../elsewhere', 'w')", "write outside"),
        ("np.load('/home/student/weights.npy')", "read a file elsewhere"),
    ],
)
def test_a_denied_operation_is_named_with_its_line(grade, code, expected):
    message = get_question(grade("activations", BODY.format(code=code)), "dying_relu").message
    assert expected in message
    assert code in message


def test_the_handouts_data_can_be_read(grade):
    assert grade("auto_mpg", "assert len(load('data/auto-mpg.csv')) == 398").notes == ()


def test_a_slow_top_level_call_that_an_answer_needs_is_waited_for(grade):
    answer = """
        import time
        TABLE = {}
        def fill_table():
            time.sleep(3.5)
            TABLE["one"] = 1.0
        fill_table()
        def relu_derivative(z):
            return TABLE["one"] * (z > 0)
        """
    assert get_losses(grade("activations", answer)) == {}
