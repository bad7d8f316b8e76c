import json
import shutil

import pytest
from PIL import Image, ImageFilter

from tests.kit import Edge, contents, make_card

CARD = "Demo-bay/DCIM/100MEDIA"


def test_demo_counts_and_names_the_rendered_seals(demo):
    edge = Edge(demo / "data")
    assert edge.column("SELECT seal_count FROM photos ORDER BY taken_at") == [
        0,
        1,
        1,
        1,
        0,
        1,
        1,
        0,
        2,
        2,
        0,
        1,
        0,
        1,
        0,
        1,
    ]
    known = (
        "SELECT best_candidate, count(*) FROM seals WHERE verdict = 'likely known' GROUP BY"
        " sighting_id ORDER BY 1"
    )
    assert edge.sql(known) == [("Aalto", 2), ("Kaisla", 3), ("Lumi", 2), ("Pisara", 2), ("Usva", 1)]
    assert edge.column(
        "SELECT min(n) FROM (SELECT count(*) AS n FROM candidates GROUP BY detection_id)"
    ) == [5]
    assert "edge serve" in (demo / "output.txt").read_text()
    assert len(list((demo / "outlines").iterdir())) == 16


def test_a_stranger_seen_twice_is_one_provisional_individual(demo):
    strangers = Edge(demo / "data").sql(
        "SELECT provisional, best_candidate FROM seals WHERE verdict = 'likely new'"
    )
    assert len(strangers) == 2
    assert len({name for row in strangers for name in row}) == 1


def test_demo_leaves_real_data_alone(edge, tmp_path):
    edge("run", make_card(tmp_path / "Kivi", 1))
    assert "holds real data" in edge.fails("demo", "--output", tmp_path / "demo")


def test_running_twice_adds_nothing_and_never_touches_the_card(survey, demo):
    before, card = survey.results(), contents(demo / "Demo-bay")
    assert "Safe to wipe" in survey("run", demo / "Demo-bay").stdout
    assert "Enrolled 0 photos; 12 already there" in survey("enroll", demo / "known-seals").stdout
    assert (survey.results(), survey.count("imports"), contents(demo / "Demo-bay")) == (
        before,
        1,
        card,
    )


def test_candidates_come_without_a_catalogue_and_are_refreshed_by_enrolment(edge, demo):
    edge(
        "run",
        demo / CARD / "IMG_0012.JPG",
        demo / CARD / "IMG_0016.JPG",
        demo / CARD / "IMG_0002.JPG",
    )
    groups = edge.sql("SELECT provisional, best_candidate FROM seals ORDER BY taken_at")
    assert groups[1] == groups[2] == (groups[1][0],) * 2
    assert groups[0][0] != groups[1][0]
    edge("enroll", demo / "known-seals")
    assert edge.sql("SELECT best_candidate, verdict, provisional FROM seals ORDER BY taken_at")[
        0
    ] == ("Kaisla", "likely known", None)


def test_detect_gives_the_documented_record_and_stores_nothing(edge, demo, tmp_path):
    (record,) = edge.json("detect", demo / CARD / "IMG_0009.JPG", "--draw", tmp_path / "drawn")
    assert (record["width"], record["height"], record["count"], record["taken_at"]) == (
        1280,
        960,
        2,
        "2026-05-18T13:00:20",
    )
    for seal in record["detections"]:
        x, y, width, height = seal["bbox"]
        assert all(
            x <= across <= x + width and y <= down <= y + height for across, down in seal["outline"]
        )
    assert Image.open(tmp_path / "drawn/IMG_0009.outlines.jpg").size == (1280, 960)
    assert not edge.data.exists()


def test_identify_ranks_five_and_stores_nothing(survey, demo):
    before = survey.results()
    (record,) = survey.json("identify", demo / CARD / "IMG_0009.JPG")
    assert {seal["candidates"][0]["individual"] for seal in record["detections"]} == {
        "Aalto",
        "Pisara",
    }
    for seal in record["detections"]:
        scores = [one["score"] for one in seal["candidates"]]
        assert (len(scores), scores) == (5, sorted(scores, reverse=True))
    assert survey.results() == before


def test_two_seals_in_a_frame_never_get_one_name(survey, demo, tmp_path):
    twins = Image.open(demo / CARD / "IMG_0009.JPG")
    twins.paste(twins.crop((0, 0, 640, 960)), (640, 0))
    twins.save(tmp_path / "twins.jpg", quality=92)
    names = [
        seal["candidates"][0]["individual"]
        for seal in survey.json("identify", tmp_path / "twins.jpg")[0]["detections"]
    ]
    survey("run", tmp_path / "twins.jpg")
    stored = survey.column("SELECT best_candidate FROM seals WHERE source_path LIKE '%twins.jpg'")
    for found in (names, stored):
        assert (len(set(found)), found.count("Aalto")) == (2, 1)


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda seal: seal.resize((50, 20)), "too small"),
        (lambda seal: seal.point(lambda value: value // 25), "too dark"),
        (lambda seal: seal.filter(ImageFilter.GaussianBlur(6)), "too blurred"),
        (lambda seal: seal.reduce(18).resize(seal.size), "too little pattern shows"),
    ],
)
def test_a_seal_that_cannot_be_identified_says_why(survey, demo, tmp_path, spoil, reason):
    spoil(Image.open(demo / CARD / "IMG_0006.JPG").crop((450, 560, 850, 720))).save(
        tmp_path / "seal.png"
    )
    (seal,) = survey.json("identify", tmp_path / "seal.png", "--cut-outs")[0]["detections"]
    assert (seal["verdict"], seal["reason"], seal["candidates"]) == ("cannot tell", reason, [])


def test_one_bad_file_fails_alone(edge, tmp_path):
    card = make_card(tmp_path / "Kivi")
    whole = (card / "DCIM/100MEDIA/IMG_0001.JPG").read_bytes()
    bad = {
        "cut.jpg": whole[:-900],
        "empty.jpg": b"",
        "text.jpg": b"no picture",
        "clip.avi": b"RIFF",
    }
    for name, content in bad.items():
        (card / name).write_bytes(content)
    (summary,) = edge.json("run", card, exit_code=3)
    assert {one["file"] for one in summary["troubles"]} == set(bad)
    assert edge.sql("SELECT status, seal_count, count(*) FROM photos GROUP BY 1") == [
        ("done", 0, 3),
        ("failed", None, 4),
    ]
    assert (summary["safe_to_wipe"], len(edge.archived())) == (True, 7)
    assert [one["count"] for one in edge.json("detect", card, exit_code=3)].count(None) == 4
    assert "4 files failed again" in edge("retry", exit_code=3).stdout


def test_a_labs_table_is_enrolled_and_comes_back_out(edge, demo, tmp_path):
    shutil.copytree(demo / "known-seals/Lumi/right", tmp_path / "kuvat")
    (tmp_path / "norpat.csv").write_text(
        "Norpat 2026\r\n\r\nNimi;Kuva;Side;Date;Location;Alias;Sex;Born\r\n"
        "Sälli;kuvat\\Lumi-2024.jpg;Oikea;18.5.2024;Haukivesi;=Phs12, Вера;naaras;2011\r\n"
        "SÄLLI;;;3.6.2019;Pihlajavesi;;;\r\nToinen;kuvat/Lumi-2025.jpg;R;;;;;\r\n",
        "utf-8-sig",
    )
    assert "Likely duplicate: Sälli and Toinen" in edge("enroll", tmp_path / "norpat.csv").stdout
    edge("report", "--format", "catalogue", "--output", tmp_path / "out")
    again = Edge(tmp_path / "again")
    again("enroll", tmp_path / "out")
    for one in (edge, again):
        name, aliases, *rest = one.sql("SELECT name, aliases, sex, birth_year FROM individuals")[0]
        assert (name, sorted(json.loads(aliases)), rest) == (
            "Sälli",
            ["=Phs12", "Вера"],
            ["female", 2011],
        )
        assert one.sql("SELECT view, place FROM catalogue_photos ORDER BY id") == [
            ("right", "Haukivesi"),
            ("right", None),
        ]
        assert one.sql("SELECT taken_at, place FROM encounters") == [
            ("2019-06-03T00:00:00", "Pihlajavesi")
        ]
    assert (
        again.json("identify", demo / CARD / "IMG_0006.JPG")[0]["detections"][0]["candidates"][0][
            "score"
        ]
        > 0.8
    )


def test_compare_draws_the_spots_of_one_seal_and_few_of_another(edge, demo, tmp_path):
    def spots(name):
        said = edge(
            "compare",
            demo / CARD / "IMG_0006.JPG",
            demo / f"known-seals/{name}/right/{name}-2024.jpg",
            "--output",
            tmp_path / "m.png",
        )
        return int(said.stdout.split()[0])

    assert spots("Lumi") > 4 * max(10, spots("Kivi"))
    assert Image.open(tmp_path / "m.png").width > 1000


@pytest.mark.parametrize("method", ["norppa", "hotspotter"])
def test_another_method_describes_anew_and_finds_the_same_seals(survey, demo, method):
    (photo,) = survey.json("identify", demo / CARD / "IMG_0002.JPG", "--method", method)
    assert photo["detections"][0]["candidates"][0]["individual"] == "Kaisla"
    before = survey.column("SELECT DISTINCT method_id FROM sightings")
    survey("reanalyse", "--method", method)
    assert not set(survey.column("SELECT method_id FROM sightings")) & set(before)
    assert survey.column(
        "SELECT DISTINCT individual FROM candidates JOIN seals USING (detection_id) WHERE rank = 1"
        " AND taken_at < '2026-05-18T11'"
    ) == ["Kaisla", "Lumi"]


def test_onnxruntime_keeps_no_identifier_of_the_machine(edge, tmp_path):
    """Its telemetry, which is on by default outside CI, would write one into the home folder."""
    (home := tmp_path / "empty-home").mkdir()
    photo = make_card(tmp_path / "card", 1)
    assert edge.start("detect", photo, env={"HOME": str(home)}).wait() == 0
    assert list(home.rglob("*")) == []
