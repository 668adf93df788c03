# An example of Prometheus's settings for one Heddle cluster. Beside it, and readable by Prometheus, put the file from
#   heddle token --metrics --out prometheus.token
# With TLS, use https throughout, and give each job and each URL a tls_config with your ca_file.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - prometheus-rules.yml

scrape_configs:
  - job_name: heddle-rm
    authorization: &token
      # Some releases of Prometheus have no default for this in service discovery.
      type: Bearer
      credentials_file: prometheus.token
    static_configs:
      # Every ResourceManager.
      - targets: ["127.0.0.1:8088"]

  - job_name: heddle-nm
    authorization: *token
    http_sd_configs:
      # One entry for each ResourceManager. The active one lists the nodes.
      - url: http://127.0.0.1:8088/metrics/nodes
        authorization: *token

  - job_name: heddle-relay
    authorization: *token
    static_configs:
      # Every `heddle relay`, if you run any, as in "relay1:8039".
      - targets: []
