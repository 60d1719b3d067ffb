package compat

import (
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/smsgw/smsgw/gateway/internal/core/admit"
	"github.com/smsgw/smsgw/gateway/internal/model/apikey"
	"github.com/smsgw/smsgw/gateway/internal/model/price"
	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
	"github.com/smsgw/smsgw/gateway/internal/model/request"
)

// noLimit is Jasmin's word for a quota that a user does not have.
const noLimit = `"ND"`

// billingError is an error of /balance or /rate, which unlike one of /send is a JSON string.
func billingError(status int, reason string) answer {
	text, _ := json.Marshal(reason) // any string can be
	return answer{status, string(text)}
}

// billingLogin checks a request's arguments and its password. The answer is for when it returns false.
func (e *Edge) billingLogin(r *http.Request, f fields, mandatory, optional []string) (request.Reader, answer, bool) {
	if err := f.checkNamed(mandatory, optional); err != nil {
		return request.Reader{}, billingError(http.StatusBadRequest, err.Error()), false
	}
	reader, err := e.login(r, f["username"], f["password"], apikey.Read)
	if err != nil {
		return reader, billingError(http.StatusForbidden, "Authentication failure for username:"+f["username"]), false
	}
	return reader, answer{}, true
}

// jasminBalance answers with JSON numbers, as Jasmin does. They are written exactly.
func (e *Edge) jasminBalance(r *http.Request, body []byte) answer {
	f, err := jasminFields(r, body)
	if err != nil {
		return billingError(http.StatusBadRequest, err.Error())
	}
	reader, refused, ok := e.billingLogin(r, f, []string{"username", "password"}, nil)
	if !ok {
		return refused
	}
	balance := noLimit
	if reader.Account.Prepaid {
		b, err := e.Engine.Credit.Balance(r.Context(), reader.Account.Name)
		if err != nil {
			return billingError(http.StatusServiceUnavailable, "The balance cannot be told at present, try again")
		}
		balance = b.Amount().String()
	}
	return answer{http.StatusOK, fmt.Sprintf(`{"balance": %s, "sms_count": %s}`, balance, noLimit)}
}

// jasminRate tells the price of one part, also to an account that could not pay it.
func (e *Edge) jasminRate(r *http.Request, body []byte) answer {
	f, err := jasminFields(r, body)
	if err != nil {
		return billingError(http.StatusBadRequest, err.Error())
	}
	optional := []string{"from", "coding", "content", "hex-content", "priority", "validity-period", "tags"}
	reader, refused, ok := e.billingLogin(r, f, []string{"to", "username", "password"}, optional)
	if !ok {
		return refused
	}
	o, err := f.jasminOrder(reader)
	if err != nil {
		return billingError(http.StatusBadRequest, err.Error())
	}
	o.Ask = nil // follow-ups are no part of a rate
	switch _, fault := e.Engine.Intake.DryRun(o); {
	case fault == nil:
	case fault.Code == refusal.NoRoute, fault.Code == refusal.InvalidRecipient:
		return billingError(http.StatusPreconditionFailed, "No route found")
	default:
		return billingError(http.StatusBadRequest, notAuthorized(f["username"], fault.Reason))
	}
	rate := price.Amount(0)
	listed := true
	if a := e.Engine.Settings().Account(reader.Account.Name); a != nil && a.Prices != nil {
		rate, listed = admit.PriceOf(a, o.To[0], 1, reader.Now)
	}
	if !listed {
		return billingError(http.StatusPreconditionFailed, "No route found")
	}
	return answer{http.StatusOK, fmt.Sprintf(`{"unit_rate": %v, "submit_sm_count": %d}`, rate, o.Message.Units)}
}
