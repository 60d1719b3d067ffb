# Alert rules for Prometheus. They expect the gateway to be scraped as the job "smsgw".
groups:
  - name: smsgw
    rules:
      - alert: SmsgwDown
        expr: up{job="smsgw"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: The gateway does not answer. See systemctl status smsgw.

      - alert: SmsgwNotAccepting
        expr: smsgw_accepting == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: The gateway refuses new messages. Its disk is full or failing.

      - alert: SmsgwDataDamaged
        expr: smsgw_damaged_files > 0
        labels: {severity: critical}
        annotations:
          summary: A stored file is damaged. See smsgw status, then stop the gateway and run smsgw repair.

      - alert: SmsgwSettingLeftOut
        expr: smsgw_settings_problems > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The configuration file and the objects made at run time do not fit, so something is not in force. See smsgw status.

      - alert: SmsgwDataLost
        expr: smsgw_losses_unacknowledged > 0
        labels: {severity: warning}
        annotations:
          summary: A repair could not save everything. See smsgw status, and end this with smsgw verify --acknowledge.

      - alert: SmsgwBacklogOld
        expr: smsgw_oldest_waiting_seconds > 600
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A message has waited for a carrier for more than ten minutes. See smsgw status.

      - alert: SmsgwCarrierDown
        expr: smsgw_carrier_connections_down > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A bind to {{ $labels.carrier }} is down. See smsgw status.

      - alert: SmsgwCarrierFailing
        expr: smsgw_carrier_failing == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Carrier {{ $labels.carrier }} is bound, but refuses every message. See smsgw status.

      - alert: SmsgwCarrierPassedOver
        expr: smsgw_carrier_passed_over_countries > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Carrier {{ $labels.carrier }} delivers too little to some countries, so routes pass it over. See smsgw status.

      # A few handsets that are switched off must not be enough.
      - alert: SmsgwCarrierSilent
        expr: |
          increase(smsgw_carrier_sent_total[15m]) >= 20
          and increase(smsgw_carrier_receipts_total[15m]) < 0.1 * increase(smsgw_carrier_sent_total[15m])
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Carrier {{ $labels.carrier }} takes messages, but hardly any receipts come. See smsgw traffic and smsgw unmatched.

      - alert: SmsgwDeliveryRateLow
        expr: |
          sum without (outcome) (increase(smsgw_carrier_final_total[15m])) >= 50
          and sum without (outcome) (increase(smsgw_carrier_final_total{outcome="delivered"}[15m]))
            < 0.5 * sum without (outcome) (increase(smsgw_carrier_final_total[15m]))
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Carrier {{ $labels.carrier }} delivers fewer than half of its messages. See smsgw traffic --by country.

      - alert: SmsgwReceiptsUnmatched
        expr: increase(smsgw_carrier_unmatched_total[15m]) >= 20
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Receipts from {{ $labels.carrier }} find no message. See smsgw unmatched.

      - alert: SmsgwNodeDown
        expr: smsgw_cluster_nodes{state="down"} > 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: A node of the cluster is down. Start it again or retire it; see smsgw status.

      - alert: SmsgwJournalWithoutHost
        expr: smsgw_cluster_journals_without_host > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: No node runs one of the cluster's journals, so its messages wait. See smsgw status.

      - alert: SmsgwJournalWithoutSpare
        expr: smsgw_cluster_journals_without_spare > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: A journal's store is on only one live node. See smsgw status.

      - alert: SmsgwNodesDiffer
        expr: smsgw_cluster_nodes_differing > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The nodes' accounts, carriers or routes differ. Give them the same tables, and reload.

      - alert: SmsgwBalanceLow
        expr: min by (account) (smsgw_account_balance) < max by (account) (smsgw_account_low_balance)
        labels: {severity: warning}
        annotations:
          summary: The balance of account {{ $labels.account }} is below its low_balance. Its messages are refused once its credit is spent.

      - alert: SmsgwPumping
        expr: sum by (account, action) (increase(smsgw_pumping_suspect_total[30m])) > 0
        labels: {severity: warning}
        annotations:
          summary: The pumping guard has {{ $labels.action }} messages of account {{ $labels.account }}. See smsgw pumping incidents.

      - alert: SmsgwElasticsearchIndexBlocked
        expr: smsgw_elasticsearch_held_changes > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The Elasticsearch index {{ $labels.index }} takes no writes. Open or unblock it; the gateway's log has the cause.

      - alert: SmsgwElasticsearchDown
        expr: smsgw_elasticsearch_up == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Elasticsearch does not answer. Delivery goes on, and the index catches up later.
