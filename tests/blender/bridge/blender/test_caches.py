"""The stamped cache: when it computes, and what it drops."""

from itertools import count

import bpy
from bl_ext.user_default.rts_preview.bridge.blender.caches import Cache, file_cache


def test_a_value_is_computed_again_only_for_another_stamp_or_key():
    cache, compute = Cache(), count().__next__
    asked = [("a", [1]), ("a", [1]), ("b", [1]), ("a", [2]), ("b", [1]), ("a", [1])]
    assert [cache.get(key, stamp, compute) for key, stamp in asked] == [0, 0, 1, 2, 1, 3]


def test_none_is_a_value_and_a_stamp_like_any_other():
    cache, calls = Cache(), []
    assert not cache.is_current("a", None)
    for _ in range(2):
        assert cache.get("a", None, lambda: calls.append("computed")) is None
    assert calls == ["computed"]


def test_the_least_recently_used_goes_beyond_the_limit():
    cache = Cache(limit=2)
    for key in "abac":
        cache.get(key, 0, key.upper)
    assert cache.values() == ["A", "C"]
    cache.keep_only("cd")
    assert (cache.peek("a"), cache.peek("c")) == (None, "C")


def test_only_a_file_cache_goes_with_the_file():
    lasting, of_file = Cache(), file_cache(Cache())
    for cache in (lasting, of_file):
        cache.put("a", 0, 1)
    bpy.ops.wm.read_homefile(use_empty=True)
    assert "a" in lasting and "a" not in of_file
