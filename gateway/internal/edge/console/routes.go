package console

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"

	"github.com/smsgw/smsgw/gateway/config"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/configure"
)

// A trial says where a number goes now and, with a change, where it would go.
type trial struct {
	configure.ChangePreview
	Faults faults
}

func (v *visit) preview(asked configure.PreviewRequest) (configure.ChangePreview, error) {
	return ask[configure.ChangePreview](v, http.MethodPost, "/v1/settings/preview", must(json.Marshal(asked)))
}

// moveRoute is given the place and not a direction, so that a double click moves it once.
func moveRoute(v *visit) error {
	target := address("/v1/routes/"+url.PathEscape(v.r.PathValue("name")), v.params("position"))
	moved, err := ask[configure.Object](v, http.MethodPatch, target, []byte("{}"))
	if err != nil {
		return err
	}
	return v.done("/routes", kind{Kind: config.RouteKind}.inForce(moved, fmt.Sprintf("is number %d", moved.Meta.Position)))
}
