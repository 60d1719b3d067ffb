package monitor

import (
	"net/http"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/core/receipt"
	"github.com/smsgw/smsgw/gateway/internal/core/route"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/peer"
	"github.com/smsgw/smsgw/gateway/internal/edge/pool"
	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
	"github.com/smsgw/smsgw/gateway/internal/report/ledger"
	"github.com/smsgw/smsgw/gateway/internal/report/nodes"
	"github.com/smsgw/smsgw/gateway/internal/report/search"
)

// Metrics returns the handler for Prometheus.
func (rt *Routes) Metrics() http.Handler { return metricsHandler(rt.collectAll) }

// ClusterMetrics returns that of a node which hosts no journal.
func ClusterMetrics(c peer.Cluster) http.Handler {
	return metricsHandler(func(out scrape) {
		collectCluster(out, c.View())
		out.gauge("accepting", acceptingHelp, 0)
	})
}

const acceptingHelp = "Whether new messages are taken."

func metricsHandler(c collector) http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(c)
	// Dashboards look for the standard names. Those with our prefix have been released, and stay.
	for _, r := range [...]prometheus.Registerer{registry, prometheus.WrapRegistererWithPrefix("smsgw_", registry)} {
		r.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	}
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
}

// A collector reads counts at each scrape, so counting costs a message nothing.
// Labels come only from the configuration, from fixed lists and from the names of indices.
type collector func(scrape)

func (collector) Describe(chan<- *prometheus.Desc) {}

func (c collector) Collect(out chan<- prometheus.Metric) { c(out) }

// A scrape takes metrics. Their labels are given as all the names, and then all the values.
type scrape chan<- prometheus.Metric

func (out scrape) counter(name, help string, value float64, label ...string) {
	out.emit(prometheus.CounterValue, name, help, value, label)
}

func (out scrape) gauge(name, help string, value float64, label ...string) {
	out.emit(prometheus.GaugeValue, name, help, value, label)
}

func (out scrape) emit(kind prometheus.ValueType, name, help string, value float64, label []string) {
	half := len(label) / 2
	out <- prometheus.MustNewConstMetric(prometheus.NewDesc("smsgw_"+name, help, label[:half], nil), kind, value, label[half:]...)
}

func (rt *Routes) collectAll(out scrape) {
	if rt.Peers.Cluster != nil {
		collectCluster(out, rt.Peers.Cluster.View())
	}
	counter := out.counter
	gauge := out.gauge
	s := rt.Engine.Status()
	for kind := range timeline.Kinds {
		counter("events_total", "Events recorded.", float64(s.Events[kind]), "event", kind.String())
	}
	for state := timeline.Delivered; state < timeline.Closed; state++ {
		counter("final_total", "Messages and stray receipts that reached a final state.", float64(s.Finals[state]), "state", state.String())
	}
	for source, n := range s.Matches {
		counter("receipts_matched_total", "Receipts by where their message was found.", float64(n), "found_in", receipt.Source(source).String())
	}
	var refused uint64
	for _, code := range refusal.Codes() {
		refused += s.Refusals[code]
		counter("refusals_total", "Submits refused by a check or a limit, by the refusal's code.", float64(s.Refusals[code]), "code", string(code))
	}
	counter("refused_total", "Submits refused by a check or a limit.", float64(refused))
	counter("store_locked_reads_total", "Reads of the store that held up other work, because they were not made ahead.", float64(s.LockedReads))
	counter("correlation_puts_total", "Parts put into the correlation bucket.", float64(s.BucketPuts))
	counter("correlation_errors_total", "Failed uses of the correlation bucket.", float64(s.TableErrors))
	counter("purged_total", "Messages removed from history.", float64(s.Purged))
	gauge("oldest_waiting_seconds", "The age of the oldest message at the head of a queue for a carrier.", ledger.Running(rt.DB).OldestWaiting.Seconds())
	gauge("accepting", acceptingHelp, number(s.Accepting))
	gauge("settings_problems", "Names that clash with the file, and objects made at run time that do not fit it.", float64(len(rt.Engine.Settings().Objects.Problems())))
	gauge("disk_free_bytes", "Free space in the data folder.", float64(rt.Folder.Free()))
	damage := rt.Integrity.Damage()
	gauge("damaged_files", "Files in the data folder that have been found damaged.", float64(len(damage.Files)))
	gauge("records_set_aside", "Records that were needed and could not be read.", float64(damage.SetAside))
	gauge("losses_unacknowledged", "Repairs that lost something, and that nobody has acknowledged.", float64(len(damage.Losses)))
	for _, carrier := range s.Carriers {
		gauge("carrier_binds", "Binds that can transmit.", float64(carrier.Binds), "carrier", carrier.Name)
		gauge("carrier_in_flight", "Parts that await a response.", float64(carrier.InFlight), "carrier", carrier.Name)
		down := slices.DeleteFunc(rt.Carriers.Binds(carrier.Name), func(b pool.BindState) bool { return b.Bound })
		gauge("carrier_connections_down", "Configured binds, of any mode, that are not bound.", float64(len(down)), "carrier", carrier.Name)
		gauge("carrier_failing", "Whether it refuses everything.", number(carrier.Health == route.Failing), "carrier", carrier.Name)
		gauge("carrier_passed_over_countries", "Countries to which it delivers too little.", float64(len(carrier.PassedOver)), "carrier", carrier.Name)
		totals := rt.Traffic.Totals(carrier.Name)
		counter("carrier_sent_total", "Parts that it took.", float64(totals.Sent), "carrier", carrier.Name)
		counter("carrier_receipts_total", "Parts that got their final receipt.", float64(totals.Delays.Count()), "carrier", carrier.Name)
		counter("carrier_unmatched_total", "Receipts that found no message.", float64(totals.Unmatched), "carrier", carrier.Name)
		for outcome, n := range map[string]uint64{"delivered": totals.Delivered, "failed": totals.Failed, "rerouted": totals.Rerouted} {
			counter("carrier_final_total", "Messages by how they ended at it.", float64(n), "carrier", "outcome", carrier.Name, outcome)
		}
		delay := prometheus.NewDesc("smsgw_carrier_receipt_delay_seconds", "From a part's response to its final receipt.", []string{"carrier"}, nil)
		out <- prometheus.MustNewConstHistogram(delay, totals.Delays.Count(), totals.DelaySeconds, totals.Delays.Cumulative(), carrier.Name)
	}
	rt.collectPumping(out)
	for _, account := range s.Accounts {
		gauge("account_backlog", "Messages that wait for a carrier.", float64(account.Backlog), "account", account.Name)
		gauge("account_binds", "Binds held.", float64(rt.Apps.Binds(account.Name)), "account", account.Name)
	}
	rt.collectBalances(out)
	if x := rt.Search.Exporter; x != nil {
		exported, rejected := x.Counts()
		counter("elasticsearch_exported_total", "Documents written.", float64(exported))
		counter("elasticsearch_rejected_total", "Documents that Elasticsearch will never take.", float64(rejected))
		gauge("elasticsearch_up", "Whether Elasticsearch is answering.", number(x.Healthy()))
		blocked := x.Held()
		if len(blocked) == 0 {
			blocked = []search.Held{{}} // so that the metric is always there
		}
		for _, held := range blocked {
			gauge("elasticsearch_held_changes", "Changes that wait for an index that takes no writes.", float64(held.Changes), "index", held.Index)
		}
		gauge("elasticsearch_horizon_timestamp_seconds", "Every message accepted before this time is indexed.", float64(max(x.Horizon().Sub(time.Unix(0, 0)).Seconds(), 0)))
	}
}

func collectCluster(out scrape, v nodes.View) {
	inState := make(map[nodes.NodeState]float64)
	differing := 0.0
	for _, n := range v.Nodes {
		inState[n.State]++
		differing += number(len(n.Differs) > 0)
	}
	for _, state := range [...]nodes.NodeState{nodes.Up, nodes.Joining, nodes.Retiring, nodes.Down, nodes.Unknown} {
		out.gauge("cluster_nodes", "Nodes by state.", inState[state], "state", string(state))
	}
	var unhosted, uncopied float64
	for _, j := range v.Journals {
		unhosted = unhosted + number(j.Host == "")
		uncopied = uncopied + number(len(j.Copies) < 2)
	}
	out.gauge("cluster_nodes_differing", "Nodes whose accounts, carriers or routes are not as on most others.", differing)
	out.gauge("cluster_journals_without_host", "Journals that no node writes.", unhosted)
	out.gauge("cluster_journals_without_spare", "Journals whose store is on fewer than two live nodes.", uncopied)
}

func number(b bool) float64 {
	if b {
		return 1
	}
	return 0
}
