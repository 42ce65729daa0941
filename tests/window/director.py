"""Run by Blender: installs the zip, then steps through one play, a generator, between redraws."""

import faulthandler
import importlib
import os
import sys
import traceback
from pathlib import Path

import bpy
import gpu

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
archive, module, name = sys.argv[-3:]
faulthandler.enable()  # Blender itself prints nothing for a bus error


def perform():
    from tests.window.user import User

    user = User()
    yield from user.wait(3)
    assert gpu.platform.backend_type_get() == os.environ["RTS_PREVIEW_GPU"].upper()  # Blender may fall back
    yield from getattr(importlib.import_module(f"tests.window.plays.{module.replace('/', '.')}"), name)(user)
    print(f"PLAY PASSED with {user.expected_tracebacks} tracebacks", flush=True)


def advance():
    try:
        next(performance)
        return 0.02
    except StopIteration:
        with bpy.context.temp_override(window=bpy.context.window_manager.windows[0]):
            bpy.ops.wm.quit_blender()
    except BaseException as error:
        failure = traceback.TracebackException.from_exception(error, capture_locals=True)
        print("".join(failure.format()), flush=True)
        importlib.import_module("tests.window.screen").save("failure")
        os._exit(1)


preferences = bpy.context.preferences
preferences.view.show_splash = preferences.view.use_save_prompt = preferences.view.show_tooltips = False
preferences.view.smooth_view = 0
preferences.system.viewport_aa = "OFF"
bpy.ops.extensions.package_install_files(filepath=archive, repo="user_default", enable_on_install=True)
performance = perform()
bpy.app.timers.register(advance, first_interval=0.1, persistent=True)
