package console

import (
	"net/url"

	"github.com/smsgw/smsgw/gateway/internal/edge/api/binds"
	"github.com/smsgw/smsgw/gateway/internal/edge/api/callbacks"
)

type callbacksPage struct {
	callbacks.CallbackAddress // with no Kind for a carrier that speaks SMPP
	binds.Binds
}

// carrierCallbacks shows where a supplier calls back, and leads to its latest requests at each node.
func carrierCallbacks(v *visit) error {
	name := v.r.PathValue("name")
	list, err := get[callbacks.Callbacks](v, "/v1/callbacks", nil)
	if err != nil {
		return err
	}
	var p callbacksPage
	for _, each := range list.Callbacks {
		if each.Carrier == name {
			p.CallbackAddress = each
		}
	}
	p.Binds, err = get[binds.Binds](v, "/v1/binds", url.Values{"side": {"carrier"}, "name": {name}})
	if err != nil {
		return err
	}
	return render(v, "callbacks", p)
}
