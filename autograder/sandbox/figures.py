"""A Matplotlib backend that hands each shown figure to the cell's outputs."""

import base64
import io
from typing import Any

from IPython.core.getipython import get_ipython
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image

FigureCanvas = FigureCanvasAgg
_WIDEST = 1000


def show(*args: Any, **kwargs: Any) -> None:
    import matplotlib.pyplot as plt

    shell: Any = get_ipython()
    try:
        for number in plt.get_fignums():
            if shell.pictures_left > 0:
                shell.add_picture(_as_png(plt.figure(number)))
    finally:
        plt.close("all")


def _as_png(figure: Any) -> str:
    """In 256 colours, which take half the time and a third of the space."""
    figure.set_dpi(min(90, _WIDEST / max(figure.get_size_inches())))
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    if _spills_over(figure):  # Jupyter always widens the picture to fit, but that draws it twice.
        figure.savefig(whole := io.BytesIO(), format="png", dpi="figure", bbox_inches="tight")
        picture: Image.Image = Image.open(whole)
    else:
        pixels = canvas.buffer_rgba()
        picture = Image.frombuffer("RGBA", pixels.shape[1::-1], pixels)
    picture.quantize().save(file := io.BytesIO(), "png", compress_level=1)
    return base64.b64encode(file.getvalue()).decode()


def _spills_over(figure: Any) -> bool:
    """Whether an edge cuts off a label or a legend, which a marker would take for missing."""
    parts = [*figure.texts, *figure.legends]
    for axes in figure.axes:
        parts += [axes.xaxis.label, axes.yaxis.label, axes.title, axes.legend_, *axes.texts]
    boxes = (part.get_window_extent() for part in parts if part)
    return not all(figure.bbox.contains(*corner) for box in boxes for corner in (box.p0, box.p1))
