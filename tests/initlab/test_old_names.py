import pickle
import subprocess
import sys
from importlib import import_module

import pytest

from initlab import ActivationProfile
from initlab.old_names import MOVED


@pytest.mark.parametrize(("old", "new"), MOVED.items())
def test_an_old_name_gives_the_very_same_module(old, new):
    assert import_module(old) is import_module(new)
    assert import_module(old).__spec__.name == new


def test_each_way_of_importing_works_in_a_new_process():
    program = (
        "from initlab import schemes; import initlab.propagation\n"
        "from initlab.published import published_table\n"
        "print(schemes.weight_variance('he', 2, 2), len(published_table()))\n"
        "initlab.propagation.forward_variances\n"
        "initlab.activation_profile('relu'); initlab.stability.ActivationProfile"
    )
    assert subprocess.check_output([sys.executable, "-c", program]).split() == [b"1.0", b"11"]


def test_a_pickle_that_names_an_old_module_loads():
    assert pickle.loads(b"cinitlab.stability\nActivationProfile\n.") is ActivationProfile
