from otter.test_files import test_case

from dnnkit.student.otter_tests import require_pass

OK_FORMAT = False
name = "dying_relu"
points = 3


@test_case(name="public checks")
def public_checks():
    require_pass(name)
