"""A model's large file, which is kept out of memory for as long as possible."""

import ctypes
import mmap
import zlib
from dataclasses import dataclass
from pathlib import Path

from myna.model.folder import require


@dataclass(frozen=True)
class CheckedFile:
    path: Path
    crc32: int

    def check(self) -> None:
        crc32 = 0
        with self.path.open("rb") as file:
            while block := file.read(1 << 16):
                crc32 = zlib.crc32(block, crc32)
        require(crc32 == self.crc32, f"{self.path.name} fails its checksum")

    def read(self) -> bytes:
        content = self.path.read_bytes()
        require(zlib.crc32(content) == self.crc32, f"{self.path.name} fails its checksum")
        return content

    def release_pages(self) -> None:
        """Of wherever a library has mapped it. The kernel reads a page again if it is wanted."""
        for line in Path("/proc/self/maps").read_bytes().splitlines():
            if line.endswith(b" " + bytes(self.path.resolve())):
                start, end = (int(each, 16) for each in line.split()[0].split(b"-"))
                ctypes.CDLL(None).madvise(ctypes.c_void_p(start), ctypes.c_size_t(end - start), mmap.MADV_DONTNEED)
