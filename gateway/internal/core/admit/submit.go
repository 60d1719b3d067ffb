package admit

import (
	"cmp"
	"slices"
	"time"

	"github.com/smsgw/smsgw/correlate/timeline"
	"github.com/smsgw/smsgw/gateway/internal/core/join"
	"github.com/smsgw/smsgw/gateway/internal/model/content"
	"github.com/smsgw/smsgw/gateway/internal/model/refusal"
	"github.com/smsgw/smsgw/gateway/internal/model/request"
	"github.com/smsgw/smsgw/gateway/internal/model/settings"
	"github.com/smsgw/smsgw/gateway/internal/storage/db"
)

// joinTimeout is how long the next segment of a message that an application split may take and still count as the same message.
const joinTimeout = 10 * time.Minute

// dropsEarlyFrom is the first format in which a message may lose its text before it is final.
const dropsEarlyFrom = 2

// Submit takes the messages of one submit, each of which is accepted or refused by itself, except for want of credit. done is called
// once those that were accepted are on the disk, or with [db.ErrUnsure] if that will never be known.
func (g *Gate) Submit(account string, messages []Message, done func(error)) {
	s := &submit{gate: g, messages: messages}
	for again := true; again; again = g.AwaitCredit(&s.wait) {
		s.try(account, done)
	}
	if s.first == 0 {
		done(nil)
	}
}

func (s *submit) try(account string, done func(error)) {
	g, messages := s.gate, s.messages
	p := g.DB.Prefetch()
	if a := g.Settings.Load().Account(account); a != nil {
		s.request = Request{Account: a, Messages: messages}
		g.prefetch(p, &s.request)
		s.continuedGroup(p)
		s.joinable(p, &messages[0])
	}
	var closed *refusal.Refusal
	err := p.Update(func(tx *db.Tx) error {
		s.request.Account, closed = g.checkAccepting(account)
		if closed == nil {
			tx.BringsWork()
			s.admitAll(tx, done)
		}
		return nil
	})
	if err != nil {
		closed = g.Closed(false)
	}
	if closed != nil {
		for i := range messages {
			messages[i].Refusal = closed
		}
	}
}

// A submit is one call of [Gate.Submit].
type submit struct {
	gate     *Gate
	messages []Message
	request  Request     // of the message whose turn it is
	first    timeline.ID // that was accepted
	group    timeline.ID // of the earlier submit to several whose messages these are further segments of
	question *question   // if they must be answered
	wait     CreditWait
}

func (s *submit) admitAll(tx *db.Tx, done func(error)) {
	a := s.request.Account
	s.group = s.continuedGroup(tx)
	s.question = nil
	unpaid := s.checkCreditForAll(tx)
	if unpaid == ErrShort {
		return
	}
	for i := range s.messages {
		m := &s.messages[i]
		m.Account = a.Name
		s.request = Request{Account: a, Messages: s.messages[i : i+1]}
		if m.Refusal == nil {
			m.Refusal = unpaid
		}
		if m.Refusal == nil {
			m.Refusal = s.admit(tx, m)
		}
		if s.wait.needed != 0 {
			m.Refusal = nil
			return
		}
		if m.Refusal != nil {
			s.gate.refusals.sample(tx, a, *m.Envelope, m.Refusal)
		}
	}
	if s.first != 0 {
		s.question.record(tx)
		s.gate.Pacer.Answer(tx, a.Name, done)
	}
}

// checkCreditForAll keeps a submit to several from going only to those that the credit reaches. Its messages do not wait by themselves.
func (s *submit) checkCreditForAll(tx *db.Tx) *refusal.Refusal {
	a := s.request.Account
	if !a.Prepaid || len(s.messages) == 1 {
		return nil
	}
	all := &Request{Account: a, Messages: slices.Clone(s.messages)}
	for _, policy := range s.gate.policies {
		_ = policy.Check(tx, all) // for the prices, and who is left; each message is checked again by itself
	}
	if s.group == 0 && s.ask(tx, &s.messages[0], true) == nil {
		all.FollowUpPrice = s.question.followUpPrice()
	}
	s.gate.releaseCredit(tx, &s.wait)
	refused := s.wait.after(all, prepaid{credit: s.gate.Credit}.Check(tx, all))
	if refused == nil {
		s.wait.refused = ErrShort
	}
	return refused
}

// ask gives the submit its question, if it has none yet and m begins a message that must be answered.
func (s *submit) ask(tx *db.Tx, m *Message, begins bool) *refusal.Refusal {
	if s.question != nil {
		return nil
	}
	reader := request.NewReader(s.gate.Settings.Load(), s.request.Account, tx.Clock())
	ask, refused := reader.Policy(m.Escalation, m.SendAt)
	if refused == nil && begins {
		s.question = newQuestion(reader, s.request.Account, ask, m.Envelope, s.messages)
	}
	return refused
}

// admit records m, as a message or as a further segment of one, if the policies allow.
func (s *submit) admit(tx *db.Tx, m *Message) *refusal.Refusal {
	a := s.request.Account
	if m.Total > 0 && !join.MayRecut(tx) && !content.FitsPart(m.Content) {
		return content.SegmentTooLong()
	}
	r := s.joinable(tx, m)
	s.request.Joins, s.request.joined = r != nil, r
	if refused := s.ask(tx, m, r == nil); refused != nil {
		return refused
	}
	s.request.FollowUpParts = s.question.followUpParts()
	s.request.FollowUpPrice = s.question.followUpPrice()
	if refused := s.gate.admitOrWait(tx, &s.request, &s.wait); refused != nil || m.Refusal != nil {
		closeRepeat(tx, r, m.Refusal)
		return cmp.Or(m.Refusal, refused)
	}

	event := timeline.Event{Kind: timeline.KindSegment, Envelope: m.Envelope}
	if r == nil {
		r = tx.New()
		event.Kind = timeline.KindAccepted
	}
	if m.Total > 0 {
		event.Due = tx.Now().Add(joinTimeout)
	}
	m.ID = r.ID
	s.first = cmp.Or(s.first, r.ID)
	if len(s.messages) > 1 {
		m.Group = cmp.Or(s.group, s.first)
	}
	applyAccount(tx, m.Envelope, a)
	s.question.add(m)
	tx.Record(r, event)
	if m.mayRepeat {
		awaitSegments(tx, r)
	}
	return nil
}

// joinable returns the message that m is a further segment of, or nil.
func (s *submit) joinable(from db.Reader, m *Message) *db.Record {
	switch {
	case m.Total > 0 && len(s.messages) == 1:
		return join.Find(from, m.Envelope, timeline.Outbound, s.request.Account.Name)
	case s.group != 0:
		return join.FindInGroup(from, m.Envelope, s.request.Account.Name, s.group)
	default:
		return nil
	}
}

// continuedGroup returns the group that a submit to several brings further segments for, or zero.
// There can be only one, because the receipts of all recipients carry the one id of the response.
func (s *submit) continuedGroup(from db.Reader) (group timeline.ID) {
	if len(s.messages) == 1 || s.messages[0].Total == 0 {
		return 0
	}
	for i := range s.messages {
		if r := join.FindInGroup(from, s.messages[i].Envelope, s.request.Account.Name, group); r != nil {
			group = r.Group
		}
	}
	return group
}

// applyAccount gives a message what follows from its account.
func applyAccount(tx *db.Tx, m *timeline.Envelope, a *settings.Account) {
	m.DropText = a.DropText
	m.DropTextEarly = a.DropText && tx.Format() >= dropsEarlyFrom
	m.AccountValidity = a.ValiditySet && !m.OwnValidity
	if !m.OwnValidity {
		m.Expires = max(tx.Now(), m.SendAt).Add(a.Validity)
	}
}
