"""All that differs between Windows and other systems. `posix` and `windows` have the same names."""

import sys

if sys.platform == "win32":
    from outplay.support.systems import windows as system
else:
    from outplay.support.systems import posix as system

__all__ = ["system"]
