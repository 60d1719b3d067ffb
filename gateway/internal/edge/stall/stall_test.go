package stall

import (
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"syscall"
	"testing"
	"testing/synctest"
	"time"
)

// write sends ten bytes to a peer that behaves as told, on a fake clock.
func write(t *testing.T, peer func(near, far net.Conn)) (written int, took time.Duration, err error) {
	synctest.Test(t, func(*testing.T) {
		pipe, far := net.Pipe()
		near := &conn{Conn: pipe, limit: time.Minute}
		time.Sleep(time.Hour) // a wait before the answer does not count
		began := time.Now()
		go peer(near, far)
		written, err = near.Write(make([]byte, 10))
		took = time.Since(began)
	})
	return written, took, err
}

func TestPeerThatStopsReadingIsDroppedAfterTheLimit(t *testing.T) {
	written, took, err := write(t, func(_, far net.Conn) { _, _ = far.Read(make([]byte, 3)) })
	if written != 3 || took < time.Minute || took > 66*time.Second || !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("%d bytes were written in %v: %v", written, took, err)
	}
}

func TestSlowButSteadyPeerGetsEverything(t *testing.T) {
	written, took, err := write(t, func(_, far net.Conn) {
		for range 10 {
			time.Sleep(59 * time.Second)
			_, _ = far.Read(make([]byte, 1))
		}
	})
	if written != 10 || err != nil {
		t.Errorf("%d bytes were written in %v: %v", written, took, err)
	}
}

func TestDeadlineEndsAWriteThatIsUnderWay(t *testing.T) {
	for _, left := range []time.Duration{0, time.Second, 20 * time.Second} {
		_, took, err := write(t, func(near, _ net.Conn) {
			time.Sleep(time.Second)
			_ = near.SetDeadline(time.Now().Add(left))
		})
		if took != time.Second+left || !errors.Is(err, os.ErrDeadlineExceeded) {
			t.Errorf("with %v left it ended after %v: %v", left, took, err)
		}
	}
}

func TestHTTPClientThatNeverReadsIsReset(t *testing.T) {
	ended := make(chan struct{})
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		defer close(ended)
		rows := make([]byte, 64<<10)
		for err := error(nil); err == nil; {
			_, err = w.Write(rows)
		}
	}))
	server.Listener = Listener(server.Listener, 100*time.Millisecond)
	server.Start()
	defer server.Close()
	client, err := net.Dial("tcp", server.Listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = client.Close() }()
	if _, err := io.WriteString(client, "GET / HTTP/1.1\r\nHost: gateway\r\n\r\n"); err != nil {
		t.Fatal(err)
	}
	select {
	case <-ended:
	case <-time.After(time.Minute):
		t.Fatal("the handler still writes")
	}
	if _, err := io.Copy(io.Discard, client); !errors.Is(err, syscall.ECONNRESET) {
		t.Errorf("the client reads on until %v, want a reset", err)
	}
}
