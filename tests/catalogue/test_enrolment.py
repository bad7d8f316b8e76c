import csv
import os
import shutil
import subprocess

import pytest

import edge as api
from edge.store import named_photos
from tests.kit import Edge, contents

CARD = "Demo-bay/DCIM/100MEDIA"


def lab(root, demo, photos):
    """`photos` gives the demo's file for each of the lab's."""
    for name, source in photos.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(next(demo.glob(f"[kD]*/**/{source}.[jJ]*")), root / name)
    return root


def enrol_table(edge, text, exit_code=0):
    path = edge.data.with_name("table.csv")
    path.write_text(text)
    return edge("enroll", path, exit_code=exit_code)


def details(edge):
    with api.open(edge.data) as data:
        return {seal.name: (seal.aliases, seal.details) for seal in data.catalogue.individuals()}


def test_a_table_without_photos_is_counted_and_its_contradictions_are_named(edge):
    said = enrol_table(
        edge,
        "ID,Alias,Sex,Born,Date\nA,Lumi,F,2011,1.5.2015\nA,,M,2011,1.5.2009\nB,Lumi,,,\nC,Usva,,,\n"
        "Usva,,,,2.5.2015",
        exit_code=3,
    )
    assert "The catalogue has 3 individuals in 0 photos" in said.stdout
    assert "Encounters: 3" in said.stdout
    for words in (
        "line 3 (A): contradicted: sex is 'male', but 'female' in line 2",
        "line 3 (A): contradicted: seen on 2009-05-01, before its birth in 2011",
        "line 4 (B): contradicted: the name Lumi would mean A and B",
    ):
        assert words in said.stderr
    assert details(edge) == {"A": ([], {"birth_year": "2011"}), "B": ([], {}), "C": (["Usva"], {})}
    (ledger,) = edge.data.glob("enrolments/*.csv")
    kinds = [row["kind"] for row in csv.DictReader(ledger.open(encoding="utf-8-sig"))]
    assert (kinds.count("column"), kinds.count("row")) == (5, 5)


def test_a_newer_table_changes_a_record_but_never_a_persons_edit(edge):
    enrol_table(edge, "ID,Sex,Tag\nLumi,M,red")
    with api.open(edge.data) as data:
        data.catalogue.edit("Lumi", sex="female", by="Aino")
        data.catalogue.rename("Lumi", "PH-014", by="Aino")
        data.catalogue.rename("Lumi", "Terttu", by="Aino")
    said = enrol_table(edge, "ID,Sex,TAG\nPH-014,M,blue", exit_code=3).stderr
    assert "sex is 'male', but Aino has set it to 'female'" in said
    assert "Tag was 'red', and is now 'blue'" in said
    assert details(edge) == {"Terttu": (["Lumi", "PH-014"], {"sex": "female", "Tag": "blue"})}


def test_any_name_and_detail_survives_export_and_enrolment(edge, tmp_path):
    names = ["NA", "★", "-", "?", "unknown", "'NA", "=1+1", "Вера", "n/a", "007", "'t Zandt"]
    enrol_table(
        edge,
        "ID,Date,Observer\n"
        + "".join(f"S{it},1.5.2015,{it}\nS{it},2.5.2015,x\n" for it in range(11)),
    )
    with api.open(edge.data) as data:
        for place, name in enumerate(names):
            data.catalogue.rename(f"S{place}", f"{name}, the elder", by="Aino")
            data.catalogue.rename(f"S{place}", name, by="Aino")
            data.catalogue.edit(
                name, {"Tag": name, "notes": 'a\n"b";'}, mother=names[place - 1], by="Aino"
            )
        data.report(tmp_path / "out", format="catalogue")
    (again := Edge(tmp_path / "again"))("enroll", tmp_path / "out")
    assert details(again) == details(edge)
    query = "SELECT taken_at, details FROM encounters ORDER BY 1, 2"
    assert again.sql(query) == edge.sql(query)


def test_names_are_printed_and_archived_under_an_ascii_locale(edge, demo, tmp_path):
    lab(tmp_path / "lab", demo, {"a.jpg": "Lumi-2024"})
    (tmp_path / "lab/catalogue.csv").write_text("ID,File\nВера ★,a.jpg")
    plain = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    out = tmp_path / "out"
    for job in (["enroll", tmp_path / "lab"], ["report", "--format", "catalogue", "--output", out]):
        assert edge.start(*job, env=plain, stdout=subprocess.DEVNULL).wait() == 0
    assert edge.archived()[0].startswith("catalogue/Вера ★/")
    listing = edge.start("catalogue", "list", env=plain, stdout=subprocess.PIPE)
    assert "Вера ★" in listing.communicate()[0].decode()


def test_a_dry_run_says_what_a_real_run_does_and_changes_nothing(survey, demo, tmp_path):
    photos = {"Toinen/a.jpg": "IMG_0006", "Pair/b.jpg": "IMG_0009", "Lumi/c.jpg": "Lumi-2024"}
    source = lab(tmp_path / "lab", demo, photos)
    survey("status")
    before = survey.sql("SELECT * FROM named_photos"), contents(survey.data / "archive")
    rehearsed = survey.json("enroll", source, "--dry-run", exit_code=3)
    assert (survey.sql("SELECT * FROM named_photos"), contents(survey.data / "archive")) == before
    assert [line["outcome"] for line in rehearsed] == ["already there", "waiting", "enrolled"]
    assert survey.json("enroll", source, exit_code=3) == rehearsed
    (nothing := Edge(tmp_path / "nothing"))("enroll", source / "Lumi", "--dry-run", exit_code=0)
    assert not nothing.data.exists()


def test_a_stranger_under_an_old_name_is_never_added_in_silence(edge, demo, tmp_path):
    known = {
        f"{name}/right/{year}.jpg": f"{name}-{year}"
        for name in ("Lumi", "Aalto")
        for year in (2024,)
    }
    edge("enroll", lab(tmp_path / "first", demo, known))
    strangers = {
        "Lumi/a.jpg": "Aalto-2025",
        "Lumi/right/b.jpg": "Usva-2024",
        "Lumi/c.jpg": "Pisara-2024",
    }
    later = lab(tmp_path / "later", demo, strangers | {"Lumi/right/d.jpg": "Lumi-2025"})
    said = edge("enroll", later, exit_code=3)
    assert "a.jpg (Lumi): waiting: it matches Aalto, and no earlier photo of Lumi" in said.stderr
    assert "b.jpg (Lumi): waiting: it does not match the right view of Lumi" in said.stderr
    assert "c.jpg matches no other photo of Lumi" in said.stdout
    assert "Enrolled 0 photos; 2 already there" in edge("enroll", later, exit_code=3).stdout


def test_an_interrupted_enrolment_goes_on_where_it_stopped(edge, demo, tmp_path, monkeypatch):
    source = lab(
        tmp_path / "lab", demo, {f"Lumi/{year}.jpg": f"Lumi-{year}" for year in (2024, 2025)}
    )
    add_named = named_photos.add_named

    def add_one(store, photo):
        if edge.count("named_photos"):
            raise KeyboardInterrupt
        return add_named(store, photo)

    with monkeypatch.context() as patched, api.open(edge.data) as data:
        patched.setattr(named_photos, "add_named", add_one)
        with pytest.raises(KeyboardInterrupt):
            data.enroll(source)
    assert "Enrolled 1 photo; 1 already there, 0 not taken" in edge("enroll", source).stdout
    assert edge.column("SELECT added_later FROM catalogue_checks") == [0, 0]
