"""What the book shows and says of PyTorch is true, and the findings cite real sections."""

import re

import nbformat
import pytest
import torch
from torch import nn

from book._ext.booksite.stored_results import run, stored_path
from initlab.pytorch.findings import Section
from tests.course import ROOT

NUMBER = re.compile(r"\d+(?:\.\d+)?(?:e[-+]\d+)?")


def shown(cell):
    return " ".join(" ".join(o.get("text", o.output_type) for o in cell.outputs).split())


def test_the_stored_results_are_what_the_chapter_gives_now():
    chapter = ROOT / "book" / "own-model.md"
    stored = nbformat.read(stored_path(chapter), 4)
    for then, now in zip(map(shown, stored.cells), map(shown, run(chapter).cells), strict=True):
        assert NUMBER.sub("#", now) == NUMBER.sub("#", then)
        # Training magnifies the differences between processors.
        tolerance = {"rel": 0.15, "abs": 0.15} if "Last loss" in then else {"rel": 0.02}
        expected = pytest.approx(list(map(float, NUMBER.findall(then))), **tolerance)
        assert list(map(float, NUMBER.findall(now))) == expected


def test_the_chapters_loop_takes_a_layer_without_a_bias():
    chapter = (ROOT / "book" / "own-model.md").read_text("utf-8")
    loop = re.search(r"for layer in model.modules\(\):\n(    .*\n)+", chapter)[0]
    model = nn.Sequential(nn.Linear(200, 200, bias=False), nn.Linear(200, 2))
    exec(loop, {"model": model, "nn": nn})
    assert model[0].weight.detach().std() == pytest.approx(0.1, rel=0.02)
    assert not model[1].bias.any()


def test_the_fans_that_pytorch_counts():
    def fan(layer, mode):
        weights = nn.init.kaiming_normal_(layer.weight, mode=mode, nonlinearity="linear")
        return pytest.approx(1 / weights.detach().var().item(), rel=0.05)

    layer = nn.Conv2d(64, 128, 3, stride=2, groups=4, padding=1, bias=False)
    assert (fan(layer, "fan_in"), fan(layer, "fan_out")) == (9 * 64 / 4, 9 * 128)
    assert fan(nn.ConvTranspose2d(64, 128, 3, stride=2), "fan_in") == 9 * 128

    nn.init.normal_(layer.weight)
    maps = torch.randn(2, 64, 64, 64, requires_grad=True)
    layer(maps).backward(torch.randn(2, 128, 32, 32))
    assert maps.grad.var().item() == pytest.approx(9 * 128 / (4 * 2**2), rel=0.1)


@pytest.mark.parametrize("section", Section)
def test_each_section_that_a_finding_can_cite_is_in_the_book(section):
    page, title, heading = section.value
    headings = re.findall(r"^#+ .*", (ROOT / "book" / f"{page}.md").read_text("utf-8"), re.M)
    assert {f"# {title}", f"## {heading}"} <= set(headings)
    assert f"file: book/{page}\n" in (ROOT / "_toc.yml").read_text("utf-8")
