rule_files: [../../deploy/prometheus/alerts.yml]
tests:
  # All is well for ten minutes, and then everything goes wrong.
  - interval: 1m
    input_series:
      - {series: 'up{job="seal-edge"}', values: 1x10 0x10}
      - {series: seal_edge_healthy, values: 1x10 0x10}
      - {series: 'seal_edge_disk_free_bytes{disk="archive"}', values: 90000000000x10 5000000000x10}
      - {series: 'seal_edge_photos{status="failed"}', values: 3x10 4x10}
      - {series: 'seal_edge_cards{state="failed"}', values: 0x10 1x10}
      - {series: 'seal_edge_cards{state="pulled_early"}', values: 0x10 1x10}
      - {series: seal_edge_database_damaged, values: 0x10 1x10}
      - {series: seal_edge_archive_damaged_files, values: 0x10 2x10}
    promql_expr_test:
      - expr: ALERTS
        eval_time: 10m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="SealEdgeDown"}', value: 1}
          - {labels: '{alertname="SealEdgeStalled"}', value: 1}
          - {labels: '{alertname="SealEdgeDiskLow"}', value: 1}
          - {labels: '{alertname="SealEdgePhotosFailing"}', value: 1}
          - {labels: '{alertname="SealEdgeCardFailed"}', value: 1}
          - {labels: '{alertname="SealEdgeCardPulledEarly"}', value: 1}
          - {labels: '{alertname="SealEdgeDatabaseDamaged"}', value: 1}
          - {labels: '{alertname="SealEdgeArchiveDamaged"}', value: 1}
