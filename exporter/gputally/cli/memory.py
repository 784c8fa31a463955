"""Keeps a process within a limit on its address space, and ends it clearly when that fails."""

import ctypes
import errno
import os
import resource
import sys
import threading
from contextlib import suppress
from typing import NoReturn

from gputally.cli.exits import Exit

_M_ARENA_MAX = -8
_SMALL_STACK_BYTES = 2 * 2**20  # Each thread would reserve 8 MiB, and each watch has a thread.
# Python and the dynamic loader have no error type for these.
_SIGNS = ("can't start new thread", "failed to map segment", "cannot allocate memory")


def use_one_heap() -> None:
    """glibc would reserve 64 MiB of address space for each thread that allocates."""
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_M_ARENA_MAX, 1)


def prepare() -> None:
    use_one_heap()
    if _address_space_limit() is not None:
        threading.stack_size(_SMALL_STACK_BYTES)
    if threading.excepthook is threading.__excepthook__:
        threading.excepthook = _on_thread_failure


def ran_out(error: BaseException | None) -> bool:
    if isinstance(error, RuntimeError | ImportError):
        return any(sign in str(error).lower() for sign in _SIGNS)
    return isinstance(error, MemoryError) or getattr(error, "errno", None) == errno.ENOMEM


def shortage() -> str:
    limit = _address_space_limit()
    cause = f": the address space is limited to {limit // 2**20} MiB (ulimit -v)" if limit else ""
    return f"out of memory or threads{cause}"


def _address_space_limit() -> int | None:
    limit, _ = resource.getrlimit(resource.RLIMIT_AS)
    return None if limit == resource.RLIM_INFINITY else limit


def give_up() -> NoReturn:
    """Exits at once, since an orderly exit needs memory and waits for other threads."""
    with suppress(OSError):
        print(f"gputally: {shortage()}", file=sys.stderr, flush=True)
        sys.stderr.close()
    os._exit(Exit.ERROR)


def _on_thread_failure(failure: threading.ExceptHookArgs) -> None:
    """A server that has lost one of its threads would look alive, and do nothing."""
    if ran_out(failure.exc_value):
        give_up()
    threading.__excepthook__(failure)
