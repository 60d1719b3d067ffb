package console

import (
	"net/url"
	"slices"
	"strings"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/audit"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/binds"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/monitor"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/receipts"
	"github.com/smsgw/smsgw/gateway/internal/edge/capture"
)

func listBinds(v *visit) error {
	list, err := get[binds.Binds](v, "/v1/binds", v.params("side", "name", "state", "cursor"))
	if err != nil {
		return err
	}
	return render(v, "binds", list)
}

func bind(v *visit) error {
	kept, err := get[binds.Capture](v, "/v1/binds/"+url.PathEscape(v.r.PathValue("id"))+"/pdus", v.params("limit"))
	if err != nil {
		return err
	}
	slices.Reverse(kept.PDUs)
	return render(v, "bind", kept)
}

// gist picks the fields that tell one PDU from the next.
func gist(p capture.PDU) string {
	var values []string
	for _, f := range p.Fields {
		if slices.Contains([]string{"system_id", "destination_addr", "message_id", "short_message", "message_payload", "To", "to", "sid", "MessageStatus", "status", "messages.destinations.to"}, f.Name) {
			values = append(values, f.Value)
		}
	}
	return shorten(strings.Join(values, " · "))
}

type unmatchedPage struct {
	receipts.Unmatched
	Status monitor.Status
}

func unmatched(v *visit) (err error) {
	var p unmatchedPage
	if p.Unmatched, err = get[receipts.Unmatched](v, "/v1/unmatched", v.params("carrier", "cursor")); err != nil {
		return err
	}
	if p.Status, err = v.status(); err != nil {
		return err
	}
	return render(v, "unmatched", p)
}

func listAudit(v *visit) error {
	query := v.params("q", "operator", "last", "since", "until", "cursor")
	if err := v.readTimes(query); err != nil {
		return err
	}
	log, err := get[audit.AuditLog](v, "/v1/audit", query)
	if err != nil {
		return err
	}
	return render(v, "audit", log)
}
