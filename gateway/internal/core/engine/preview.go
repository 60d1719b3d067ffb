package engine

import (
	"github.com/smsgw/smsgw/gateway/internal/edge/pdu"
	"github.com/smsgw/smsgw/gateway/internal/model/request"
)

// Preview is where one message of an order would go.
type Preview struct {
	Route    string
	Carriers []string
	Refusal  *pdu.Refusal
}

// DryRun checks an order as Send does, apart from the account's limits, and records nothing.
func (e *Engine) DryRun(o *request.Order) ([]Preview, *pdu.Refusal) {
	e.book.Lock()
	defer e.book.Unlock()
	a := e.accounts[o.Message.Account]
	if a == nil {
		return nil, errNoAccount
	}
	request, refusal := e.vet(a, o)
	previews := make([]Preview, len(request))
	for i, s := range request {
		rule := e.routes.ByKey(s.Route)
		previews[i] = Preview{Route: rule.Name, Refusal: s.Refusal}
		for _, target := range rule.Carriers {
			previews[i].Carriers = append(previews[i].Carriers, target.Name)
		}
	}
	return previews, refusal
}
