from otter.test_files import test_case

from dnnkit.student.otter_tests import require_pass

OK_FORMAT = False
name = "elu_layer"
points = 4


@test_case(name="public checks")
def public_checks():
    require_pass(name)
