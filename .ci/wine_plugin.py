"""Lets process pools run under Wine 8, where reading the second of two empty messages hangs.

A pool wakes its manager with such messages, and ignores what they hold.
"""

from concurrent.futures import process


def wake_up_with_a_byte(self):
    if not self._closed:
        self._writer.send_bytes(b"\0")


process._ThreadWakeup.wakeup = wake_up_with_a_byte
