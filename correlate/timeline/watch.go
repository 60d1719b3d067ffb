package timeline

// A request that must be answered by a deadline has a record of its own beside
// its messages: its watch. The watch collects each handset's answer, and ends
// once, in one outcome.

// watchBit marks the id of a watch, which is otherwise its group's.
const watchBit = 1 << (journalBits - 1)

// Watch returns the id of the watch of the group with this id.
func (id ID) Watch() ID { return id | watchBit }

// Question is what a watch waits for.
type Question struct {
	Handsets        int      // how many different ones were asked
	Accept, Decline []string // in upper case; without Accept, any reply that does not decline accepts
	FollowUps       []byte   // what to send when it escalates; the timeline does not read it
	Reserved        int      // the parts of those that count against the account's caps until it ends; from format 2
	FirstToAccept   bool     // the first acceptance ends it; from format 2
	ReservedCredit  int64    // held for the price of the follow-ups until it ends, in millionths; from format 2
}

// Verdict is where one handset stands on a question. Its values are stored and never change.
type Verdict byte

// The verdicts.
const (
	Silent Verdict = iota
	Accepts
	Declines
	Unreachable // its message failed
	Withdrawn   // its message was cancelled, so it no longer counts
	verdicts
)

func (v Verdict) String() string {
	return [verdicts]string{"none", "accepted", "declined", "undeliverable", "withdrawn"}[v]
}

// Answer is one handset's verdict.
type Answer struct {
	Verdict Verdict
	Handset string
	Reply   ID // the inbound message, if there is one
	At      Time
}

// Outcome is how a watch ended. Its values are stored and never change.
type Outcome byte

// The outcomes.
const (
	Pending Outcome = iota
	AllAnswered
	PartialResponse
	NoResponse
	Acknowledged // through the API
	CalledOff
	FirstAccepted // from format 2
	outcomes
)

func (o Outcome) String() string {
	return [outcomes]string{"pending", "answered", "partial_response", "no_response", "acknowledged", "cancelled", "taken"}[o]
}

// Tally is the state of a watch.
type Tally struct {
	Answers   []Answer // by a message's Place, less one
	Outcome   Outcome
	FollowUps []ID // the groups that its outcome started
	TakenBy   int  // the place of the first to accept, if that is what the question waits for

	count     [verdicts]int
	decidedAt Time // since then, waiting longer is of no use
}

// Takes reports whether a verdict would change where a handset stands. An
// acceptance is final, so two answers count once; a handset may still accept after declining.
func (t *Tally) Takes(place int, v Verdict) bool {
	if t == nil || place < 1 || place > len(t.Answers) || v == Silent || v >= verdicts {
		return false
	}
	was := t.Answers[place-1].Verdict
	return was == Silent || (v == Accepts && was != Accepts) || (v == Declines && was == Unreachable)
}

// Result returns the outcome that the answers so far amount to.
func (t *Tally) Result() Outcome {
	switch asked := len(t.Answers) - t.count[Withdrawn]; {
	case t.TakenBy != 0:
		return FirstAccepted
	case asked == 0:
		return CalledOff
	case t.count[Accepts] == asked:
		return AllAnswered
	case t.count[Accepts] > 0:
		return PartialResponse
	default:
		return NoResponse
	}
}

// Taker returns the handset that was the first to accept, if that ended the watch.
func (t *Tally) Taker() string {
	if t.Outcome != FirstAccepted {
		return ""
	}
	return t.Answers[t.TakenBy-1].Handset
}

func (m *Message) countAnswer(e *Event) {
	t := m.Tally
	a := &t.Answers[e.Part]
	t.count[a.Verdict]--
	t.count[e.Verdict]++
	*a = Answer{Verdict: e.Verdict, Handset: e.Name, Reply: e.Other, At: e.At}
	switch {
	case t.TakenBy != 0:
	case m.Question.FirstToAccept && e.Verdict == Accepts && m.State == Awaiting:
		t.TakenBy = e.Part + 1
		t.decidedAt = e.At
	case t.count[Silent] == 0 && t.Result() != PartialResponse:
		t.decidedAt = e.At
	default:
		t.decidedAt = 0
	}
}

func (m *Message) ask() {
	m.Direction = Watch
	m.State = Awaiting
	m.Tally = &Tally{Answers: make([]Answer, m.Question.Handsets)}
	m.Tally.count[Silent] = m.Question.Handsets
}

func (m *Message) conclude(e *Event) {
	m.State = Closed
	m.FinalAt = e.At
	m.Tally.Outcome = e.Outcome
	m.Tally.FollowUps = e.Others
	if m.Hook != nil {
		m.owe(Notice{Kind: OutcomeNotice, At: e.At})
	}
}

// maxHandsets keeps a corrupt count from taking all memory.
const maxHandsets = 1 << 20
