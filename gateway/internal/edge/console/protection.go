package console

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/monitor"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/protect"
	"github.com/smsgw/smsgw/gateway/internal/model/pumping"
	"github.com/smsgw/smsgw/gateway/internal/report/story"
)

type protectionPage struct {
	Status    monitor.Status
	Guards    protect.PumpingGuards
	Ranges    protect.RangeRules
	Incidents protect.Incidents
	Charts    []chart // one for each incident
	Fault     string
}

func protection(v *visit) error { return showProtection(v, http.StatusOK, "") }

func showProtection(v *visit, status int, fault string) (err error) {
	p := protectionPage{Fault: fault}
	if p.Incidents, err = get[protect.Incidents](v, "/v1/pumping/incidents", v.params("account", "limit")); err != nil {
		return err
	}
	if p.Ranges, err = get[protect.RangeRules](v, "/v1/pumping/ranges", v.params("account")); err != nil {
		return err
	}
	if p.Guards, err = get[protect.PumpingGuards](v, "/v1/pumping/guards", nil); err != nil {
		return err
	}
	if p.Status, err = get[monitor.Status](v, "/v1/status", nil); err != nil {
		return err
	}
	if account := v.Param("account"); account != "" {
		p.Guards.Guards = slices.DeleteFunc(p.Guards.Guards, func(g protect.PumpingGuard) bool { return g.Account != account })
	}
	for _, incident := range p.Incidents.Incidents {
		p.Charts = append(p.Charts, drawIncident(incident.Chart, v.zone))
	}
	return renderAs(v, status, "protection", p)
}

// drawIncident draws the messages of each step as a level stretch, so that even a single step shows.
func drawIncident(of protect.IncidentChart, zone *time.Location) chart {
	step := time.Duration(of.StepSeconds * float64(time.Second))
	steps := max(len(of.Messages), minPoints)
	clock := func(i int) string { return of.From.Add(time.Duration(i) * step).In(zone).Format("Jan 2 15:04:05") }
	top := roundUp(float64(slices.Max(append([]int{2}, of.Messages...))))
	width := 100 / float64(steps)
	c := chart{
		Title: "Suspect messages in each " + story.Span(step),
		Scale: []string{grouped(int64(top)), grouped(int64(top / 2)), "0"}, Times: []string{clock(0), clock(steps)},
	}
	line := stroke{Colour: 1, Complete: "M0 100"}
	for i, messages := range of.Messages {
		line.Complete += fmt.Sprintf("V%.1fh%.2f", 100-100*float64(messages)/top, width)
		c.Columns = append(c.Columns, column{X: float64(i) * width, Width: width, Values: clock(i) + "\n" + counted(messages, "message")})
	}
	line.Complete += "V100"
	c.Strokes = []stroke{line}
	return c
}

// decideRange allows, blocks or clears one. Each can be undone by another, so it does not ask first.
func decideRange(v *visit) error {
	if v.Param("owner") == "" || v.Param("range") == "" {
		return showProtection(v, http.StatusUnprocessableEntity, "choose an account, and give a range")
	}
	account := v.Param("owner")
	action := v.Param("decision")
	method := http.MethodDelete
	route := "/v1/accounts/" + url.PathEscape(account) + "/ranges/" + url.PathEscape(v.Param("range"))
	if action != "clear" {
		method = http.MethodPost
		route = route + "/" + url.PathEscape(action)
	}
	rule, err := ask[pumping.RangeRule](v, method, route, nil)
	status, fault, err := mistyped(err)
	switch {
	case err != nil:
		return err
	case fault != "":
		return showProtection(v, status, fault)
	case action == "clear":
		return v.done("/protection", "The range is left to the guard again.")
	default:
		return v.done("/protection", fmt.Sprintf("%s is %sed for account %s.", rule.Range, rule.Action, account))
	}
}
