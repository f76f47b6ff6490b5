"""Figures that a notebook shows."""

from io import BytesIO

from matplotlib.figure import Figure

from robot_gb.pictures.style import any_script


class NotebookFigure(Figure):
    """Jupyter shows a plain `Figure` as text, until something has used pyplot."""

    @any_script({})
    def _repr_png_(self) -> bytes:
        self.savefig(picture := BytesIO(), format="png")
        return picture.getvalue()
