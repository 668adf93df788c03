# Example alerts for one Heddle cluster. The thresholds are a start; set them from your own graphs.
groups:
  - name: heddle
    rules:
      - alert: HeddleNoActiveResourceManager
        expr: absent(heddle_rm_status{status="up"} == 1)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No ResourceManager is granting containers. Those that run carry on.
          action: Ask each one's /ready. An election takes two of the three.

      - alert: HeddleDaemonDown
        expr: up{job=~"heddle-.*"} == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot be scraped."
          action: Start it. If all are down at once, the token's key may have been retired.

      - alert: HeddleDaemonStuck
        expr: |
          heddle_rm_status{status="stuck"} == 1
            or heddle_nm_status{status="stuck"} == 1
            or heddle_relay_status{status="stuck"} == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "The main thread of {{ $labels.instance }} is held up."
          action: Take a thread dump with jstack, and restart it.

      - alert: HeddleFrequentFailovers
        expr: changes(max(heddle_rm_epoch)[1h:1m]) >= 3
        labels: {severity: warning}
        annotations:
          summary: "The cluster has been taken over {{ $value }} times in an hour."
          action: Look in the ResourceManagers' logs for crashes, long pauses and a bad network.

      - alert: HeddlePolicyFailed
        expr: heddle_rm_policy_failed == 1
        labels: {severity: critical}
        annotations:
          summary: The policy has thrown, so applications are served in order of submission.
          action: The log has the cause. Mend it, and run 'heddle queue refresh'.

      - alert: HeddleSchedulerSaturated
        expr: rate(heddle_rm_cycle_seconds_sum[5m]) > 0.8
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The scheduler's thread is busy {{ $value | humanizePercentage }} of the time."
          action: Give it a core of its own, or lengthen the nodes' heartbeat interval.

      - alert: HeddleSlowGrants
        expr: histogram_quantile(0.99, rate(heddle_rm_ask_to_grant_seconds_bucket[5m])) > 0.025
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "One ask in a hundred that fits takes {{ $value | humanizeDuration }} or more."
          action: Look at the ResourceManager's garbage collection, and at what else uses its cores.

      - alert: HeddleLedgerStalled
        expr: heddle_rm_ledger_uncommitted > 0 and rate(heddle_rm_ledger_commit_seconds_count[2m]) == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: Nothing commits, so no application can be submitted or finish.
          action: Look at the disks of the ResourceManagers' state folders.

      - alert: HeddleBackPressure
        expr: rate(heddle_rm_back_pressure_total{buffer!="link"}[5m]) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The ResourceManager's buffer for {{ $labels.buffer }} keeps filling."
          action: Find the busy client in the audit log, or give the ResourceManager more cores.

      - alert: HeddleManyNodesOut
        expr: |
          sum(heddle_rm_nodes{state=~"lost|unhealthy"})
            / sum(heddle_rm_nodes{state=~"lost|unhealthy|running"}) > 0.1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the nodes are lost or unhealthy."
          action: Run 'heddle node list', and look for a rack that they share.

      - alert: HeddleNodeNotReady
        expr: heddle_nm_status{status=~"unhealthy|unregistered"} == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is {{ $labels.status }}, and gets no containers."
          action: Its log says why.

      - alert: HeddleRelayCutOff
        expr: heddle_relay_status{status="unregistered"} == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The relay {{ $labels.instance }} does not reach the ResourceManager."
          action: Its log says why.

      - alert: HeddleLaunchesFailing
        expr: |
          sum without (outcome) (rate(heddle_nm_containers_completed_total{outcome="not_launched"}[10m]))
            / sum without (outcome) (rate(heddle_nm_containers_completed_total[10m])) > 0.5
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Most containers on {{ $labels.instance }} fail before their process starts."
          action: Their diagnostics say why. 'heddle node drain' keeps others away meanwhile.

      - alert: HeddleQueueStarved
        expr: |
          heddle_rm_queue_used{resource="memory-mb"} < 0.5 * heddle_rm_queue_entitlement
            and heddle_rm_queue_pending > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.queue }} holds less than half of its due, and asks for more."
          action: Run 'heddle app why' on one of its applications.

      - alert: HeddleFramesRejected
        expr: rate(heddle_rm_frames_rejected_total{cause=~"bad_signature|unknown_key|wrong_version"}[5m]) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The ResourceManager keeps discarding frames: {{ $labels.cause }}."
          action: Its log names the sender, which has another secret or another release.
