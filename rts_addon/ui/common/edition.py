"""Which zip is installed: the full one, or that for the extensions platform, which has no voice."""

from importlib.util import find_spec

HAS_VOICE = find_spec("..voice", __package__) is not None
