from itertools import count
from types import SimpleNamespace

import numba

from mlplug import clock
from mlplug.jit import inner_kernel


def test_overlapping_pauses_are_left_out_once(monkeypatch):
    monkeypatch.setattr(clock, "time", SimpleNamespace(perf_counter=count().__next__))
    work = clock.WorkClock()
    start = work.now()
    with work.paused():
        with work.paused():
            assert work.now() == work.now()
        assert work.now() - start == 1
    assert work.now() - start == 2


def test_it_stands_still_while_a_kernel_compiles():
    readings = []

    def probe():
        pass

    @numba.extending.overload(probe)
    def while_compiling():
        readings.extend([clock.work_clock.now(), clock.work_clock.now()])
        return lambda: None

    inner_kernel(lambda: probe()).compile(())
    assert len(set(readings)) == 1
    assert clock.work_clock.now() > readings[0]
