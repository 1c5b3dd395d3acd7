"""Pictures, as SVG text. All words pass through `canvas`, so no input can become markup.

They use no ids and no style sheets, which would clash when several share a notebook's page.
"""

from knights._svg.canvas import too_large
from knights._svg.heat import heat_map
from knights._svg.paths import board_picture, tour_picture, tour_title

__all__ = ["board_picture", "heat_map", "too_large", "tour_picture", "tour_title"]
