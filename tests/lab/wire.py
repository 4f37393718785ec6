"""Turns a recording into what a sniffer on the recorded port would have seen of the same MADs."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from .crc import with_checksums
from .pcap import Packet

# The LRH, BTH and DETH.
HEADERS_LEN, MAD_LEN = 28, 256
DLID, SLID, DEST_QP, PSN, SOURCE_QP = (
    slice(*ends) for ends in [(2, 4), (6, 8), (13, 16), (17, 20), (25, 28)]
)

CLASS, METHOD, HOP_POINTER, HOP_COUNT = 1, 3, 6, 7
TID_HIGH, TID_LOW, ATTRIBUTE = slice(8, 12), slice(12, 16), slice(16, 18)
INITIAL_PATH, RETURN_PATH = 128, 192
RMPP_TYPE, RMPP_FLAGS, RMPP_SEGMENT, RMPP_WINDOW = 25, 26, slice(28, 32), slice(32, 36)
SA_HEADERS_LEN = 56

SA, DIRECTED = 0x03, 0x81
TRAP, TRAP_REPRESS, RESPONSE = 0x05, 0x07, 0x80
DATA, ACK = 1, 2
ACTIVE, FIRST, LAST = 1, 2, 4


@dataclass
class Frame:
    time: int
    headers: bytearray
    mad: bytearray

    @property
    def is_directed(self) -> bool:
        return self.mad[CLASS] == DIRECTED

    @property
    def is_response(self) -> bool:
        return bool(self.mad[METHOD] & RESPONSE)

    @property
    def leaves_port(self) -> bool:
        if self.is_directed:
            return self.mad[HOP_COUNT] > 0
        return self.headers[SLID] != self.headers[DLID]

    @property
    def transaction(self) -> bytes:
        """The same in a request and its response."""
        if self.is_directed:
            ends = self.mad[INITIAL_PATH + 1 : INITIAL_PATH + 1 + self.mad[HOP_COUNT]]
        else:
            ends = self.headers[DLID if self.is_response else SLID]
        return bytes([self.mad[CLASS], *self.mad[TID_LOW], *self.mad[ATTRIBUTE], *ends])


def wire_form(recording: Iterable[Packet]) -> Iterator[Packet]:
    frames = [frame for frame in map(parse, recording) if frame.leaves_port]
    complete_tids(frames)
    set_hop_pointers(frames)
    sent: Counter[bytes] = Counter()
    time = 0
    for frame in acknowledged(frames):
        # Each QP numbers its packets. The two ends of a directed route have no LID to go by.
        sender = bytes([*frame.headers[SLID], *frame.headers[SOURCE_QP], frame.is_response])
        sender = sender if frame.is_directed else sender[:-1]
        sent[sender] += 1
        frame.headers[PSN] = sent[sender].to_bytes(3)
        time = max(time, frame.time)
        yield Packet(time, with_checksums(bytes(frame.headers + frame.mad)))


def parse(packet: Packet) -> Frame:
    time, data = packet
    if data[1] & 3 != 2 or len(data) < HEADERS_LEN + MAD_LEN:
        raise ValueError("a packet that is not a whole MAD with no GRH, as all are on ibsim")
    return Frame(time, bytearray(data[:HEADERS_LEN]), bytearray(data[HEADERS_LEN:][:MAD_LEN]))


def complete_tids(frames: list[Frame]) -> None:
    """Gives each request the upper half that the kernel, here ibsim, put into its TID."""
    frames = [frame for frame in frames if frame.mad[METHOD] not in (TRAP, TRAP_REPRESS)]
    of_transaction: dict[bytes, bytearray] = {}
    # A request with no response takes that of its neighbours in the same program, which counts
    # up the lower half from a start of its own.
    of_program = {f.mad[TID_LOW][:2].hex(): f.mad[TID_HIGH] for f in frames if f.is_response}
    for frame in reversed(frames):
        if frame.is_response:
            high = of_transaction[frame.transaction] = frame.mad[TID_HIGH]
        else:
            guess = of_program.get(frame.mad[TID_LOW][:2].hex(), frame.mad[TID_HIGH])
            high = of_transaction.get(frame.transaction, guess)
        # ibsim numbers its first client 0, which would look like no upper half at all.
        frame.mad[TID_HIGH] = ((int.from_bytes(high) + 1) % 2**32).to_bytes(4)


def set_hop_pointers(frames: list[Frame]) -> None:
    """As in Linux's smi.c: 1 on the requester's link, and the hop count on the responder's."""
    is_incoming: dict[bytes, bool] = {}
    for frame in frames:
        if not frame.is_directed:
            continue
        mad, hops = frame.mad, frame.mad[HOP_COUNT]
        if not frame.is_response:
            # Only a request that has come through the fabric has a return path.
            is_incoming[frame.transaction] = mad[RETURN_PATH + 1] != 0
            # Its last entry is written on arrival, after the wire.
            mad[RETURN_PATH + hops] = 0
        mad[RETURN_PATH] = 0
        mad[HOP_POINTER] = hops if is_incoming.get(frame.transaction) else 1


def acknowledged(frames: list[Frame]) -> Iterator[Frame]:
    """Adds the ACKs that the kernel sends for the first and last segments of an SA table."""
    for frame in frames:
        yield frame
        mad, flags = frame.mad, frame.mad[RMPP_FLAGS]
        if (
            mad[CLASS] == SA
            and flags & ACTIVE
            and mad[RMPP_TYPE] == DATA
            and flags & (FIRST | LAST)
        ):
            ack = mad[:SA_HEADERS_LEN].ljust(MAD_LEN, b"\0")
            ack[METHOD] ^= RESPONSE
            ack[RMPP_TYPE], ack[RMPP_FLAGS] = ACK, flags & ~(FIRST | LAST)
            is_whole = flags & FIRST and flags & LAST
            ack[RMPP_WINDOW] = (1 if is_whole else 65).to_bytes(4)
            headers = frame.headers.copy()
            for a, b in (SLID, DLID), (SOURCE_QP, DEST_QP):
                headers[a], headers[b] = headers[b], headers[a]
            yield Frame(frame.time, headers, ack)
