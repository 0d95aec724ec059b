"""Starting one of our own modules as a process, in the same way from source and from an installer's build.

`multiprocessing` is not used: it would run a user's script again in the child, unless the script guards against that.
"""

import os
import subprocess
import sys
from pathlib import Path
from typing import Any

# All that an installed program may be asked to run. Each has a `main()`, which it calls when it is `__main__`.
OWN_PROCESSES = ("engine.live.audio.process", "engine.watches.background")
OWN_PROCESS_OPTION = "--own-process"  # tells `packaging/launch.py` that one of those modules is named next
_INSTALLATION = Path(__file__).parents[2]


def start_own_process(module: str, *arguments: str, **popen_options: Any) -> subprocess.Popen[bytes]:
    """Run the module's `main()` in a new process of this installation. It finds `arguments` in `sys.argv[1:]`.

    The child has no console window, and Ctrl+C at the terminal does not reach it: its parent decides when it ends.
    A child that must not outlive a killed parent is given `stdin=subprocess.PIPE`, and ends when that closes.

    Args:
        module: One of `OWN_PROCESSES`.
        arguments: Its command line.
        popen_options: For `subprocess.Popen`.
    """
    if module not in OWN_PROCESSES:
        raise ValueError(f"{module} is not in OWN_PROCESSES, so the installed programs could not run it")
    if getattr(sys, "frozen", False):
        command = [sys.executable, OWN_PROCESS_OPTION, module, *arguments]
    else:
        # With -P, a folder called `engine` in the working directory is not mistaken for ours.
        command = [sys.executable, "-P", "-m", module, *arguments]
        environment = popen_options.get("env") or os.environ
        folders = filter(None, [environment.get("PYTHONPATH"), str(_INSTALLATION)])
        popen_options["env"] = {**environment, "PYTHONPATH": os.pathsep.join(folders)}
    if sys.platform == "win32":
        apart = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        popen_options["creationflags"] = popen_options.get("creationflags", 0) | apart
    else:
        popen_options["start_new_session"] = True
    return subprocess.Popen(command, **popen_options)
