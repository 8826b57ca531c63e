apiVersion: 1
providers:
  - {name: assort, type: file, options: {path: /etc/grafana/dashboards}}
