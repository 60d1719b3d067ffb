package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/smsgw/smsgw/gateway/internal/core/credit"
	"github.com/smsgw/smsgw/gateway/internal/report/nodes"
)

// creditPath takes a [credit.Question] as JSON in the parameter q. It is a GET, so that one which is cut off is put again.
const creditPath = "/cluster/credit"

// Journals implements [credit.Peers].
func (h *hostedJournal) Journals() []uint16 { return h.session.latest.Load().journalNumbers() }

// CountJournals implements [credit.Peers].
func (h *hostedJournal) CountJournals() int { return max(len(h.session.latest.Load().Journals), 1) }

// AskCredit implements [credit.Peers].
func (h *hostedJournal) AskCredit(ctx context.Context, number uint16, q credit.Question) (uses credit.Uses, err error) {
	question, err := json.Marshal(q)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, creditPath+"?q="+url.QueryEscape(string(question)), nil)
	if err != nil {
		return nil, err
	}
	response, err := h.session.Ask(ctx, number, request)
	if errors.Is(err, nodes.ErrUnknown) {
		return nil, credit.ErrNoJournal
	} else if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, response.Body.Close()) }()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("its host answered %s", response.Status)
	}
	err = json.NewDecoder(response.Body).Decode(&uses)
	return uses, err
}

func (h *hostedJournal) serveCredit(w http.ResponseWriter, r *http.Request) {
	var q credit.Question
	if json.Unmarshal([]byte(r.URL.Query().Get("q")), &q) != nil {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	uses, err := h.Engine().Credit.Answer(r.Context(), q)
	if err != nil {
		h.log.Info("another journal cannot be given an account's credit at present", "other", q.From, "account", q.Account, "reason", err)
		w.WriteHeader(http.StatusServiceUnavailable)
		return
	}
	_ = json.NewEncoder(w).Encode(uses) // the asker has gone
}
