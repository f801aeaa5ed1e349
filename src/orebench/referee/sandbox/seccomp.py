"""The system calls that an entry is denied, as a program for the kernel's packet filter."""

import errno
import platform
import socket
import struct
from typing import NamedTuple

_LOAD, _IF_EQUAL, _IF_AT_LEAST, _IF_ANY_BIT, _RETURN = 0x20, 0x15, 0x35, 0x45, 0x06
_NUMBER, _ARCHITECTURE, _FIRST_ARGUMENT = 0, 4, 16  # Offsets in what the filter is shown.
_ALLOW, _FAIL_WITH = 0x7FFF_0000, 0x0005_0000
_OTHER_ABI = 0x4000_0000
_NEW_USER_NAMESPACE = 0x1000_0000
_NETLINK = 16

ARCHITECTURES = {"x86_64": 0xC000_003E, "aarch64": 0xC000_00B7}


class Rule(NamedTuple):
    numbers: tuple[int, int]
    """In the order of `ARCHITECTURES`."""
    error: int = errno.ENOSYS
    if_any_bit: int = 0
    unless_among: tuple[int, ...] = ()
    """These two test the first argument."""


RULES = {
    # It would leave its cores. Some libraries stop if this fails, so it succeeds and does nothing.
    "sched_setaffinity": Rule((203, 122), 0),
    # Memory that nothing would count.
    "memfd_create": Rule((319, 279)),
    "shmget": Rule((29, 194)),
    "msgget": Rule((68, 186)),
    # In a user namespace of its own it could mount. A filter cannot read the flags of clone3.
    "unshare": Rule((272, 97), errno.EPERM),
    "clone": Rule((56, 220), errno.EPERM, if_any_bit=_NEW_USER_NAMESPACE),
    "clone3": Rule((435, 435)),
    # Namespaces cover neither keyrings nor sockets such as those to a hypervisor.
    "add_key": Rule((248, 217)),
    "request_key": Rule((249, 218)),
    "keyctl": Rule((250, 219)),
    "socket": Rule(
        (41, 198),
        errno.EAFNOSUPPORT,
        unless_among=(socket.AF_UNIX, socket.AF_INET, socket.AF_INET6, _NETLINK),
    ),
    # Ways round this filter, or deep into the kernel.
    "io_uring_setup": Rule((425, 425)),
    "bpf": Rule((321, 280)),
    "perf_event_open": Rule((298, 241)),
    "userfaultfd": Rule((323, 282)),
}


def _instruction(code: int, value: int, skip_if_so: int = 0, skip_if_not: int = 0) -> bytes:
    return struct.pack("<HBBI", code, skip_if_so, skip_if_not, value)


def _verdict(rule: Rule) -> list[bytes]:
    """Instructions that end by allowing the call or by failing it."""
    count = len(rule.unless_among)
    tests = [_instruction(_IF_EQUAL, value, count - index) for index, value in enumerate(rule.unless_among)]
    tests += [_instruction(_IF_ANY_BIT, rule.if_any_bit, 0, 1)] * bool(rule.if_any_bit)
    failing, allowing = _instruction(_RETURN, _FAIL_WITH | rule.error), _instruction(_RETURN, _ALLOW)
    return [_instruction(_LOAD, _FIRST_ARGUMENT), *tests, failing, allowing]


def program() -> bytes:
    machine, unknown = platform.machine(), _instruction(_RETURN, _FAIL_WITH | errno.ENOSYS)
    instructions = [
        *(_instruction(_LOAD, _ARCHITECTURE), _instruction(_IF_EQUAL, ARCHITECTURES[machine], 1), unknown),
        *(_instruction(_LOAD, _NUMBER), _instruction(_IF_AT_LEAST, _OTHER_ABI, 0, 1), unknown),
    ]
    for rule in RULES.values():
        number, verdict = rule.numbers[list(ARCHITECTURES).index(machine)], _verdict(rule)
        instructions += [_instruction(_IF_EQUAL, number, 0, len(verdict)), *verdict]
    return b"".join([*instructions, _instruction(_RETURN, _ALLOW)])
