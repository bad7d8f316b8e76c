groups:
  - name: seal-edge
    rules:
      - alert: SealEdgeDown
        expr: up{job="seal-edge"} == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: The service does not answer. See `journalctl -u seal-edge`.
      - alert: SealEdgeStalled
        expr: seal_edge_healthy == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Work has stalled. The pages and /healthz say why.
      - alert: SealEdgeDiskLow
        expr: seal_edge_disk_free_bytes < 20e9
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The {{ $labels.disk }} disk has under 20 GB free, or is missing.
      - alert: SealEdgePhotosFailing
        expr: delta(seal_edge_photos{status="failed"}[1h]) > 0
        labels: {severity: warning}
        annotations:
          summary: Photos have failed in the last hour. `edge status` names them.
      - alert: SealEdgeCardFailed
        expr: seal_edge_cards{state="failed"} > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: A card could not be copied whole. Do not wipe it.
      - alert: SealEdgeCardPulledEarly
        expr: seal_edge_cards{state="pulled_early"} > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: A card was pulled before it was copied. Put it back.
      - alert: SealEdgeDatabaseDamaged
        expr: seal_edge_database_damaged == 1
        labels: {severity: critical}
        annotations:
          summary: edge.db is damaged. Restore a backup or a snapshot, as docs/backup.md tells.
      - alert: SealEdgeArchiveDamaged
        expr: seal_edge_archive_damaged_files > 0
        labels: {severity: critical}
        annotations:
          summary: Archived files are damaged or missing. Run `edge verify --repair-from BACKUP`.
