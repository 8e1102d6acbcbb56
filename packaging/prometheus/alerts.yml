# Alerts on the gauges of `gpulife check --textfile` and `gpulife run --textfile`. Add this file to
# rule_files in prometheus.yml. It expects a check every 5 minutes, and a run, if any, once a day.
groups:
  - name: gpulife
    rules:
      - alert: GpulifeFailed
        expr: gpulife_check_passed == 0 or gpulife_series_ok{kind="run"} == 0
        for: 6m  # So two checks in a row.
        labels: {severity: critical}
        annotations:
          summary: "gpulife {{ $labels.kind }} failed on {{ $labels.machine }}."
          description: "A GPU is sick, missing or unproven, or the policy is breached. Run 'gpulife check' there."

      # The range keeps a node in view after its file or its exporter has gone.
      - alert: GpulifeStale
        expr: |
          time() - max by (machine, kind) (max_over_time(gpulife_run_timestamp_seconds{kind="check"}[1d])) > 15 * 60
          or
          time() - max by (machine, kind) (max_over_time(gpulife_run_timestamp_seconds{kind="run"}[3d])) > 2 * 86400
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The last gpulife {{ $labels.kind }} on {{ $labels.machine }} was {{ $value | humanizeDuration }} ago."
          description: "Look at the node's timer, and at its node_exporter."

      # Two steps and Total, with the GPU model. Peers have the same labels but for `machine`.
      - record: machine_part:gpulife_seconds:median
        expr: |
          max by (machine, kind, backend, platform, device, gpus, condition, part) (
            (
              label_replace(gpulife_step_seconds{step=~"context|release"}, "part", "$1", "step", "(.*)")
              or
              label_replace(gpulife_column_seconds{column="total"}, "part", "$1", "column", "(.*)")
            )
            * ignoring (step, column, part, driver, device) group_left (device) gpulife_series_info{kind=~"check|run"}
          )

      - record: part:gpulife_seconds:median_of_twins
        expr: |
          quantile without (machine) (0.5, machine_part:gpulife_seconds:median)
          and count without (machine) (machine_part:gpulife_seconds:median) >= 3

      # Another process on a GPU can halve Total. So an idle node among busy ones needs more room there.
      - alert: GpulifeSlowerThanTwins
        expr: |
          (
            machine_part:gpulife_seconds:median{part!="total"} / ignoring (machine) group_left part:gpulife_seconds:median_of_twins > 1.5
            or
            machine_part:gpulife_seconds:median{part="total"} / ignoring (machine) group_left part:gpulife_seconds:median_of_twins > 3
          )
          and machine_part:gpulife_seconds:median - ignoring (machine) group_left part:gpulife_seconds:median_of_twins > 0.02
        for: 30m  # A check takes one sample, so it must be slow several times in a row.
        labels: {severity: warning}
        annotations:
          summary: '{{ $labels.part }} takes {{ $value | printf "%.1f" }} times as long on {{ $labels.machine }} as on its peers.'
          description: "Run 'gpulife doctor' there."

      - record: machine:gpulife_driver:info
        expr: max by (machine, kind, backend, platform, device, driver) (gpulife_series_info{kind=~"check|run", device!="", driver!=""})

      - record: driver:gpulife_nodes:count
        expr: count without (machine) (machine:gpulife_driver:info)

      # As in `gpulife show`: the usual driver of this GPU model is at least three times as common.
      - alert: GpulifeStrayDriver
        expr: |
          machine:gpulife_driver:info and ignoring (machine) (
            3 * driver:gpulife_nodes:count <= ignoring (driver) group_left max without (driver) (driver:gpulife_nodes:count)
          )
        for: 1d  # Raise this if your rollouts take longer.
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.machine }} has driver {{ $labels.driver }}, unlike most nodes with {{ $labels.device }}."
          description: "It may have missed an update."
