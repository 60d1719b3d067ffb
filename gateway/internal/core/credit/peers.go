package credit

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/model/price"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// answerWithin is how long another journal has for a question. It does not outlast a takeover.
const answerWithin = 2 * time.Second

// Peers are the journals of a cluster.
type Peers interface {
	// Journals returns the numbers of them all, this one's too, as this node last saw them.
	Journals() []uint16
	// CountJournals returns how many those are, and at least one. It may be called in a transaction.
	CountJournals() int
	// AskCredit returns what [Escrow.Answer] says in another journal, or [ErrNoJournal]. It may put the question more than once.
	AskCredit(ctx context.Context, journal uint16, q Question) (Uses, error)
}

// ErrNoJournal reports a journal that the cluster does not have.
var ErrNoJournal = errors.New("the cluster has no such journal")

// A Question asks a journal what an account has used there. Nodes exchange it as JSON.
type Question struct {
	From    uint16 `json:"from"`
	Account string `json:"account"` // or "" for all that have a price list
	// Settle has the journal bring its share in the document up to date first, and hand over what the asker Wants of it.
	Settle bool         `json:"settle,omitempty"`
	Wants  price.Amount `json:"wants,omitempty"`
}

// Uses are one journal's, by account.
type Uses map[string]Use

// Answer answers a question for this journal.
func (e *Escrow) Answer(ctx context.Context, q Question) (Uses, error) {
	if q.Settle {
		if err := e.handOver(ctx, q); err != nil {
			return nil, err
		}
	}
	uses := make(Uses)
	e.options.DB.Do(func(tx *db.Tx) {
		if q.Account != "" {
			uses[q.Account] = useOf(tx, q.Account)
			return
		}
		for _, a := range e.options.Settings.Load().Accounts {
			if a.Prices != nil {
				uses[a.Name] = useOf(tx, a.Name)
			}
		}
	})
	return uses, nil
}

// handOver gives the asker what it wants or, so that it need not ask again at once, half of what is unused here.
// That goes straight into its share, since a third journal could draw it from the pool.
func (e *Escrow) handOver(ctx context.Context, q Question) error {
	if q.Wants > 0 {
		// The share may have been handed to this journal a moment ago.
		if err := e.options.Shared.CatchUp(ctx); err != nil {
			return err
		}
		if err := e.giveUp(q.Account, func(unused price.Amount) price.Amount { return max(q.Wants, unused/2) }); err != nil {
			return err
		}
	}
	return e.edit(ctx, e.options.Shared.EditWithoutWaiting, q.Account, func(x *edit) error {
		if q.Wants > 0 {
			x.grant(q.From, x.freed)
		}
		return nil
	})
}

// giveUp stops this journal from spending what wanted chooses of its unused share, or all of that if it is less.
// The next edit makes that known once it is on the disk, together with any refund that it came from.
func (e *Escrow) giveUp(name string, wanted func(unused price.Amount) price.Amount) error {
	return e.options.DB.Update(func(tx *db.Tx) error {
		known := e.account(tx, name)
		unused := known.share.unused(tx, name) - known.held
		amount := min(wanted(unused), unused)
		if amount <= 0 {
			return nil
		}
		// A journal that was restored from an older backup than the document has returned more than it knows.
		forgotten := max(known.share.Returned-returnedBy(tx, name), 0)
		tx.Record(tx.New(), timeline.Event{Kind: timeline.KindReturned, Envelope: &timeline.Envelope{Account: name}, Amount: int64(amount + forgotten)})
		return nil
	})
}

// A survey is what the journals have said to one question.
type survey struct {
	answers map[uint16]Uses
	gone    []uint16 // that the cluster does not have
	err     error    // why any others have not answered
}

// survey asks every journal at once: those that this node knows of, and any more that the caller does.
func (e *Escrow) survey(ctx context.Context, q Question, more []uint16) survey {
	journals := append(more, e.journal)
	if e.options.Peers != nil && e.options.DB.FormatInForce() >= db.MoneyFrom {
		journals = append(journals, e.options.Peers.Journals()...)
	}
	slices.Sort(journals)
	journals = slices.Compact(journals)
	answers := make([]Uses, len(journals))
	errs := make([]error, len(journals))
	var asking sync.WaitGroup
	for i, journal := range journals {
		asking.Go(func() { answers[i], errs[i] = e.ask(ctx, journal, q) })
	}
	asking.Wait()
	s := survey{answers: make(map[uint16]Uses)}
	for i, journal := range journals {
		switch {
		case errs[i] == nil:
			s.answers[journal] = answers[i]
		case errors.Is(errs[i], ErrNoJournal):
			s.gone = append(s.gone, journal)
		default:
			s.err = errors.Join(s.err, errs[i])
		}
	}
	return s
}

func (e *Escrow) ask(ctx context.Context, journal uint16, q Question) (Uses, error) {
	q.From = e.journal
	if journal == e.journal {
		return e.Answer(ctx, q)
	}
	if e.options.Peers == nil {
		return nil, ErrNoJournal
	}
	ctx, cancel := context.WithTimeout(ctx, answerWithin)
	defer cancel()
	uses, err := e.options.Peers.AskCredit(ctx, journal, q)
	if err != nil {
		return nil, fmt.Errorf("asking journal %d: %w", journal, err)
	}
	return uses, nil
}
