package admit

import (
	"context"
	"fmt"
	"slices"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/recent"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
	"github.com/smsgw/smsgw/index"
	"github.com/smsgw/smsgw/index/local"
)

// maxReportedSends keeps a report well within what NATS carries in one message. The rest go in the next.
const maxReportedSends = 4000

// Recall counts the messages that an account has sent within its periods. It is called before the gate opens, outside any transaction.
func (p *HandsetLimits) Recall(ctx context.Context, d *db.DB, a *settings.Account) error {
	var messages, texts []recent.Send // newest first
	stored := local.Index{DB: d.Store.Reader(), Source: d}
	var err error
	for m, failure := range stored.All(ctx, index.Query{Account: a.Name, Since: d.Clock().Add(-max(a.RecipientPeriod, a.RepeatPeriod))}) {
		if failure != nil {
			err = fmt.Errorf("reading what account %s has sent lately: %w", a.Name, failure)
		}
		if err != nil || len(messages) == recent.MaxSends {
			break
		}
		if m.Direction != timeline.Outbound || !m.Accepted() {
			continue
		}
		handset := recent.HandsetKey(a.Destination(m.To).Digits)
		messages = append(messages, recent.Send{Key: handset, At: m.AcceptedAt})
		if m.Total > 1 {
			texts = append(texts, recent.Send{Key: handset.WithText(splitText), At: m.AcceptedAt})
		}
		if m.TextSum != splitText {
			texts = append(texts, recent.Send{Key: handset.WithText(m.TextSum), At: m.AcceptedAt})
		}
	}
	d.Do(func(tx *db.Tx) {
		w := p.windows(a, tx.Now())
		refill(&w.messages, messages, tx.Now().Add(-a.RecipientPeriod))
		refill(&w.texts, texts, tx.Now().Add(-a.RepeatPeriod))
	})
	return err
}

func refill(w *recent.Window, newestFirst []recent.Send, after timeline.Time) {
	for _, s := range slices.Backward(newestFirst) {
		if s.At > after {
			w.Add(s)
		}
	}
	w.ReportAnew()
}

// Tidy frees the memory of accounts that have stopped sending, or that no longer have such limits.
func (p *HandsetLimits) Tidy(tx *db.Tx, s *settings.Snapshot) {
	for name := range p.accounts {
		if a := s.Account(name); a != nil && a.LimitsHandsets() {
			p.windows(a, tx.Now())
		} else {
			delete(p.accounts, name)
		}
	}
}

// Forget removes what is counted of a number, in every account.
func (p *HandsetLimits) Forget(digits string) {
	for _, w := range p.accounts {
		w.messages.Forget(recent.HandsetKey(digits))
		w.texts.Forget(recent.HandsetKey(digits))
	}
}

// HandsetReport is what one journal has sent for an account since its last report. Nodes exchange it as JSON.
type HandsetReport struct {
	Account  string        `json:"account"`
	Messages recent.Report `json:"messages,omitzero"`
	Texts    recent.Report `json:"texts,omitzero"`
}

// Report returns what the other journals have not been told.
func (p *HandsetLimits) Report() (reports []HandsetReport) {
	room := maxReportedSends
	for name, w := range p.accounts {
		r := HandsetReport{Account: name, Messages: w.messages.Report(room / 2), Texts: w.texts.Report(room / 2)}
		if sends := len(r.Messages.Sends) + len(r.Texts.Sends); sends > 0 {
			reports = append(reports, r)
			room -= sends
		}
	}
	return reports
}

// ReportAnew has the reports begin again with the oldest, for a journal that has just started.
func (p *HandsetLimits) ReportAnew() {
	for _, w := range p.accounts {
		w.messages.ReportAnew()
		w.texts.ReportAnew()
	}
}

// Hear takes what another journal reports of an account.
func (p *HandsetLimits) Hear(tx *db.Tx, journal uint16, a *settings.Account, r HandsetReport) {
	w := p.windows(a, tx.Now())
	w.messages.Hear(journal, r.Messages)
	w.texts.Hear(journal, r.Texts)
}
