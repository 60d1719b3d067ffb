package smpp

import (
	"context"
	"errors"
	"os"
	"testing"
	"testing/synctest"
	"time"
)

func TestFailedBindNamesItsCauseAndCloses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		failed := make(chan error, 1)
		open := func() (*peer, PDU) {
			smsc, conn := newPeer(t)
			go func() {
				_, err := new(Client).Open(t.Context(), conn)
				failed <- err
			}()
			return smsc, smsc.expect(CmdBindTransceiver, StatusOK)
		}

		smsc, bind := open()
		smsc.send(StatusAlreadyBound, bind.Sequence, new(BindResp))
		smsc.expectClose()
		if refused, ok := errors.AsType[*RefusedError](<-failed); !ok || refused.Status != StatusAlreadyBound {
			t.Errorf("a refused bind gives %v", refused)
		}

		smsc, _ = open()
		smsc.expectClose()
		if err := <-failed; !errors.Is(err, ErrTimeout) {
			t.Errorf("an unanswered bind gives %v", err)
		}
	})
}

func TestKeepaliveClosesOnlyASilentPeer(t *testing.T) {
	withClient(t, Client{}, func(t *testing.T, s *Session, smsc *peer) {
		for range 3 {
			heard := time.Now()
			if smsc.accept(CmdEnquireLink); time.Since(heard) < 25*time.Second || time.Since(heard) >= 30*time.Second {
				t.Fatalf("enquire_link came after %v", time.Since(heard))
			}
		}
		smsc.expect(CmdEnquireLink, StatusOK)
		smsc.expectClose()
		expectCause(t, s, ErrSilent)
	})
}

func TestPeerThatStopsReadingIsDropped(t *testing.T) {
	withClient(t, patient, func(t *testing.T, s *Session, _ *peer) {
		ended := submit(t, s)
		<-s.Context().Done()
		expectEnd(t, ended, InDoubt, nil)
		expectCause(t, s, os.ErrDeadlineExceeded)
	})
}

func TestUnbindWaitsForBothSidesAnswers(t *testing.T) {
	var held *Request
	withClient(t, Client{Handler: func(r *Request) { held = r }}, func(t *testing.T, s *Session, smsc *peer) {
		ended, unbound := submit(t, s), make(chan error)
		smsc.send(StatusOK, 1, new(DeliverSM))
		synctest.Wait()
		go func() { unbound <- s.Unbind(t.Context()) }()
		synctest.Wait()
		if err := s.Send(new(SubmitSM), nil); !errors.Is(err, ErrClosed) {
			t.Errorf("a Send during Unbind gives %v", err)
		}
		smsc.accept(CmdSubmitSM)
		expectEnd(t, ended, Accepted, nil)
		held.Reply(nil)
		smsc.expect(CmdDeliverSM.Response(), StatusOK)
		smsc.accept(CmdUnbind)
		if smsc.expectClose(); <-unbound != nil {
			t.Error("Unbind failed")
		}
	})
}

func TestUnbindGivesUpWithItsContext(t *testing.T) {
	withClient(t, Client{}, func(t *testing.T, s *Session, _ *peer) {
		ended := submit(t, s)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if err := s.Unbind(ctx); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("Unbind gives %v", err)
		}
		expectEnd(t, ended, InDoubt, ErrClosed)
	})
}

func TestPeersUnbindIsAnsweredAfterItsRequests(t *testing.T) {
	later := func(r *Request) { time.AfterFunc(time.Second, func() { r.Reply(nil) }) }
	withClient(t, Client{Handler: later}, func(t *testing.T, s *Session, smsc *peer) {
		ended := submit(t, s)
		smsc.expect(CmdSubmitSM, StatusOK)
		smsc.send(StatusOK, 1, new(DeliverSM))
		smsc.send(StatusOK, 2, new(Unbind))
		smsc.expect(CmdDeliverSM.Response(), StatusOK)
		smsc.expect(CmdUnbind.Response(), StatusOK)
		smsc.expectClose()
		expectEnd(t, ended, InDoubt, ErrUnbound)
	})
}

func TestClientReadsASloppyPDUAsFarAsItGoes(t *testing.T) {
	texts := make(chan string, 1)
	handler := func(r *Request) { texts <- string(r.Body.(*DeliverSM).UserData()); r.Reply(nil) }
	withClient(t, Client{Handler: handler}, func(t *testing.T, _ *Session, smsc *peer) {
		for _, tail := range []string{"02 'hi' 00", "09 'hi'", "02 'hi' 001e 00ff 'a'"} {
			smsc.write(frame("00000005", beforeLength+tail))
			if smsc.expect(CmdDeliverSM.Response(), StatusOK); <-texts != "hi" {
				t.Errorf("the text of %s was lost", tail)
			}
		}
	})
}

func TestClientAnswersWhatItDoesNotServe(t *testing.T) {
	withClient(t, Client{}, func(t *testing.T, _ *Session, smsc *peer) {
		smsc.send(StatusOK, 1, new(AlertNotification))
		smsc.send(StatusOK, 2, new(Outbind))
		smsc.ask(new(DeliverSM), StatusTemporaryAppError)
		smsc.ask(new(SubmitSM), StatusInvalidCommand)
		for _, sequence := range []uint32{0, 0xFFFFFFFF} {
			smsc.send(StatusOK, sequence, new(EnquireLink))
			if got := smsc.expect(CmdEnquireLink.Response(), StatusOK).Sequence; got != sequence {
				t.Errorf("sequence %#x is echoed as %#x", sequence, got)
			}
		}
	})
}
