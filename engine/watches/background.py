"""The process in which a console runs the watches, so that neither its painting nor its training delays a verdict.

It is given the workspace's folder. It prints its address, and ends when its standard input closes.
"""

import json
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
    with open(1, "w", encoding="utf-8") as console:
        console.write(json.dumps(watches.server.address))
    watches.run(stopping)


if __name__ == "__main__":
    main()
