import re
import shutil
import subprocess
import sys

import nbformat
import pytest
from nbclient import NotebookClient
from threadpoolctl import threadpool_info, threadpool_limits

import edge as api
from tests.kit import ROOT
from tests.reports.test_reports import table

EXAMPLES = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
CARD = "Demo-bay/DCIM/100MEDIA"


@pytest.fixture
def folder(demo, tmp_path):
    return shutil.copytree(demo, tmp_path / "demo", ignore=shutil.ignore_patterns("data"))


def python(*arguments, **options):
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, **options)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_the_examples_run_in_jupyter_and_show_pictures(folder):
    book = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, EXAMPLES)))
    NotebookClient(book, resources={"metadata": {"path": folder}}).execute()
    outputs = [output for cell in book.cells for output in cell.outputs]
    printed = "".join(output.get("text", "") for output in outputs)
    for expected in ("likely known Kaisla", "Safe to wipe: True", "['Kaisla', 'Pullervo']", "7"):
        assert expected in printed
    assert sum("image/jpeg" in output.get("data", ()) for output in outputs) == 6
    assert (folder / "season.xlsx").exists()


@pytest.mark.parametrize("source", ["script.py", "-"])
def test_a_script_needs_no_main_guard(folder, source):
    script = f"print('started')\n{EXAMPLES[0]}"
    (folder / "script.py").write_text(script)
    started, photo = python(source, cwd=folder, input=script).splitlines()
    assert (started, photo.split()[1]) == ("started", "2")


def test_importing_loads_nothing_heavy():
    assert python("-c", "import edge, sys; print('numpy' in sys.modules)") == "False\n"


def test_results_are_those_of_the_commands(survey, demo, tmp_path):
    photo = demo / CARD / "IMG_0009.JPG"
    survey("report", "--output", tmp_path / "csv")
    printed = survey.json("identify", photo)
    with api.open(survey.data) as data, threadpool_limits(2):
        threads = {pool["filepath"]: pool["num_threads"] for pool in threadpool_info()}
        assert [data.identify(photo)[0].as_json(identified=True)] == printed
        after = {pool["filepath"]: pool["num_threads"] for pool in threadpool_info()}
        assert threads.items() <= after.items()
        for path in (tmp_path / "csv").iterdir():
            rows = data.table(path.stem)
            cells = [
                {key: "" if cell is None else str(cell) for key, cell in row.items()}
                for row in rows
            ]
            assert cells == table(path)


def test_two_sightings_of_one_stranger_become_one_individual(survey):
    with api.open(survey.data) as data:
        strangers = [
            seen for seen in data.sightings() if seen.candidates[0].individual[:4] == "new-"
        ]
        for seen in strangers:
            data.confirm(seen.uid, seen.candidates[0].individual, by="Aino")
        names = [seen.individual for seen in data.sightings() if seen.individual]
    assert len(strangers) == len(names) == 2
    assert len(set(names)) == 1


def test_mistakes_are_refused_and_named(survey, tmp_path):
    with api.open(survey.data) as data:
        first = data.sightings()[0].id
        mistakes = {
            "absent.jpg does not exist": lambda: api.detect(tmp_path / "absent.jpg"),
            "unknown key 'treshold'": lambda: api.open(survey.data, treshold=0.5),
            "no sighting 999": lambda: data.confirm(999, "Kivi", by="Aino"),
            "Did you mean Kaisla": lambda: data.confirm(first, "Kaisal", by="Aino"),
            "taken by Kivi": lambda: data.confirm(first, "kivi", by="Aino", new=True),
            "name is empty": lambda: data.confirm(first, " ", by="Aino"),
            "`by` is empty": lambda: data.dismiss(first, by=""),
            "no table seals.*photos, detections": lambda: data.table("seals"),
            "no station Luoto": lambda: data.table("photos", station="Luoto"),
            "no format pdf": lambda: data.report(tmp_path / "report", format="pdf"),
        }
        for message, mistake in mistakes.items():
            with pytest.raises(api.EdgeError, match=message):
                mistake()
    assert survey.count("decisions") == 0
