"""Pictures, as SVG text. All words pass through `canvas`, so no input can become markup.

They use no ids and no style sheets, which would clash when several share a notebook's page.
"""

from knights._svg.canvas import too_large
from knights._svg.heat import heat_map
from knights._svg.paths import path_picture, tour_picture, tour_title

__all__ = ["heat_map", "path_picture", "too_large", "tour_picture", "tour_title"]
