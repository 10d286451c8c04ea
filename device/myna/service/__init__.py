"""The daemon: `myna serve`. daemon.py holds its parts, and servers.py opens its ports."""

import os

# aiohttp's C parser refuses the unescaped UTF-8 that curl sends for /tone?say=你好. Its Python parser takes it.
os.environ["AIOHTTP_NO_EXTENSIONS"] = "1"
