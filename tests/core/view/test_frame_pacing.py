"""On a machine that is made up, with a clock that only the work moves."""

import pytest

from rts_addon.core.view.frame_pacing import LONGEST_FRAME, TICKING, FramePacer, FrameProfiler


class Machine:
    def __init__(self, tick, drawing):
        self.now, self.tick, self.drawing = 0.0, tick, drawing
        self.governor, self.meter = FramePacer(lambda: self.now), FrameProfiler(lambda: self.now)
        self.ticks, self.longest, self._last = 0, 0.0, 0.0

    def spend(self, seconds):
        self.now += seconds

    def play(self, seconds, speed=1):
        end = self.now + seconds
        while self.now < end:
            elapsed, self._last, lag = self.now - self._last, self.now, self.governor.lag
            with self.meter.timing("simulation"):
                ticks = self.governor.run(min(elapsed, LONGEST_FRAME) * speed, lambda: self.spend(self.tick))
            self.meter.note_frame(ticks + lag - self.governor.lag, speed)
            self.ticks, self.longest = self.ticks + ticks, max(self.longest, ticks * self.tick)
            self.spend(self.drawing)
        return self


@pytest.mark.parametrize(("drawing", "speed"), [(1 / 60, 1), (1 / 60, 0.05), (1 / 60, 16), (0.15, 4)])
def test_a_machine_that_keeps_up_plays_at_the_speed_asked_for(drawing, speed):
    machine = Machine(0.001, drawing).play(20, speed)
    assert machine.ticks == pytest.approx(20 * 30 * speed, rel=0.04)
    assert machine.meter.reading.speed == pytest.approx(speed, rel=0.1) and machine.meter.slowed_to is None


@pytest.mark.parametrize(("tick", "drawing"), [(0.05, 0.01), (0.4, 0.02), (0.001, 0.6), (0.02, 0.09)])
def test_a_slow_one_says_its_real_speed_and_keeps_its_frames_short(tick, drawing):
    machine = Machine(tick, drawing).play(30, speed=2)
    assert machine.meter.slowed_to == pytest.approx(machine.ticks / 30 / machine.now, rel=0.08)
    assert machine.longest <= max(tick, TICKING[1]) + 1e-9
    assert machine.meter.reading.seconds["rest"] == pytest.approx(drawing)
    assert machine.governor.gives_way() == (tick > TICKING[1])


def test_lost_time_is_not_caught_up_with_and_the_warning_goes():
    machine = Machine(0.1, 0.01).play(5)
    machine.tick, before = 0.001, machine.ticks
    assert machine.play(2).ticks - before == pytest.approx(60, abs=5)
    assert machine.meter.slowed_to is None


def test_one_hitch_is_not_told():
    machine = Machine(0.001, 0.01).play(2)
    machine.spend(1)
    assert not any(machine.play(0.01).meter.slowed_to for _ in range(200))
