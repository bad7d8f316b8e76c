"""Score and time the real HotSpotter on a folder that holds `database` and `query`.

python -m venv peer && peer/bin/pip install 'ibeis[headless]'
peer/bin/python tests/benchmarks/hotspotter_peer.py FOLDER --serial | tail -1
"""

import json
import sys
import tempfile
import time
from pathlib import Path

import ibeis

SETTINGS = {"fg_on": False}


def add(database, paths):
    images = database.add_images([str(path) for path in paths], auto_localize=False)
    return database.use_images_as_annotations(images)


def main(folder):
    known, asked = (
        sorted(Path(folder, part).absolute().glob("*/*.jpg")) for part in ("database", "query")
    )
    with tempfile.TemporaryDirectory() as scratch:
        database = ibeis.opendb(dbdir=scratch, allow_newdir=True)
        catalogue, queries = add(database, known), add(database, asked)
        database.set_annot_names(catalogue, [path.parent.name for path in known])
        # The first query describes and indexes the catalogue, which is not timed.
        results = database.new_query_request(queries[:1], catalogue, cfgdict=SETTINGS).execute()
        started = time.process_time()
        results += database.new_query_request(queries[1:], catalogue, cfgdict=SETTINGS).execute()
        seconds = (time.process_time() - started) / (len(queries) - 1)
        rankings = [database.get_name_texts(one.get_top_nids(5)) for one in results]
    tops = {
        f"top{k}": sum(
            path.parent.name in names[:k] for path, names in zip(asked, rankings, strict=True)
        )
        for k in (1, 3, 5)
    }
    print(json.dumps({"queries": len(asked), **tops, "seconds_a_query": round(seconds, 3)}))


if __name__ == "__main__":
    main(sys.argv[1])
