"""Build the Grafana dashboards with Grafana's own SDK: python deploy/dashboards.py"""

import json
from pathlib import Path
from typing import Any

from grafana_foundation_sdk.builders import (
    barchart,
    common,
    dashboard,
    prometheus,
    stat,
    table,
    timeseries,
)
from grafana_foundation_sdk.cog.encoder import JSONEncoder
from grafana_foundation_sdk.cog.runtime import UnknownDataquery
from grafana_foundation_sdk.models.common import GraphDrawStyle, StackingMode
from grafana_foundation_sdk.models.dashboard import DataSourceRef

SUMMARY = DataSourceRef(type_val="frser-sqlite-datasource", uid="seal-edge-summary")
PROMETHEUS = DataSourceRef(type_val="prometheus", uid="seal-edge-prometheus")
IN_RANGE = "time BETWEEN $__from / 1000 AND $__to / 1000"


class _Sql:
    """The plugin's query, for which the SDK has no builder."""

    def __init__(self, sql: str, kind: str) -> None:
        self._fields = {
            "refId": "A",
            "queryText": sql,
            "rawQueryText": sql,
            "queryType": kind,
            "timeColumns": ["time"],
        }

    def build(self) -> Any:
        return UnknownDataquery(self._fields)


def _from_sql(panel: Any, title: str, width: int, sql: str, kind: str = "table") -> Any:
    return (
        panel.title(title)
        .span(width)
        .datasource(SUMMARY)
        .with_target(_Sql(" ".join(sql.split()), kind))
    )


def _from_metrics(
    panel: Any, title: str, width: int, expression: str, legend: str = "", unit: str = "short"
) -> Any:
    query = prometheus.Dataquery().expr(expression).legend_format(legend).ref_id("A")
    return panel.title(title).span(width).unit(unit).datasource(PROMETHEUS).with_target(query)


def _bars() -> Any:
    stacking = common.StackingConfig().mode(StackingMode.NORMAL)
    return timeseries.Panel().draw_style(GraphDrawStyle.BARS).fill_opacity(80).stacking(stacking)


def _number() -> Any:
    return stat.Panel().height(4)


def detections() -> list[Any]:
    return [
        *(
            _from_sql(_number(), title, 4, f"SELECT {figure} AS total FROM {rows}")
            for title, figure, rows in (
                ("Usable photos", "sum(usable)", f"hours WHERE {IN_RANGE}"),
                ("Hours watched", "sum(usable_hours)", f"effort WHERE {IN_RANGE}"),
                ("Sightings", "count(*)", f"sightings WHERE {IN_RANGE}"),
                ("Individuals seen", "count(DISTINCT individual)", f"sightings WHERE {IN_RANGE}"),
                ("Known individuals", "count(*)", "individuals"),
                ("Sightings to review", "count(*)", "sightings WHERE needs_decision"),
            )
        ),
        _from_sql(
            timeseries.Panel(),
            "Individuals seen so far",
            12,
            f"""SELECT time, sum(count(*)) OVER (ORDER BY time) AS individuals FROM (
            SELECT min(time) / 86400 * 86400 AS time FROM sightings
            WHERE individual IS NOT NULL AND {IN_RANGE} GROUP BY individual)
            GROUP BY 1 ORDER BY 1""",
            "time series",
        ),
        _from_sql(
            _bars(),
            "Review backlog, by capture date",
            12,
            f"""SELECT time / 86400 * 86400 AS time, sum(needs_decision) AS "to review",
            sum(NOT needs_decision) AS done FROM sightings WHERE {IN_RANGE}
            GROUP BY 1 ORDER BY 1""",
            "time series",
        ),
        _from_sql(
            _bars(),
            "Most seals at once, by capture date",
            12,
            f"""SELECT time / 86400 * 86400 AS time, station, max(most_seals) AS seals FROM hours
            WHERE {IN_RANGE} GROUP BY 1, 2 ORDER BY 1""",
            "time series",
        ),
        _from_sql(
            _bars(),
            "Effort: hours watched, by capture date",
            12,
            f"SELECT time, station, usable_hours AS hours FROM effort WHERE {IN_RANGE} ORDER BY 1",
            "time series",
        ),
        _from_sql(
            barchart.Panel().unit("percent"),
            "Usable photos with seals, by hour of the camera's day",
            12,
            f"""SELECT printf('%02d', hour_of_day) AS hour, 100.0 * sum(with_seals) / max(1,
            sum(usable)) AS share
            FROM hours WHERE {IN_RANGE} GROUP BY 1 ORDER BY 1""",
        ),
        _from_sql(
            table.Panel(),
            "Stations",
            12,
            f"""SELECT station, sum(photos) AS photos, sum(usable) AS usable,
            sum(with_seals) AS "with seals",
            max(most_seals) AS "most at once" FROM hours WHERE {IN_RANGE} GROUP BY 1 ORDER BY 1""",
        ),
        _from_sql(
            table.Panel(),
            "Individuals, by confirmed sightings",
            12,
            f"""SELECT name, count(time) AS sightings, count(DISTINCT station) AS stations,
            date(max(time), 'unixepoch') AS "last seen" FROM individuals
            LEFT JOIN sightings ON individual = name AND {IN_RANGE} GROUP BY 1
            ORDER BY 2 DESC, 1""",
        ),
        _from_sql(
            table.Panel(),
            "Review backlog",
            12,
            "SELECT station, verdict, count(*) AS sightings FROM sightings WHERE needs_decision"
            " GROUP BY 1, 2",
        ),
    ]


def health() -> list[Any]:
    durations = "seal_edge_stage_duration_seconds"
    return [
        _from_metrics(_number(), "Healthy", 6, "seal_edge_healthy", unit="bool_yes_no"),
        _from_metrics(
            _number(),
            "Last import",
            6,
            "1000 * seal_edge_last_import_timestamp_seconds > 0",
            unit="dateTimeFromNow",
        ),
        _from_metrics(_number(), "Cards", 12, "seal_edge_cards", "{{state}}"),
        _from_metrics(timeseries.Panel(), "Queue", 12, "seal_edge_queue_depth", "{{stage}}"),
        _from_metrics(
            timeseries.Panel(), "Photos by outcome", 12, "seal_edge_photos", "{{status}}"
        ),
        _from_metrics(
            timeseries.Panel(), "Items a second", 12, f"rate({durations}_count[5m])", "{{stage}}"
        ),
        _from_metrics(
            timeseries.Panel(),
            "Time for one item, 95th percentile",
            12,
            f"histogram_quantile(0.95, sum by (stage, le) (rate({durations}_bucket[5m])))",
            "{{stage}}",
            "s",
        ),
        _from_metrics(
            timeseries.Panel(),
            "Free disk space",
            8,
            "seal_edge_disk_free_bytes",
            "{{disk}}",
            "decbytes",
        ),
        _from_metrics(
            timeseries.Panel(),
            "Memory, without the workers",
            8,
            'process_resident_memory_bytes{job="seal-edge"}',
            "resident",
            "bytes",
        ),
        _from_metrics(
            timeseries.Panel(), "Models in use", 8, "seal_edge_model_info", "{{kind}} {{version}}"
        ),
    ]


def build() -> dict[str, str]:
    """The JSON of each dashboard, by file name."""
    files = {}
    # Capture times are stored as if they were UTC, so that no browser's zone shifts them.
    for name, panels, since, zone in (
        ("detections", detections(), "now-1y", "utc"),
        ("health", health(), "now-24h", "browser"),
    ):
        board = (
            dashboard.Dashboard(f"seal-edge: {name}")
            .uid(f"seal-edge-{name}")
            .time(since, "now")
            .timezone(zone)
            .refresh("1m")
        )
        for number, panel in enumerate(panels, 1):
            board.with_panel(panel.id(number))
        files[f"{name}.json"] = (
            json.dumps(board.build(), cls=JSONEncoder, sort_keys=True, indent=1) + "\n"
        )
    return files


if __name__ == "__main__":
    for file, content in build().items():
        Path(__file__).with_name("grafana").joinpath(file).write_text(content)
