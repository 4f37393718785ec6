"""The two checksums of an InfiniBand packet that has no GRH."""

import struct
import zlib
from functools import cache


@cache
def vcrc_table() -> list[int]:
    """What 16 shifts through the reflected polynomial 0x100B make of each value."""
    table = list(range(256))
    for _ in range(8):
        table = [crc >> 1 ^ (0xD008 if crc & 1 else 0) for crc in table]
    once = [crc >> 8 ^ table[crc & 0xFF] for crc in range(1 << 16)]
    return [once[crc] for crc in once]


def with_checksums(packet: bytes) -> bytes:
    """Appends the ICRC and the VCRC."""
    masked = bytearray(packet)
    masked[0] |= 0xF0  # The VL.
    masked[12] = 0xFF  # The BTH's reserved byte.
    packet += struct.pack("<I", zlib.crc32(masked))
    table, crc = vcrc_table(), 0xFFFF
    for word in struct.unpack(f"<{len(packet) // 2}H", packet):
        crc = table[crc ^ word]
    return packet + struct.pack("<H", crc ^ 0xFFFF)
