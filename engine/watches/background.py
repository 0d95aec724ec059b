"""The process in which a console runs the watches, so that neither its painting nor its training delays a verdict.

It is given the workspace's folder. It prints its address, and ends when its standard input closes.
"""

import json
import os
import sys
import threading
from pathlib import Path

from engine.watches.watch_list import WatchList
from engine.workspace.store import Store


def main() -> None:
    stopping, watches = threading.Event(), WatchList(Store(Path(sys.argv[1])))

    def wait_for_the_console() -> None:
        with open(0, "rb", buffering=0, closefd=False) as console:  # a windowed program has no `sys.stdin`
            console.read()
        stopping.set()

    threading.Thread(target=wait_for_the_console, daemon=True).start()
    os.write(1, json.dumps(watches.server.address).encode() + b"\n")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # nobody reads any more
    watches.run(stopping)


if __name__ == "__main__":
    main()
