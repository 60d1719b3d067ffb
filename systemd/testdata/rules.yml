# For promtool test rules. Each test lists every alert that fires, so it also shows that the others stay quiet.
rule_files: [../smsgw.rules.yml]
evaluation_interval: 1m
tests:
  - name: a carrier falls silent after half an hour, beside one that does not
    interval: 1m
    input_series:
      - {series: 'smsgw_carrier_sent_total{carrier="a"}', values: 0+100x60}
      - {series: 'smsgw_carrier_receipts_total{carrier="a"}', values: 0+95x30 2850x29}
      - {series: 'smsgw_carrier_sent_total{carrier="b"}', values: 0+100x60}
      - {series: 'smsgw_carrier_receipts_total{carrier="b"}', values: 0+95x60}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 30m, exp_samples: []}
      - expr: &firing 'count by (alertname, carrier) (ALERTS{alertstate="firing"})'
        eval_time: 50m
        exp_samples: [{labels: '{alertname="SmsgwCarrierSilent", carrier="a"}', value: 1}]

  - name: an account is pumped for ten minutes
    interval: 1m
    input_series:
      - {series: 'smsgw_pumping_suspect_total{account="bank", action="blocked"}', values: 0x9 5+5x9 50x40}
      - {series: 'smsgw_pumping_suspect_total{account="bank", action="marked"}', values: 0x60}
    promql_expr_test:
      - {expr: *firing, eval_time: 8m, exp_samples: []}
      - {expr: *firing, eval_time: 12m, exp_samples: [{labels: '{alertname="SmsgwPumping"}', value: 1}]}
      - {expr: *firing, eval_time: 55m, exp_samples: []}

  - name: a start leaves a setting out
    interval: 1m
    input_series:
      - {series: smsgw_settings_problems, values: 0x4 1x20}
    promql_expr_test:
      - {expr: *firing, eval_time: 7m, exp_samples: []}
      - {expr: *firing, eval_time: 12m, exp_samples: [{labels: '{alertname="SmsgwSettingLeftOut"}', value: 1}]}

  - name: a balance falls below its mark and is topped up, beside a debt that has no mark
    interval: 1m
    input_series:
      - {series: 'smsgw_account_balance{account="shop"}', values: 30-1x19 100x10}
      - {series: 'smsgw_account_low_balance{account="shop"}', values: 20x30}
      - {series: 'smsgw_account_balance{account="bank"}', values: 0-1x30}
    promql_expr_test:
      - {expr: *firing, eval_time: 10m, exp_samples: []}
      - {expr: *firing, eval_time: 11m, exp_samples: [{labels: '{alertname="SmsgwBalanceLow"}', value: 1}]}
      - {expr: *firing, eval_time: 21m, exp_samples: []}

  - name: a backlog grows old
    interval: 1m
    input_series:
      - {series: smsgw_oldest_waiting_seconds, values: 0+60x30}
    promql_expr_test:
      - {expr: *firing, eval_time: 12m, exp_samples: []}
      - {expr: *firing, eval_time: 17m, exp_samples: [{labels: '{alertname="SmsgwBacklogOld"}', value: 1}]}

  - name: an ordinary hour, with a restart, a rebind, a campaign, a short queue and a carrier that is hardly used
    interval: 1m
    input_series:
      - {series: 'up{job="smsgw"}', values: 1x29 0 1x29}
      - {series: smsgw_accepting, values: 1x28 0 _ 1x29}
      - {series: smsgw_oldest_waiting_seconds, values: 0x9 60+60x11 0x38}
      - {series: 'smsgw_cluster_nodes{state="up"}', values: 3x29 2 3x29}
      - {series: 'smsgw_cluster_nodes{state="down"}', values: 0x29 1 0x29}
      - {series: smsgw_cluster_journals_without_host, values: 0x29 1 0x29}
      - {series: smsgw_cluster_journals_without_spare, values: 0x29 2x3 0x26}
      - {series: smsgw_cluster_nodes_differing, values: 0x9 1x5 0x44}
      - {series: smsgw_elasticsearch_up, values: 1x9 0x5 1x44}
      - {series: 'smsgw_elasticsearch_held_changes{index="smsgw-2027.01.05"}', values: _x9 3x5 stale}
      - {series: 'smsgw_carrier_connections_down{carrier="a"}', values: 0x9 1 1 0x48}
      - {series: 'smsgw_carrier_failing{carrier="a"}', values: 0x9 1 0x49}
      - {series: 'smsgw_carrier_sent_total{carrier="a"}', values: 0+100x29 _ 0+100x29}
      - {series: 'smsgw_carrier_receipts_total{carrier="a"}', values: 0+90x29 _ 0+90x29}
      - {series: 'smsgw_carrier_unmatched_total{carrier="a"}', values: 0+1x29 _ 0+1x29}
      - {series: 'smsgw_carrier_final_total{carrier="a", outcome="delivered"}', values: 0+80x29 _ 0+80x29}
      - {series: 'smsgw_carrier_final_total{carrier="a", outcome="failed"}', values: 0+10x29 _ 0+10x29}
      - {series: 'smsgw_carrier_sent_total{carrier="campaign"}', values: 0x9 50000x50}
      - {series: 'smsgw_carrier_receipts_total{carrier="campaign"}', values: 0x11 9000+9000x4 45000x43}
      - {series: 'smsgw_carrier_sent_total{carrier="rare"}', values: 0+1x60}
      - {series: 'smsgw_carrier_receipts_total{carrier="rare"}', values: 0x60}
      - {series: 'smsgw_carrier_final_total{carrier="rare", outcome="delivered"}', values: 0x60}
      - {series: 'smsgw_carrier_final_total{carrier="rare", outcome="failed"}', values: 0+1x60}
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{alertstate="firing"}[1h])', eval_time: 60m, exp_samples: []}

  - name: everything else is wrong
    interval: 1m
    input_series:
      - {series: 'up{job="smsgw"}', values: 0x30}
      - {series: smsgw_accepting, values: 0x30}
      - {series: smsgw_elasticsearch_up, values: 0x30}
      - {series: 'smsgw_elasticsearch_held_changes{index="smsgw-2027.01.05"}', values: 3x30}
      - {series: 'smsgw_cluster_nodes{state="down"}', values: 1x30}
      - {series: smsgw_cluster_journals_without_host, values: 1x30}
      - {series: smsgw_cluster_journals_without_spare, values: 1x30}
      - {series: smsgw_cluster_nodes_differing, values: 1x30}
      - {series: 'smsgw_carrier_connections_down{carrier="a"}', values: 1x30}
      - {series: 'smsgw_carrier_failing{carrier="b"}', values: 1x30}
      - {series: 'smsgw_carrier_passed_over_countries{carrier="b"}', values: 1x30}
      - {series: 'smsgw_carrier_unmatched_total{carrier="c"}', values: 0+5x30}
      - {series: 'smsgw_carrier_final_total{carrier="d", outcome="delivered"}', values: 0+30x30}
      - {series: 'smsgw_carrier_final_total{carrier="d", outcome="failed"}', values: 0+20x30}
      - {series: 'smsgw_carrier_final_total{carrier="d", outcome="rerouted"}', values: 0+20x30}
    promql_expr_test:
      - expr: *firing
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="SmsgwDown"}', value: 1}
          - {labels: '{alertname="SmsgwNotAccepting"}', value: 1}
          - {labels: '{alertname="SmsgwElasticsearchDown"}', value: 1}
          - {labels: '{alertname="SmsgwElasticsearchIndexBlocked"}', value: 1}
          - {labels: '{alertname="SmsgwNodeDown"}', value: 1}
          - {labels: '{alertname="SmsgwJournalWithoutHost"}', value: 1}
          - {labels: '{alertname="SmsgwJournalWithoutSpare"}', value: 1}
          - {labels: '{alertname="SmsgwNodesDiffer"}', value: 1}
          - {labels: '{alertname="SmsgwCarrierDown", carrier="a"}', value: 1}
          - {labels: '{alertname="SmsgwCarrierFailing", carrier="b"}', value: 1}
          - {labels: '{alertname="SmsgwCarrierPassedOver", carrier="b"}', value: 1}
          - {labels: '{alertname="SmsgwReceiptsUnmatched", carrier="c"}', value: 1}
          - {labels: '{alertname="SmsgwDeliveryRateLow", carrier="d"}', value: 1}
