# Unit tests for `promtool test rules`.
rule_files:
  - ../../../../packaging/prometheus-alerts.yml
tests:
  - name: each fault fires its alert
    interval: 1m
    input_series:
      - { series: 'up{job="laneway"}', values: "0x60" }
      - { series: 'laneway_storage_failing', values: "1x60" }
      - { series: 'laneway_channel_up{channel="telegram",account="default"}', values: "0x60" }
      - { series: 'laneway_sends_failing{channel="telegram",account="default"}', values: "1x60" }
      - { series: 'laneway_provider_failing{provider="a/b"}', values: "1x60" }
      - { series: 'laneway_messages_total{outcome="answered"}', values: "0+10x60" }
      - { series: 'laneway_messages_total{outcome="failed"}', values: "0+1x60" }
      - { series: 'laneway_outbox_chunks{state="undeliverable"}', values: "2x60" }
      - { series: 'laneway_lane_wait_seconds_bucket{lane="main",le="60.0"}', values: "0x60" }
      - { series: 'laneway_lane_wait_seconds_bucket{lane="main",le="300.0"}', values: "0+5x60" }
      - { series: 'laneway_lane_wait_seconds_bucket{lane="main",le="+Inf"}', values: "0+5x60" }
      - { series: 'laneway_model_duration_seconds_bucket{result="ok",le="120.0"}', values: "0x60" }
      - { series: 'laneway_model_duration_seconds_bucket{result="ok",le="300.0"}', values: "0+5x60" }
      - { series: 'laneway_model_duration_seconds_bucket{result="ok",le="+Inf"}', values: "0+5x60" }
      - { series: 'laneway_config_in_force', values: "0x60" }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 45m
        exp_samples:
          - { labels: '{alertname="LanewayDown"}', value: 1 }
          - { labels: '{alertname="LanewayStorageFailing"}', value: 1 }
          - { labels: '{alertname="LanewayChannelDown"}', value: 1 }
          - { labels: '{alertname="LanewaySendsFailing"}', value: 1 }
          - { labels: '{alertname="LanewayProviderFailing"}', value: 1 }
          - { labels: '{alertname="LanewayMessagesFailing"}', value: 1 }
          - { labels: '{alertname="LanewayRepliesUndeliverable"}', value: 1 }
          - { labels: '{alertname="LanewayLaneWaitHigh"}', value: 1 }
          - { labels: '{alertname="LanewayModelSlow"}', value: 1 }
          - { labels: '{alertname="LanewayConfigNotApplied"}', value: 1 }
  - name: a healthy gateway fires none
    interval: 1m
    input_series:
      - { series: 'up{job="laneway"}', values: "1x60" }
      - { series: 'laneway_storage_failing', values: "0x60" }
      - { series: 'laneway_channel_up{channel="telegram",account="default"}', values: "1x60" }
      - { series: 'laneway_sends_failing{channel="telegram",account="default"}', values: "1 stale" }
      - { series: 'laneway_provider_failing{provider="a/b"}', values: "1 stale" }
      - { series: 'laneway_messages_total{outcome="answered"}', values: "0+100x60" }
      - { series: 'laneway_messages_total{outcome="failed"}', values: "0+1x60" }
      - { series: 'laneway_outbox_chunks{state="undeliverable"}', values: "0x60" }
      - { series: 'laneway_lane_wait_seconds_bucket{lane="main",le="60.0"}', values: "0+5x60" }
      - { series: 'laneway_lane_wait_seconds_bucket{lane="main",le="300.0"}', values: "0+5x60" }
      - { series: 'laneway_lane_wait_seconds_bucket{lane="main",le="+Inf"}', values: "0+5x60" }
      - { series: 'laneway_model_duration_seconds_bucket{result="ok",le="120.0"}', values: "0+5x60" }
      - { series: 'laneway_model_duration_seconds_bucket{result="ok",le="300.0"}', values: "0+5x60" }
      - { series: 'laneway_model_duration_seconds_bucket{result="ok",le="+Inf"}', values: "0+5x60" }
      - { series: 'laneway_config_in_force', values: "1x60" }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 45m
        exp_samples: []
