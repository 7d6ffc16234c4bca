"""The page's plots, beside real Matplotlib's. What it cannot draw the same, it must refuse."""

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.collections import PathCollection
from matplotlib.colors import to_hex

from tests.site.snippets import DRAWN, REFUSED, SET_UP
from tests.site.test_runner import runner  # noqa: F401


@pytest.fixture
def in_page(runner):  # noqa: F811
    def run(snippet):
        report = runner(
            ("setup", SET_UP, "given", False),
            ("mine", snippet, "answer", True),
            ("check", "assert len(he) == 4", "test", True),
        )
        assert (report["error"], report["checks"]) == (None, [None])
        return report

    return run


@pytest.fixture
def in_matplotlib(monkeypatch):
    def run(snippet):
        exec(f"{SET_UP}\n{snippet}", {})
        found = [axes for number in plt.get_fignums() for axes in _in_order(plt.figure(number))]
        return [axes for axes in found if axes.has_data()]

    monkeypatch.setattr(plt, "show", lambda: None)
    plt.switch_backend("agg")
    plt.close("all")
    with mpl.rc_context():
        mpl.rcdefaults()
        yield run
    plt.close("all")


def _in_order(figure):
    drawn = (axes for axes in figure.axes if axes.get_label() != "<colorbar>")
    return sorted(drawn, key=lambda axes: axes.get_subplotspec().num1)


def _numbers(values):
    found = np.array(values, float)
    return np.where(np.isfinite(found), found, np.nan)


def _assert_same(ours, theirs):
    np.testing.assert_allclose(_numbers(ours), _numbers(theirs), rtol=1e-9, atol=1e-300)


def _check_marks(marks, axes):
    lines, patches, collections = list(axes.lines), list(axes.patches), list(axes.collections)
    for mark in marks:
        kind, colour = mark["kind"], None
        if kind == "line" and collections and isinstance(collections[0], PathCollection):
            real = collections.pop(0)
            _assert_same([mark["x"], mark["y"]], real.get_offsets().T)
            _assert_same([mark["size"] ** 2], real.get_sizes())
            colour = real.get_facecolor()[0]
        elif kind in ("line", "rule"):
            real = lines.pop(0)
            for name, values in zip("xy", real.get_xydata().T, strict=True):
                if name in mark:
                    _assert_same(mark[name] * (2 if kind == "rule" else 1), values)
            assert (mark["dash"] or "None") == real.get_linestyle()
            assert (mark["marker"] or "None") == real.get_marker()
            assert (mark["width"], mark["size"]) == (real.get_linewidth(), real.get_markersize())
            colour = real.get_color()
        elif kind == "bars":
            for at in range(len(mark.get("x") or mark["y"])):
                real = patches.pop(0)
                for name, ends in zip("xy", real.get_bbox().get_points().T, strict=True):
                    if name in mark:
                        ours = [mark[name][at], mark[f"{name}2"][at]]
                        assert ours == pytest.approx(ends, abs=1e-12)
            colour = real.get_facecolor()
        elif kind == "area":
            real = collections.pop(0)
            corners = set(zip(mark["x"] * 2, mark["y"] + mark["y2"], strict=True))
            assert corners == set(map(tuple, real.get_paths()[0].vertices))
            colour = real.get_facecolor()[0]
        else:
            (real,) = axes.images
            _assert_same(mark["rows"], real.get_array())
            assert (mark["scheme"], *mark["ends"]) == (real.cmap.name.lower(), *real.get_clim())
        assert mark["alpha"] == (real.get_alpha() or 1)
        assert colour is None or to_hex(mark["colour"]) == to_hex(colour)
    assert not (lines or patches or collections)


def _check_axis(ours, axis, marks):
    assert (ours["label"], ours["scale"]) == (axis.get_label_text(), axis.get_scale())
    real = getattr(axis.axes, f"get_{axis.axis_name}lim")()
    values = {v for m in marks for v in m.get(axis.axis_name, []) if v}
    if ours["scale"] == "log" and len(values) == 1:  # Each picks its own room around a flat line.
        assert ours["view"][0] < values.pop() < ours["view"][1]
    else:
        warp = np.log if ours["scale"] == "log" else np.array
        span = abs(np.diff(warp(real))[0])
        assert warp(ours["view"]) == pytest.approx(warp(real), abs=0.05 * span)
    if ours["ticks"] is not None:
        assert [at for at, _ in ours["ticks"]] == list(axis.get_ticklocs())
        for (_, text), label in zip(ours["ticks"], axis.get_ticklabels(), strict=True):
            assert text in (None, label.get_text())


@pytest.mark.filterwarnings("ignore:Attempt to set non-positive")
@pytest.mark.parametrize("snippet", DRAWN)
def test_it_has_matplotlibs_data_colours_scales_and_labels(snippet, in_page, in_matplotlib):
    report, real = in_page(snippet), in_matplotlib(snippet)
    assert "object at" not in report["printed"]
    assert [plot.get("lacks") for plot in report["plots"]] == [None] * len(real)
    for plot, axes in zip(report["plots"], real, strict=True):
        _check_marks(plot["marks"], axes)
        _check_axis(plot["x"], axes.xaxis, plot["marks"])
        _check_axis(plot["y"], axes.yaxis, plot["marks"])
        assert plot["title"] == axes.get_title()
        texts = axes.get_legend().get_texts() if axes.get_legend() else []
        assert [entry["label"] for entry in plot["legend"]] == [text.get_text() for text in texts]


@pytest.mark.parametrize("snippet", REFUSED)
def test_what_it_lacks_is_named_and_stops_nothing(snippet, in_page, in_matplotlib):
    assert in_matplotlib(snippet)
    (plot,) = in_page(snippet)["plots"]
    assert plot["lacks"]


def test_what_matplotlib_refuses_is_the_students_error(runner):  # noqa: F811
    report = runner(("mine", f"{SET_UP}\nplt.plot([1, 2, 3], [1, 2])", "answer", True))
    assert "ValueError: x has 3 values and y has 2." in report["error"]
