"""Wrong answers that once kept every mark, and a pattern that contradicted the check above it."""

import pytest

from tests.assignments.marking import edited, lost
from tests.course import template

PYTORCH = "07-pytorch"
DRAW = "nn.init.normal_(layer.weight, 0, (2 / fan_in) ** 0.5)"
RESCALE = "layer.weight.data *= (2 / fan_in) ** 0.5 / layer.weight.data.square().mean().sqrt()"
ONE_ROW = f"{DRAW}; layer.weight.data[:] = layer.weight.data[0].clone()"
IN_ORDER = "layer_spreads(model, inputs).items()"


@pytest.mark.parametrize(
    ("question", "old", "new", "tests", "told"),
    [
        ("he_start", DRAW, RESCALE, {"two_layers", "linear_layers"}, "the old weights are scaled"),
        ("he_start", DRAW, ONE_ROW, {"two_layers", "linear_layers"}, "reused numbers"),
        ("layer_spreads", "handle.remove()", "pass", {"small_models"}, "still on the model"),
        ("diagnose", IN_ORDER, f"sorted({IN_ORDER})", {"spread_faults"}, "sorted by name"),
        (
            "diagnose",
            "len(weight) > 1",
            "weight.dim() == 2 and len(weight) > 1",
            {"identical_units"},
            "probe_conv",
        ),
    ],
    ids=["rescaled", "one row", "hooks left on", "sorted", "no convolutions"],
)
def test_what_the_text_demands_is_tested(grade, question, old, new, tests, told):
    failed = lost(grade, PYTORCH, {question: edited(PYTORCH, question, old, new)})
    assert tests <= failed.keys()
    assert told in " ".join(" ".join(map(str, failed.values())).split())


def test_a_pattern_holds_for_the_calls_of_every_visible_check(grade):
    solved = template("06-convolution").solutions["border_map"]
    wrong = "return mean_square * (1 if width == 3 and height > 2 else 1 + height / 7)"
    answer = {"border_map": solved.replace("return mean_square", wrong)}
    failed = lost(grade, "06-convolution", answer)
    assert failed["worked_map"].call == "border_map(2, 3, 3, 2)"
    assert "are right" not in failed["small_maps"].difference

    answer = {"border_map": answer["border_map"].replace(" and height > 2", "")}
    assert (
        "with width=3 are right" in lost(grade, "06-convolution", answer)["small_maps"].difference
    )
