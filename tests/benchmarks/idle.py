"""What `edge watch` costs when idle with 100,000 known files, and how soon it notices one more.

python -m tests.benchmarks.idle FOLDER
"""

import shutil
import sys
import time
from pathlib import Path

import psutil

from edge.render.card import save_photo
from tests.kit import START, Edge, ground, wait_for

folder = Path(sys.argv[1])
edge, inbox = Edge(folder / "data"), folder / "inbox"
save_photo(folder / "photo.JPG", ground(0, (48, 64)), START)
for card in range(100):
    (dcim := inbox / f"Station-{card}/DCIM").mkdir(parents=True)
    for number in range(1000):
        shutil.copy(folder / "photo.JPG", dcim / f"{number:04}.JPG")
with edge.serving("watch", inbox) as service:
    wait_for(lambda: time.sleep(1) or edge.count("imports WHERE copied_at") == 100, 900)
    time.sleep(10)
    process = psutil.Process(service.process.pid)
    family = [process, *process.children()]
    before = sum(sum(one.cpu_times()[:2]) for one in family)
    time.sleep(240)
    print(f"idle: {(sum(sum(one.cpu_times()[:2]) for one in family) - before) / 240:.1%} of a core")
    save_photo(inbox / "Station-0/DCIM/late.JPG", ground(1), START)
    started = time.perf_counter()
    wait_for(lambda: edge.count("photos WHERE status = 'done'") == 2)
    print(f"a dropped photo is analysed after {time.perf_counter() - started:.1f} s, with settling")
