"""Where the checkout and its build folder are."""

import os
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("FAULTLINE_BUILD", CHECKOUT / "build")).absolute()
