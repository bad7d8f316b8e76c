import os
import re
import subprocess

from tests.kit import ROOT, program

SHOW = """
writeLines(c(
  with(sightings, paste(confirmed_individual, date, hour, format(start_utc))),
  paste(names(rate), rate)
))
"""


def test_the_recipe_reads_names_and_times_right_in_any_time_zone(field, edge, tmp_path):
    rscript = program("Rscript")
    field.deploy("Kivi", "2026-03-28", "2026-03-31", utc_offset="+2")
    field.sighting("Kivi", "2026-03-28T00:30:15", name="Räntä")
    field.sighting("Kivi", "2026-03-29T03:30:00", name="Вера")  # Finland's clocks skip this hour
    field.sighting("Kivi", "2026-03-30", kind="survey")
    edge("report", "--output", tmp_path / "season")
    recipe = re.search("```r\n(.+?)```", (ROOT / "docs/r.md").read_text(), re.DOTALL)[1]
    (tmp_path / "recipe.R").write_text(recipe + SHOW)
    settings = os.environ | {"TZ": "Europe/Helsinki", "LC_ALL": "C.UTF-8"}
    ran = subprocess.run(
        [rscript, "recipe.R"], cwd=tmp_path, env=settings, capture_output=True, text=True
    )
    assert (ran.stderr, ran.stdout.splitlines()) == (
        "",
        [
            "Räntä 2026-03-28 0 2026-03-27 22:30:15",
            "Вера 2026-03-29 3 2026-03-29 01:30:00",
            "NA 2026-03-30 NA NA",
            "Kivi 0.75",
        ],
    )
