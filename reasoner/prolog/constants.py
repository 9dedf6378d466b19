"""The numbers that constants.pl states and explains."""

import re
from pathlib import Path

_FACTS = dict(re.findall(r"(?m)^(\w+)\(([\d.]+)\)\.$", Path(__file__).with_suffix(".pl").read_text("utf-8")))

TRICKLE_DOWN = int(_FACTS["trickle_down"])
TOP_LEVEL = int(_FACTS["top_level"])
DEGREE = float(_FACTS["degree"])
FEWEST_USES = int(_FACTS["fewest_uses"])
WORST_PATH_ERROR = float(_FACTS["worst_path_error"])
WORST_CLUE_ERROR = float(_FACTS["worst_clue_error"])
RANK_DECIMALS = int(_FACTS["rank_decimals"])
