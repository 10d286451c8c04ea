"""The daemon's parts, from its start to its stop."""

from typing import TYPE_CHECKING

from myna.base.saving import remove_partial_files
from myna.classroom.folder import default_folder, put_in_order
from myna.live.config import Config
from myna.service.control import Control
from myna.tones import voices

if TYPE_CHECKING:
    from myna.service.classroom import Classroom


class Daemon:
    def __init__(self, config: Config) -> None:
        self.control = Control(config)
        self._classroom: Classroom | None = None
        self._classroom_folder = config.classroom or default_folder()
        put_in_order(self._classroom_folder)
        remove_partial_files(voices.default_folder(), own_folder=True)
        for grammar in config.grammars.values():
            remove_partial_files(grammar.resolve().parent)

    @property
    def classroom(self) -> Classroom:
        """It is loaded on first use, so that a kiosk is spared SQLite."""
        from myna.service.classroom import Classroom

        self._classroom = self._classroom or Classroom(self.control, self._classroom_folder)
        return self._classroom

    async def aclose(self) -> None:
        await self.control.speaker.aclose()
        if self._classroom:
            await self._classroom.close()
