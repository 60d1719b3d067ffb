package recent

import (
	"testing"

	"github.com/smsgw/smsgw/correlate/timeline"
)

var one, other = HandsetKey("447700900001"), HandsetKey("447700900002")

func want(t *testing.T, what string, got, want int) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %d, want %d", what, got, want)
	}
}

func TestSendsLeaveTheWindowOneByOne(t *testing.T) {
	var w Window
	for at := range timeline.Time(3) {
		w.Add(Send{Key: one, At: 10 + at})
	}
	for upTo, left := range []int{3, 2, 1, 0} {
		w.Expire(9 + timeline.Time(upTo))
		want(t, "the count", w.Count(one), left)
	}
}

func TestFullWindowForgetsItsOldest(t *testing.T) {
	var w Window
	w.Add(Send{Key: one})
	for range MaxSends {
		w.Add(Send{Key: other})
	}
	want(t, "the oldest", w.Count(one), 0)
	want(t, "the sends", len(w.own), MaxSends)
}

func TestReportThatBeginsAnewCountsNothingTwice(t *testing.T) {
	var here, there Window
	for range 5 {
		here.Add(Send{Key: one, At: 1})
	}
	for _, heard := range []int{3, 5, 5} {
		there.Hear(1, here.Report(3))
		want(t, "heard", there.Count(one), heard)
	}
	here.ReportAnew()
	there.Hear(1, here.Report(3))
	there.Hear(1, here.Report(3))
	want(t, "heard again", there.Count(one), 5)
	want(t, "what is passed on of another journal's", len(there.Report(9).Sends), 0)
}

func TestForgottenHandsetIsNeitherCountedNorReported(t *testing.T) {
	var w Window
	w.Add(Send{Key: one})
	w.Add(Send{Key: other})
	w.Report(9)
	w.Add(Send{Key: one.WithText(7)})
	w.Add(Send{Key: other.WithText(7)})
	w.Hear(2, Report{Sends: []Send{{Key: one}}})
	w.Forget(one)
	want(t, "its counts", w.Count(one)+w.Count(one.WithText(7)), 0)
	want(t, "another's", w.Count(other)+w.Count(other.WithText(7)), 2)
	if sends := w.Report(9).Sends; len(sends) != 1 || sends[0].Key != other.WithText(7) {
		t.Errorf("the report has %v", sends)
	}
}
