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
    """Drawn once and packed lightly: `savefig` with a tight box would draw it twice."""
    figure.set_dpi(min(90, _WIDEST / max(figure.get_size_inches())))
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    pixels = canvas.buffer_rgba()
    file = io.BytesIO()
    Image.frombuffer("RGBA", pixels.shape[1::-1], pixels).save(file, "png", compress_level=1)
    return base64.b64encode(file.getvalue()).decode()
