apiVersion: 1
providers:
  - name: seal-edge
    folder: seal-edge
    type: file
    options:
      path: /usr/local/share/seal-edge/dashboards
