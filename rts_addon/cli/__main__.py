"""Runs the `rts` command as `python -m rts_addon.cli`."""

import sys

from .main import main

sys.exit(main())
