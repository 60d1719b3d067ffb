package console

import (
	"net/url"
	"slices"
	"strings"

	"github.com/smsgw/smsgw/gateway/internal/edge/api"
	"github.com/smsgw/smsgw/gateway/internal/edge/capture"
)

func binds(v *visit) error {
	list, err := get[api.Binds](v, "/v1/binds", v.params("side", "name", "state", "cursor"))
	if err != nil {
		return err
	}
	return render(v, "binds", list)
}

func bind(v *visit) error {
	kept, err := get[api.Capture](v, "/v1/binds/"+url.PathEscape(v.r.PathValue("id"))+"/pdus", v.params("limit"))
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
		if slices.Contains([]string{"system_id", "destination_addr", "message_id", "short_message", "message_payload"}, f.Name) {
			values = append(values, f.Value)
		}
	}
	return shorten(strings.Join(values, " · "))
}

type unmatchedPage struct {
	api.Unmatched
	Status api.Status
}

func unmatched(v *visit) (err error) {
	var p unmatchedPage
	if p.Unmatched, err = get[api.Unmatched](v, "/v1/unmatched", v.params("carrier", "cursor")); err != nil {
		return err
	}
	if p.Status, err = get[api.Status](v, "/v1/status", nil); err != nil {
		return err
	}
	return render(v, "unmatched", p)
}

func audit(v *visit) error {
	log, err := get[api.AuditLog](v, "/v1/audit", v.params("cursor"))
	if err != nil {
		return err
	}
	return render(v, "audit", log)
}
