"""Reads InfiniBand packets from pcap or pcapng, and writes them as ibdump does."""

import struct
from collections.abc import Iterable, Iterator
from typing import NamedTuple

LINK_ERF, LINK_INFINIBAND = 197, 247
ERF_INFINIBAND = 21
# The magic numbers of a classic pcap, with the ticks of a second in each.
MICROSECONDS, NANOSECONDS = 0xA1B2C3D4, 0xA1B23C4D
TICKS = {MICROSECONDS: 10**6, NANOSECONDS: 10**9}
SECTION, INTERFACE, ENHANCED_PACKET = 0x0A0D0D0A, 1, 6
BYTE_ORDER_MAGIC = 0x1A2B3C4D
OPTION_RESOLUTION = 9


class Packet(NamedTuple):
    microseconds: int
    # From the LRH on.
    data: bytes


def read(file: bytes) -> Iterator[Packet]:
    """Whatever else the file holds, such as a recording's marks and comments, is left behind."""
    is_pcapng = int.from_bytes(file[:4]) == SECTION
    for link, microseconds, frame in read_pcapng(file) if is_pcapng else read_classic(file):
        if link == LINK_INFINIBAND:
            yield Packet(microseconds, frame)
        elif link == LINK_ERF and frame[8] & 0x7F == ERF_INFINIBAND:
            # The top bit of the type, and of each extension header, says that another follows.
            start, more = 16, frame[8] & 0x80
            while more:
                start, more = start + 8, frame[start] & 0x80
            yield Packet(microseconds, frame[start:])


def read_classic(file: bytes) -> Iterator[tuple[int, int, bytes]]:
    order = "<" if int.from_bytes(file[:4], "little") in TICKS else ">"
    magic, link = struct.unpack_from(f"{order}I16xI", file)
    at = 24
    while at < len(file):
        seconds, ticks, length = struct.unpack_from(f"{order}III", file, at)
        time = seconds * 10**6 + ticks * 10**6 // TICKS[magic]
        yield link, time, file[at + 16 : at + 16 + length]
        at += 16 + length


def read_pcapng(file: bytes) -> Iterator[tuple[int, int, bytes]]:
    at, order = 0, "<"
    interfaces: list[tuple[int, int]] = []
    while at < len(file):
        if int.from_bytes(file[at : at + 4]) == SECTION:
            order = ">" if int.from_bytes(file[at + 8 : at + 12]) == BYTE_ORDER_MAGIC else "<"
            interfaces = []
        kind, length = struct.unpack_from(f"{order}II", file, at)
        if length < 12:
            raise ValueError(f"a pcapng block of {length} bytes")
        body = file[at + 8 : at + length - 4]
        if kind == INTERFACE:
            (link,) = struct.unpack_from(f"{order}H", body)
            interfaces.append((link, ticks_per_second(body[8:], order)))
        elif kind == ENHANCED_PACKET:
            interface, high, low, captured = struct.unpack_from(f"{order}IIII", body)
            link, ticks = interfaces[interface]
            yield link, (high << 32 | low) * 10**6 // ticks, body[20 : 20 + captured]
        at += length


def ticks_per_second(options: bytes, order: str) -> int:
    while options:
        code, length = struct.unpack_from(f"{order}HH", options)
        if code == OPTION_RESOLUTION:
            return int((2 if options[4] & 0x80 else 10) ** (options[4] & 0x7F))
        options = options[4 + (length + 3) // 4 * 4 :]
    return 10**6


def write(packets: Iterable[Packet]) -> bytes:
    parts = [struct.pack("<IHHIIII", MICROSECONDS, 2, 4, 0, 0, 0xFFFF, LINK_ERF)]
    for time, data in packets:
        seconds, microseconds = divmod(time, 10**6)
        length = 16 + len(data)
        parts += [
            struct.pack("<IIII", seconds, microseconds, length, length),
            struct.pack("<II", (microseconds << 32) // 10**6, seconds),
            struct.pack(">BBHHH", ERF_INFINIBAND, 4, length, 0, len(data)),
            data,
        ]
    return b"".join(parts)
