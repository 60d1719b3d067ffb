package story

import "github.com/smsgw/smsgw/correlate/timeline"

// AnswerRule says which replies to a question accept, and which decline.
func AnswerRule(accept, decline []string) string {
	switch {
	case len(accept) > 0 && len(decline) > 0:
		return "A reply that begins with " + list(accept, "or") + " accepts, and one that begins with " + list(decline, "or") + " declines."
	case len(accept) > 0:
		return "Only a reply that begins with " + list(accept, "or") + " accepts."
	case len(decline) > 0:
		return "A reply that begins with " + list(decline, "or") + " declines, and any other accepts."
	default:
		return "Any reply accepts, whatever it says, because the request has no accept or decline words."
	}
}

// Answering is what is known of one reply to a request.
type Answering struct {
	Question *timeline.Question // nil if the request has no deadline
	Counted  timeline.Verdict   // what the reply was counted as, if anything
	Before   timeline.Verdict   // where the handset stood until then
	OptedOut bool               // the reply opted the handset out
	Late     bool               // the wait had ended
}

// Why says why the reply counts as it does.
func (a Answering) Why() string {
	if a.Late && a.Counted != timeline.Silent {
		return a.rule() + " It came after the wait had ended, and so did not change the outcome."
	}
	return a.rule()
}

func (a Answering) rule() string {
	switch {
	case a.Counted == timeline.Declines && a.OptedOut:
		return "It is a stop word, so it declines, and it opted the handset out."
	case a.Counted == timeline.Declines:
		return "It begins with a decline word, or is a stop word."
	case a.Counted == timeline.Accepts && a.Question == nil:
		return "The request has no deadline, so any reply accepts, whatever it says."
	case a.Counted == timeline.Accepts && len(a.Question.Accept) == 0:
		return "The request has no accept words, so any reply accepts unless it begins with a decline word."
	case a.Counted == timeline.Accepts:
		return "It begins with an accept word."
	case a.Before == timeline.Accepts && a.OptedOut:
		return "It opted the handset out. The handset had accepted already, and that is final."
	case a.Before == timeline.Accepts:
		return "The handset had accepted already, and that is final."
	case a.Before == timeline.Declines:
		return "The handset had declined already, and only an acceptance changes that."
	case a.Before == timeline.Withdrawn:
		return "The message that it answers was cancelled."
	default:
		return "It begins with none of the request's accept or decline words."
	}
}
