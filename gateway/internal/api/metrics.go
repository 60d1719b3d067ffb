package api

import (
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/engine"
)

func (a *API) metrics() http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collector{a})
	prometheus.WrapRegistererWithPrefix("smsgw_", registry).MustRegister(
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
}

// collector reads the engine's counts at each scrape, so counting costs a message nothing.
// Labels come only from the configuration and from fixed lists.
type collector struct{ *API }

func (collector) Describe(chan<- *prometheus.Desc) {}

func (c collector) Collect(out chan<- prometheus.Metric) {
	emitter := func(kind prometheus.ValueType) func(name, help string, value float64, label ...string) {
		return func(name, help string, value float64, label ...string) {
			half := len(label) / 2
			out <- prometheus.MustNewConstMetric(prometheus.NewDesc("smsgw_"+name, help, label[:half], nil), kind, value, label[half:]...)
		}
	}
	counter, gauge := emitter(prometheus.CounterValue), emitter(prometheus.GaugeValue)

	s := c.Engine.Status()
	for kind := range timeline.Kinds {
		counter("events_total", "Events recorded.", float64(s.Events[kind]), "event", kind.String())
	}
	for state := timeline.Delivered; state < timeline.Closed; state++ {
		counter("final_total", "Messages and stray receipts that reached a final state.", float64(s.Finals[state]), "state", state.String())
	}
	for source, n := range s.Matches {
		counter("receipts_matched_total", "Receipts by where their message was found.", float64(n), "found_in", engine.Source(source).String())
	}
	counter("refused_total", "Submits refused by a check or a limit.", float64(s.Refusals))
	counter("correlation_puts_total", "Parts put into the correlation bucket.", float64(s.Filed))
	counter("correlation_errors_total", "Failed uses of the correlation bucket.", float64(s.TableErrors))
	counter("purged_total", "Messages removed from history.", float64(s.Purged))
	gauge("accepting", "Whether new messages are taken.", number(s.Accepting))
	gauge("disk_free_bytes", "Free space in the data folder.", float64(c.Folder.Free()))
	for _, carrier := range s.Carriers {
		gauge("carrier_binds", "Binds that can transmit.", float64(carrier.Binds), "carrier", carrier.Name)
		gauge("carrier_in_flight", "Parts that await a response.", float64(carrier.InFlight), "carrier", carrier.Name)
	}
	for _, account := range s.Accounts {
		gauge("account_backlog", "Messages that wait for a carrier.", float64(account.Backlog), "account", account.Name)
		gauge("account_binds", "Binds held.", float64(c.Apps.Binds(account.Name)), "account", account.Name)
	}
	if x := c.Search.Exporter; x != nil {
		exported, rejected := x.Counts()
		counter("elasticsearch_exported_total", "Documents written.", float64(exported))
		counter("elasticsearch_rejected_total", "Documents that Elasticsearch will never take.", float64(rejected))
		gauge("elasticsearch_up", "Whether Elasticsearch is answering.", number(x.Healthy()))
		gauge("elasticsearch_horizon_timestamp_seconds", "Every message accepted before this time is indexed.", float64(max(x.Horizon().Sub(time.Unix(0, 0)).Seconds(), 0)))
	}
}

func number(b bool) float64 {
	if b {
		return 1
	}
	return 0
}
