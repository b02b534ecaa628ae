# Example alerts. Each one's excerpt and verdict are in `journalctl -u wtrace` on its instance.
groups:
  - name: wtrace
    rules:
      - alert: WtraceTokenStall
        expr: >
          increase(wtrace_inter_token_seconds_count[2m])
          - ignoring (le) increase(wtrace_inter_token_seconds_bucket{le="0.25"}[2m]) > 0.5
        labels: {severity: warning}
        annotations:
          summary: "A stream of {{ $labels.target }} on {{ $labels.instance }} stopped for over 250 ms"

      - alert: WtraceFrameStall
        expr: >
          increase(wtrace_frame_seconds_count[2m])
          - ignoring (le) increase(wtrace_frame_seconds_bucket{le="0.1"}[2m]) > 0.5
        labels: {severity: warning}
        annotations:
          summary: "A frame of {{ $labels.target }} on {{ $labels.instance }} took over 100 ms"

      - alert: WtraceHang
        expr: increase(wtrace_hangs_total[2m]) > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.target }} on {{ $labels.instance }} has hung"

      - alert: WtraceHeldUp
        expr: >
          rate(wtrace_cause_seconds_total{cause!~"on_cpu|gpu_wait|pacing|idle|unexplained"}[5m])
          / ignoring (cause) group_left sum without (cause) (rate(wtrace_cause_seconds_total[5m])) > 0.2
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the time of {{ $labels.target }} goes to {{ $labels.cause }}"

      - alert: WtraceSlowFirstToken
        expr: histogram_quantile(0.9, rate(wtrace_time_to_first_token_seconds_bucket[10m])) > 5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "One in ten requests to {{ $labels.target }} waits over 5 s for its first token"

      - alert: WtraceLosesRecords
        expr: increase(wtrace_lost_total[10m]) > 0
        labels: {severity: info}
        annotations:
          summary: "The tracer on {{ $labels.instance }} loses records: raise --ring-kib"
