import json
import socket
import sqlite3
import subprocess
import time
import urllib.parse
from contextlib import contextmanager

import yaml
from edge.deploy.dashboards import build
from grafana_foundation_sdk.models.dashboard import Dashboard

from edge.review import sightings
from tests.kit import ROOT, Served, make_card, program, wait_for
from tests.review.helpers import individual, reviewing, seen

DEPLOY = ROOT / "deploy"


def panels(name):
    return json.loads((DEPLOY / f"grafana/{name}.json").read_text())["panels"]


def test_the_dashboards_are_what_grafanas_sdk_builds_and_name_provisioned_sources():
    sources = {
        (one["type"], one["uid"])
        for one in yaml.safe_load((DEPLOY / "grafana/datasources.yaml").read_text())["datasources"]
    }
    for name, content in build().items():
        assert json.loads(content) == json.loads((DEPLOY / "grafana" / name).read_text())
        assert {
            (one.datasource.type_val, one.datasource.uid)
            for one in Dashboard.from_json(json.loads(content)).panels
        } < sources


def test_promtool_accepts_the_config_and_the_alerts_fire_when_they_should():
    for arguments in (
        ["check", "config", DEPLOY / "prometheus/prometheus.yml"],
        ["test", "rules", ROOT / "tests/deploy/alerts_test.yml"],
    ):
        done = subprocess.run([program("promtool"), *arguments], capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr


@contextmanager
def scraping(service, folder):
    """Prometheus, with the shipped config. Yields a function that gives a query's results."""
    with socket.create_server(("127.0.0.1", 0)) as spare:
        address = f"127.0.0.1:{spare.getsockname()[1]}"
    prometheus = Served(None, f"http://{address}")

    def results(expression):
        try:
            status, text = prometheus.fetch(
                f"/api/v1/query?{urllib.parse.urlencode({'query': expression})}"
            )
        except OSError:
            return []
        return (
            [one for one in json.loads(text)["data"]["result"] if one["value"][1] != "NaN"]
            if status == 200
            else []
        )

    (folder / "prometheus.yml").write_text(
        (DEPLOY / "prometheus/prometheus.yml")
        .read_text()
        .replace("alerts.yml", str(DEPLOY / "prometheus/alerts.yml"))
        .replace("15s", "1s")
        .replace("127.0.0.1:9464", service.address.removeprefix("http://"))
    )
    command = [program("prometheus"), f"--web.listen-address={address}", "--log.level=warn"]
    command.append("--storage.tsdb.path=samples")  # Debian's default keeps earlier runs' samples
    with subprocess.Popen([*command, "--config.file=prometheus.yml"], cwd=folder) as process:
        try:
            yield results
        finally:
            process.terminate()


def test_every_panel_gets_data_from_the_real_service(survey, tmp_path):
    with reviewing(survey) as reviewer:
        sightings.confirm(reviewer, seen(reviewer, 2), individual(reviewer, "Kaisla"))
    with (
        survey.serving("watch", tmp_path / "inbox") as service,
        scraping(service, tmp_path) as results,
    ):
        for seed, name in enumerate(("Kivi", "Luoto"), 1):
            make_card(tmp_path / "inbox" / name, 1, seed)
            segmented = f'seal_edge_stage_duration_seconds_count{{stage="segment"}} >= {seed}'
            wait_for(lambda: results(segmented))
        for panel in panels("health"):
            assert wait_for(lambda: results(panel["targets"][0]["expr"]), 10), panel["title"]
        assert results('seal_edge_candidates{station="Demo-bay",verdict="likely known"} == 4')
        lint = subprocess.run(
            [program("promtool"), "check", "metrics"],
            input=service.fetch("/metrics")[1],
            capture_output=True,
            text=True,
        )
        assert lint.returncode == 0, lint.stderr

    summary = sqlite3.connect(f"file:{survey.data / 'summary.db'}?mode=ro", uri=True)
    for panel in panels("detections"):
        query = (
            panel["targets"][0]["rawQueryText"]
            .replace("$__from", "0")
            .replace("$__to", str(int(max(time.time(), 2e9) * 1000)))
        )
        rows = summary.execute(query).fetchall()
        assert any(value for row in rows for value in row), panel["title"]
    assert summary.execute("SELECT min(time) FROM hours").fetchone() == (
        1779084000,
    )  # 2026-05-18 06:00
    assert summary.execute("SELECT min(time), max(usable_hours) FROM effort").fetchone() == (
        1779062400,
        5,
    )
    assert "latitude" not in "".join(summary.iterdump())
