import sys
import time

import pytest

from graphkin.diagnostics import progress
from graphkin.diagnostics.progress import show_elapsed_time


@pytest.mark.parametrize(("terminal", "delay_seconds"), [(True, 0.04), (True, 60), (False, 0.04)])
def test_only_slow_work_in_a_terminal_shows_a_clock(capsys, monkeypatch, terminal, delay_seconds):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    monkeypatch.setattr(progress, "DELAY_SECONDS", delay_seconds)
    with show_elapsed_time("Clustering"), show_elapsed_time("Reading"):
        time.sleep(0.5)
    stderr = capsys.readouterr().err
    assert "Reading" not in stderr
    assert ("Clustering: 00:0" in stderr and stderr.endswith(" \r")) == (
        terminal and delay_seconds < 1
    )
    assert bool(stderr) == (terminal and delay_seconds < 1)
