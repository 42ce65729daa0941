"""Interfaces of the interface state on the window manager, which no file keeps."""

from __future__ import annotations

from .base import GroupBase


class PlaybackProperties(GroupBase):
    """`WindowManager.rts`: the speed, the time and the next formation of the running play."""

    page: str
    speed: float
    time: float
    formation: str
    formation_name: str
    show_trials: bool
    follow: bool


class AnimationViewProperties(GroupBase):
    """`WindowManager.rts_animation`: the state graph's switches and the audition's pace and ground."""

    show_graph: bool
    show_audition_graph: bool
    pace: float
    ground: str
