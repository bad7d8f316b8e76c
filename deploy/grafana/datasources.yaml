apiVersion: 1
datasources:
  - name: seal-edge summary
    uid: seal-edge-summary
    type: frser-sqlite-datasource
    access: proxy
    jsonData:
      path: /var/lib/seal-edge-summary/summary.db
  - name: seal-edge Prometheus
    uid: seal-edge-prometheus
    type: prometheus
    access: proxy
    url: http://127.0.0.1:9090
