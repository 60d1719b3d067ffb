package smpp

import (
	"bytes"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestBindStateDecidesWhatIsServed(t *testing.T) {
	withServer(t, acceptAll, func(_ *testing.T, _ *Server, connect func() *peer) {
		for mode, want := range map[BindMode]Status{Transmitter: StatusOK, Transceiver: StatusOK, Receiver: StatusInvalidBindState} {
			app := connect()
			app.ask(new(SubmitSM), StatusInvalidBindState)
			app.ask(new(EnquireLink), StatusOK)
			app.ask(&Bind{Mode: mode}, StatusOK)
			app.ask(&Bind{Mode: mode}, StatusAlreadyBound)
			app.ask(new(DeliverSM), StatusInvalidCommand)
			for _, body := range []Body{new(SubmitSM), new(DataSM), new(SubmitMulti), new(QuerySM), new(CancelSM), new(ReplaceSM)} {
				app.ask(body, want)
			}
			app.ask(new(Unbind), StatusOK)
			app.expectClose()
		}
		app := connect()
		app.ask(&Bind{Password: "wrong"}, StatusInvalidPassword)
		app.expectClose()
	})
}

func TestNilHandlerRefusesInsteadOfPanicking(t *testing.T) {
	withServer(t, nil, func(_ *testing.T, _ *Server, connect func() *peer) {
		app := connect()
		app.ask(new(Bind), StatusOK)
		app.ask(new(SubmitSM), StatusInvalidCommand)
	})
}

func TestBindResponseFitsThePeersVersion(t *testing.T) {
	withServer(t, nil, func(t *testing.T, _ *Server, connect func() *peer) {
		for version, want := range map[byte]uint32{Version33: 0, Version34: 0x34, 0x50: 0x34} {
			response := connect().ask(&Bind{InterfaceVersion: version}, StatusOK).Body.(*BindResp)
			if got, _ := response.TLVs.Uint(TagSCInterfaceVersion); got != want || response.SystemID != "smsc" {
				t.Errorf("version %#x is answered with %+v", version, response)
			}
		}
	})
}

func TestReasonForARefusalGoesOnlyWhereATLVMayStand(t *testing.T) {
	refuse := func(r *Request) { r.RefuseWith(StatusCancelFailed, "too late") }
	withServer(t, refuse, func(t *testing.T, _ *Server, connect func() *peer) {
		for version, want := range map[byte]string{Version33: "", Version34: "\x00\x1d\x00\x09too late\x00"} {
			app := connect()
			app.ask(&Bind{InterfaceVersion: version}, StatusOK)
			for request, want := range map[Body]string{new(CancelSM): want, new(ReplaceSM): want, new(SubmitSM): ""} {
				if wire, _ := app.ask(request, StatusCancelFailed).AppendBinary(nil); string(wire[headerLength:]) != want {
					t.Errorf("version %#x: %v is refused with the body %q", version, request.Command(), wire[headerLength:])
				}
			}
		}
	})
}

func TestWhatAcceptSendsLeavesAfterTheBindResponse(t *testing.T) {
	withServer(t, nil, func(t *testing.T, srv *Server, connect func() *peer) {
		srv.Accept = func(s *Session, _ *Bind) (Handler, Status) {
			_ = s.Send(new(DeliverSM), func(Result) {})
			time.Sleep(time.Second)
			return nil, StatusOK
		}
		app := connect()
		app.ask(new(Bind), StatusOK)
		app.accept(CmdDeliverSM)
	})
}

func TestBadPDUIsRefusedAndBadStreamClosesOnlyItself(t *testing.T) {
	withServer(t, acceptAll, func(_ *testing.T, _ *Server, connect func() *peer) {
		app, other := connect(), connect()
		app.ask(new(Bind), StatusOK)
		other.ask(new(Bind), StatusOK)
		app.write(frame("00000004", beforeLength+"09 'hi'"))
		app.expect(CmdSubmitSM.Response(), StatusInvalidMessageLength)
		app.write(frame("00000111", "'anything'"))
		app.expect(CmdGenericNack, StatusInvalidCommand)
		app.ask(new(SubmitSM), StatusOK)

		app.write(octets("00000003"))
		app.expect(CmdGenericNack, StatusInvalidCommandLength)
		app.expectClose()
		other.ask(new(SubmitSM), StatusOK)
	})
}

func TestRequestGetsExactlyOneAnswer(t *testing.T) {
	handler := func(r *Request) { r.Reply(&SubmitSMResp{MessageID: "a\x00b"}); r.Refuse(StatusThrottled) }
	withServer(t, handler, func(_ *testing.T, _ *Server, connect func() *peer) {
		app := connect()
		app.ask(new(Bind), StatusOK)
		app.ask(new(SubmitSM), StatusSystemError)
		app.ask(new(EnquireLink), StatusOK)
	})
}

func TestStrangerGetsLittleTimeAndMemory(t *testing.T) {
	withServer(t, acceptAll, func(t *testing.T, srv *Server, connect func() *peer) {
		srv.MaxSessions = 2
		began, chatty, greedy := time.Now(), connect(), connect()
		connect().expectClose()

		greedy.write(octets("00001001"))
		greedy.expect(CmdGenericNack, StatusInvalidCommandLength)
		greedy.expectClose()
		for range 3 {
			time.Sleep(3 * time.Second)
			chatty.ask(new(EnquireLink), StatusOK)
		}
		if chatty.expectClose(); time.Since(began) != 10*time.Second {
			t.Errorf("an unbound peer stayed for %v", time.Since(began))
		}

		app := connect()
		app.ask(new(Bind), StatusOK)
		time.Sleep(20 * time.Second)
		app.ask(&SubmitSM{TLVs: TLVs{{TagMessagePayload, make([]byte, 65535)}}}, StatusOK)
	})
}

func TestPeerThatNeverReadsIsPushedBackThenDropped(t *testing.T) {
	var served atomic.Int64
	withServer(t, func(r *Request) { served.Add(1); r.Reply(nil) }, func(t *testing.T, _ *Server, connect func() *peer) {
		app := connect()
		app.ask(new(Bind), StatusOK)
		began := time.Now()
		_, err := app.Write(bytes.Repeat(frame("00000004", beforeLength+"00"), 10*maxOwed))
		// One batch of answers may be stuck in the write, and one more queued behind it.
		if err == nil || served.Load() > 2*maxOwed+1 || time.Since(began) != 30*time.Second {
			t.Errorf("%d requests were served, and the write gave %v after %v", served.Load(), err, time.Since(began))
		}
	})
}

func TestShutdownAnswersThenUnbinds(t *testing.T) {
	later := func(r *Request) { time.AfterFunc(time.Second, func() { r.Reply(nil) }) }
	withServer(t, later, func(t *testing.T, srv *Server, connect func() *peer) {
		app, stranger, done := connect(), connect(), make(chan error)
		app.ask(new(Bind), StatusOK)
		app.send(StatusOK, 2, new(SubmitSM))
		synctest.Wait()
		go func() { done <- srv.Shutdown(t.Context()) }()
		stranger.expectClose()
		app.expect(CmdSubmitSM.Response(), StatusOK)
		app.accept(CmdUnbind)
		if err := <-done; err != nil {
			t.Error(err)
		}
		connect().expectClose()
	})
}
