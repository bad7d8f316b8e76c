from collections import Counter

from edge.analysis.once import catch_up
from edge.evaluate.record import measure_record
from tests.learn.lab import LEAF, SEAL, analyse, thing
from tests.reports.test_reports import table

STATIONS = "station,latitude,longitude,utc_offset,trigger\nKivi,61.5,28.2,+3,time-lapse\n"


def test_reports_tell_a_refits_dismissal_from_a_persons(aino, workspace, edge, tmp_path):
    analyse(workspace, tmp_path, [[thing(LEAF, 5)], [thing(SEAL)], []], 1)
    edge.sql("UPDATE photos SET station = 'Kivi'")
    (tmp_path / "stations.csv").write_text(STATIONS)
    edge("stations", tmp_path / "stations.csv")
    edge("learn")
    (version,) = edge.column("SELECT substr(sha256, 1, 12) FROM refits")

    edge("report", "--format", "csv", "--output", tmp_path / "csv")
    said = [(row["decided_by"], row["refit"]) for row in table(tmp_path / "csv/detections.csv")]
    assert said == [("Aino", "")] * 3 + [("", version), ("", "")]

    about = "--title", "T", "--contact", "C", "--sampling-design", "targeted"
    edge("report", "--format", "camtrap-dp", "--output", tmp_path / "dp", *about)
    blanks = [
        (row["classificationMethod"], row["classifiedBy"])
        for row in table(tmp_path / "dp/observations.csv")
        if row["observationType"] == "blank"
    ]
    assert blanks == [("human", "Aino")] * 3 + [
        ("machine", f"seal-edge, refit {version}"),
        ("", ""),
    ]

    def annual(*options):
        edge("report", "--format", "annual", "--output", tmp_path / "annual.html", *options)
        return (tmp_path / "annual.html").read_text()

    assert all(words in annual() for words in (f"refit {version}", "a further 1 outline "))
    third_day = edge.column("SELECT substr(taken_at, 1, 10) FROM photos WHERE id = 3")[0]
    assert "refit" not in annual("--to", third_day)


def test_status_does_not_call_a_refits_dismissal_reviewed(aino, workspace, edge, tmp_path):
    edge("learn")
    catch_up(workspace)
    (before,) = edge.json("status")
    analyse(workspace, tmp_path, [[thing(LEAF, 5)]], 1)
    catch_up(workspace)
    (after,) = edge.json("status")
    assert Counter(after["sightings"]) - Counter(before["sightings"]) == {"dismissed": 1}


def test_the_record_gives_no_refit_to_another_judge(aino, workspace, edge, tmp_path):
    edge("learn")
    analyse(workspace, tmp_path, [[thing(LEAF, 5)]], 1)
    edge.sql("UPDATE imports SET started_at = '2100' WHERE id = 2")
    edge.sql("UPDATE judge_features SET judge = 'x' WHERE pose_id = 4")
    for import_id, model in enumerate(("shipped", "trained"), 1):
        method_id = workspace.store.method_id("segment", model, {})
        edge.sql("UPDATE photos SET method_id = ? WHERE import_id = ?", method_id, import_id)
    counting = measure_record(workspace.store).counting
    assert [figures.model for figures in counting] == ["trained", "shipped"]
