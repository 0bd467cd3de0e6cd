# Prometheus alert rules for Laneway. Add this file to rule_files, and name the scrape job "laneway".
groups:
  - name: laneway
    rules:
      - alert: LanewayDown
        expr: up{job="laneway"} == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} does not answer scrapes. Run `laneway status`."
      - alert: LanewayStorageFailing
        expr: laneway_storage_failing == 1
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} cannot write to its database. Run `laneway status`."
      - alert: LanewayChannelDown
        expr: laneway_channel_up == 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.channel }}/{{ $labels.account }} receives no messages. Run `laneway doctor`."
      - alert: LanewaySendsFailing
        expr: laneway_sends_failing == 1
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.channel }}/{{ $labels.account }} cannot send. Run `laneway outbox list`."
      - alert: LanewayProviderFailing
        expr: laneway_provider_failing == 1
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "Calls to {{ $labels.provider }} fail. Run `laneway status`."
      - alert: LanewayMessagesFailing
        expr: >-
          sum by (job) (rate(laneway_messages_total{outcome="failed"}[15m]))
          / sum by (job) (rate(laneway_messages_total[15m])) > 0.05
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "More than 5% of messages fail. Run `laneway why --list 20`."
      - alert: LanewayRepliesUndeliverable
        expr: max by (job) (laneway_outbox_chunks{state="undeliverable"}) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "Some replies were not delivered. Run `laneway outbox list`."
      - alert: LanewayLaneWaitHigh
        expr: histogram_quantile(0.95, sum by (job, lane, le) (rate(laneway_lane_wait_seconds_bucket[15m]))) > 60
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "Runs wait more than a minute in the lane {{ $labels.lane }}. Raise its maxConcurrent."
      - alert: LanewayModelSlow
        expr: >-
          histogram_quantile(0.95,
          sum by (job, model, le) (rate(laneway_model_duration_seconds_bucket{result="ok"}[15m]))) > 120
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "Calls to {{ $labels.model }} take more than two minutes."
      - alert: LanewayConfigNotApplied
        expr: laneway_config_in_force == 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "The configuration of {{ $labels.instance }} has an error or needs a restart."
