"""Zstandard, which shrinks a page tenfold in less time than Redis needs to write the whole of it."""

import sys

if sys.version_info >= (3, 14):
    from compression.zstd import compress, decompress
else:
    from backports.zstd import compress, decompress


def packed(body: bytes) -> bytes:
    return compress(body, 1)


def unpacked(body: bytes) -> bytes:
    return decompress(body)
