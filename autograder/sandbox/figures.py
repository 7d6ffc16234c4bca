"""A Matplotlib backend that hands each shown figure to the cell's outputs."""

import base64
import io
from typing import Any

from IPython.core.getipython import get_ipython
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.transforms import Bbox
from PIL import Image

FigureCanvas = FigureCanvasAgg
_WIDEST = 1000


def show(*args: Any, **kwargs: Any) -> None:
    import matplotlib.pyplot as plt

    shell: Any = get_ipython()
    try:
        for figure in map(plt.figure, plt.get_fignums()):
            if figure.get_children() == [figure.patch]:
                continue  # Jupyter shows no empty figure either.
            if shell.pictures_left > 0:
                shell.add_picture(_as_png(figure))
            else:
                shell.add_text("(A plot is left out here, since the notebook has too many.)\n")
    finally:
        plt.close("all")


def _as_png(figure: Any) -> str:
    """Drawn once if it fits, and packed lightly. Jupyter's way always draws it twice."""
    figure.set_dpi(min(90, _WIDEST / max(figure.get_size_inches())))
    canvas, file = FigureCanvasAgg(figure), io.BytesIO()
    canvas.draw()
    if (whole := _with_labels(figure)).bounds == figure.bbox.bounds:
        pixels = canvas.buffer_rgba()
        Image.frombuffer("RGBA", pixels.shape[1::-1], pixels).save(file, "png", compress_level=1)
    else:
        inches = whole.padded(5).transformed(figure.dpi_scale_trans.inverted())
        figure.savefig(file, format="png", dpi="figure", bbox_inches=inches)
    return base64.b64encode(file.getvalue()).decode()


def _with_labels(figure: Any) -> Bbox:
    """Its box, widened to the text just beyond its edge, which a marker would take for missing."""
    parts = [*figure.texts, *figure.legends]
    for axes in figure.axes:
        labels = [axes.xaxis.label, axes.yaxis.label, axes.title, axes.legend_]
        parts += [*filter(None, labels), *axes.texts, *axes.tables]
    reach = figure.bbox.expanded(3, 3)
    boxes = (part.get_window_extent() for part in parts)
    near = (box for box in boxes if reach.contains(*box.p0) and reach.contains(*box.p1))
    return Bbox.union([figure.bbox, *near])
