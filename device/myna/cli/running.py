"""Turns the end of a command into its exit status."""

import os
import signal
import sys
from collections.abc import Callable

from myna.base.errors import MynaError


def run_command(program: str, work: Callable[[], int]) -> int:
    """Gives a user's mistakes a message and exit status 2, and lets Ctrl-C and a closed pipe end things quietly."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads would spin for longer than a file takes
    try:
        return work()
    except MynaError as error:
        print(*(f"{program}: {line}" for line in str(error).splitlines()), sep="\n", file=sys.stderr)
        return 2
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains again on exit
        return 128 + signal.SIGPIPE
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
