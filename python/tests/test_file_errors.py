"""Files that are missing, or that never end."""

import errno
import os
import signal
import threading

import pytest

import shardlens


@pytest.mark.parametrize("function", ["read", "read_plan", "write", "write_mps"])
@pytest.mark.parametrize(
    ("name", "error", "number"),
    [
        ("absent/x", FileNotFoundError, errno.ENOENT),
        ("file/x", NotADirectoryError, errno.ENOTDIR),
    ],
)
def test_errors_carry_their_number_and_file(
    tiny, tmp_path, function, name, error, number
):
    (tmp_path / "file").touch()
    arguments = [tiny] * function.startswith("write") + [tmp_path / name]
    with pytest.raises(error) as raised:
        getattr(shardlens, function)(*arguments)
    assert (raised.value.errno, raised.value.filename) == (number, str(tmp_path / name))


@pytest.mark.parametrize("read", [shardlens.read, shardlens.read_plan])
def test_ctrl_c_ends_the_wait_for_a_pipe(read, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    ended = threading.Event()

    def interrupt():
        with open(tmp_path / "pipe", "w"):  # Returns once the reader is there.
            signal.raise_signal(signal.SIGINT)
            timed_out.append(not ended.wait(30))

    timed_out = []
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    writer = threading.Thread(target=interrupt)
    writer.start()
    with pytest.raises(KeyboardInterrupt):
        read(tmp_path / "pipe")
    ended.set()
    writer.join()
    signal.signal(signal.SIGINT, previous)
    assert timed_out == [False]
