from .bench.comparing import compare as compare
from .bench.comparison import Comparison as Comparison
from .installed import catalogue as catalogue
from .map_report import describe_map as describe_map
from .runner import launch as launch
from .runner import run as run
