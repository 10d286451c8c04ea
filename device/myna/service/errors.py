"""The daemon's own kind of error."""

from myna.base.errors import MynaError


class RefusedError(MynaError):
    """A call that is well formed but cannot be served now."""

    def __init__(self, message: str, http_status: int = 409) -> None:
        super().__init__(message)
        self.http_status = http_status
