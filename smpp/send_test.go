package smpp

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestFullWindowRefusesSendAndHoldsCall(t *testing.T) {
	withClient(t, Client{Options: Options{Window: 1}}, func(t *testing.T, s *Session, smsc *peer) {
		first, second := submit(t, s), make(chan Result, 1)
		if err := s.Send(new(SubmitSM), nil); !errors.Is(err, ErrWindowFull) {
			t.Fatalf("a second Send gives %v", err)
		}
		brief, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if r := s.Call(brief, new(SubmitSM)); r.Outcome != NotSent {
			t.Fatalf("a Call that never had room ends as %+v", r)
		}
		go func() { second <- s.Call(t.Context(), new(QuerySM)) }()
		smsc.accept(CmdSubmitSM)
		smsc.accept(CmdQuerySM)
		expectEnd(t, first, Accepted, nil)
		expectEnd(t, second, Accepted, nil)
	})
}

func TestResponsesAreMatchedBySequenceAndCommand(t *testing.T) {
	withClient(t, Client{}, func(t *testing.T, s *Session, smsc *peer) {
		taken, throttled, nacked, nackedOK := submit(t, s), submit(t, s), submit(t, s), submit(t, s)
		var sequence [4]uint32
		for i := range sequence {
			sequence[i] = smsc.expect(CmdSubmitSM, StatusOK).Sequence
		}
		smsc.send(StatusOK, 999, new(SubmitSMResp))
		smsc.send(StatusOK, sequence[0], new(EnquireLinkResp))
		smsc.send(StatusInvalidCommand, 0, new(GenericNack))
		smsc.send(StatusOK, sequence[3], new(GenericNack))
		smsc.send(StatusQueueFull, sequence[2], new(GenericNack))
		smsc.send(StatusThrottled, sequence[1], new(SubmitSMResp))
		smsc.send(StatusOK, sequence[0], &SubmitSMResp{MessageID: "a"})
		smsc.send(StatusOK, sequence[0], &SubmitSMResp{MessageID: "again"})

		if id := expectEnd(t, taken, Accepted, nil).Body.(*SubmitSMResp).MessageID; id != "a" {
			t.Errorf("the id is %q", id)
		}
		for want, ended := range map[Status]<-chan Result{StatusThrottled: throttled, StatusQueueFull: nacked, StatusUnknownError: nackedOK} {
			if r := expectEnd(t, ended, Refused, nil); r.Status != want {
				t.Errorf("refused with %v, want %v", r.Status, want)
			}
		}
		smsc.ask(new(EnquireLink), StatusOK) // and none of the strays was answered
	})
}

func TestCloseTellsWrittenRequestsFromUnwritten(t *testing.T) {
	withClient(t, Client{}, func(t *testing.T, s *Session, _ *peer) {
		written := submit(t, s)
		synctest.Wait() // the write is stuck, since the peer does not read
		queued := submit(t, s)
		s.Close()
		expectEnd(t, written, InDoubt, ErrClosed)
		expectEnd(t, queued, NotSent, ErrClosed)
		if r := s.Call(t.Context(), new(SubmitSM)); r.Outcome != NotSent || !errors.Is(r.Err, ErrClosed) {
			t.Errorf("a Call after Close ends as %+v", r)
		}
	})
}

func TestUnencodableRequestTakesNoSlot(t *testing.T) {
	withClient(t, Client{Options: Options{Window: 1}}, func(t *testing.T, s *Session, smsc *peer) {
		if r := s.Call(t.Context(), &SubmitSM{ShortMessage: make([]byte, 255)}); r.Outcome != NotSent {
			t.Fatalf("it ends as %+v", r)
		}
		ended := submit(t, s)
		smsc.accept(CmdSubmitSM)
		expectEnd(t, ended, Accepted, nil)
	})
}

var patient = Client{Options: Options{ResponseTimeout: 8 * time.Second, EnquireInterval: time.Hour}}

func TestUnansweredRequestEndsInDoubtAndTheSessionLives(t *testing.T) {
	withClient(t, patient, func(t *testing.T, s *Session, smsc *peer) {
		began, ended := time.Now(), submit(t, s)
		late := smsc.expect(CmdSubmitSM, StatusOK)
		expectEnd(t, ended, InDoubt, ErrTimeout)
		if took := time.Since(began); took < 8*time.Second || took > 9*time.Second {
			t.Errorf("it took %v", took)
		}
		smsc.send(StatusOK, late.Sequence, new(SubmitSMResp))
		if smsc.ask(new(EnquireLink), StatusOK); len(ended) > 0 {
			t.Error("the late response ended the request again")
		}
	})
}

func TestSlowPeerThatAnswersInOrderTimesNothingOut(t *testing.T) {
	withClient(t, patient, func(t *testing.T, s *Session, smsc *peer) {
		skipped, all := submit(t, s), []<-chan Result{submit(t, s), submit(t, s), submit(t, s)}
		var sequences []uint32
		for range 4 {
			sequences = append(sequences, smsc.expect(CmdSubmitSM, StatusOK).Sequence)
		}
		for i, ended := range all {
			time.Sleep(6 * time.Second)
			smsc.send(StatusOK, sequences[i+1], new(SubmitSMResp))
			expectEnd(t, ended, Accepted, nil)
		}
		if len(skipped) == 0 {
			t.Fatal("the request that the peer passed over still waits")
		}
		expectEnd(t, skipped, InDoubt, ErrTimeout)
	})
}

func TestSequenceWrapsToOneAndSkipsThoseInFlight(t *testing.T) {
	withClient(t, Client{}, func(t *testing.T, s *Session, smsc *peer) {
		submit(t, s) // the bind had 1
		s.mu.Lock()
		s.window.sequence = maxSequence - 1
		s.mu.Unlock()
		for range 3 {
			submit(t, s)
		}
		for _, want := range []uint32{2, 0x7FFFFFFF, 1, 3} {
			if got := smsc.expect(CmdSubmitSM, StatusOK).Sequence; got != want {
				t.Errorf("sequence %#x, want %#x", got, want)
			}
		}
	})
}
