package replay

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

// traffic returns four days of honest messages and then a run of 200 numbers within one second, as rows.
func traffic(row func(at time.Time, to int) string) (rows []string) {
	at := time.Date(2030, time.March, 1, 0, 0, 0, 0, time.UTC)
	for i := range 200 {
		at = at.Add(30 * time.Minute)
		rows = append(rows, row(at, 447100000000+i*7919*7919%500000000))
	}
	for i := range 200 {
		rows = append(rows, row(at.Add(time.Second), 994501230000+i))
	}
	return rows
}

func plainRow(at time.Time, to int) string { return fmt.Sprintf("%s,%d", at.Format(time.RFC3339), to) }

func run(t *testing.T, text string) (string, Summary) {
	t.Helper()
	var out strings.Builder
	s, err := Run(strings.NewReader(text), &out, Options{})
	if err != nil {
		t.Fatal(err)
	}
	return out.String(), s
}

func verdicts(out string) (blocked []bool) {
	for line := range strings.Lines(out) {
		if strings.HasSuffix(line, "block\n") || strings.HasSuffix(line, "allow\n") {
			blocked = append(blocked, strings.HasSuffix(line, "block\n"))
		}
	}
	return blocked
}

func TestRowsComeBackWithTheSameVerdictsHoweverTheFileWasSaved(t *testing.T) {
	clean, s := run(t, "accepted_at,to\n"+strings.Join(traffic(plainRow), "\n"))
	want := verdicts(clean)
	passed := slices.Index(want, true)
	if !strings.HasPrefix(clean, "accepted_at,to,verdict\n2030-03-01T00:30:00Z,447100000000,allow\n") || !strings.HasSuffix(clean, ",994501230199,block\n") ||
		passed < 200 || passed > 260 || s.Blocked != 400-passed || s.Learning != 144 || len(s.Incidents) != 1 {
		t.Fatalf("%d passed, with %+v", passed, s)
	}
	spreadsheet := traffic(func(at time.Time, to int) string { return fmt.Sprintf("'+%d; %s", to, at.Format(time.DateTime)) })
	if out, _ := run(t, "\ufeffTo;Accepted_At \r\n"+strings.Join(spreadsheet, "\r\n")+"\r\n;\r\n\r\n"); !slices.Equal(verdicts(out), want) {
		t.Errorf("a spreadsheet's file gives:\n%s", out)
	}

	export := traffic(func(at time.Time, to int) string { return "outbound,app,sent," + plainRow(at, to) + ",\"two\nlines\"" })
	slices.Reverse(export)
	others := "inbound,app,delivered,2030-03-09T00:00:00Z,994501230500,\noutbound,app,refused,2030-03-09T00:00:00Z,Bank,\noutbound,new,sent,2030-03-05T04:00:02Z,994501230500,\n"
	out, _ := run(t, "direction,account,state,accepted_at,to,text\n"+others+strings.Join(export, "\n"))
	got := verdicts(out)
	slices.Reverse(got)
	if !slices.Equal(got, append(want, false, false, false)) {
		t.Errorf("an export, newest first, gives:\n%s", out)
	}
}

func TestFaultIsNamedAndNothingIsPrinted(t *testing.T) {
	const first = "accepted_at,to\n2030-03-01T00:00:00Z,447700900123\n"
	for text, want := range map[string]string{
		"":                                       "must name the columns accepted_at and to",
		"time,to\n":                              "must name the columns accepted_at and to",
		first + "01/03/2030,447700900123":        `line 3: "01/03/2030" is not a time`,
		first + "2030-03-01T00:00:00Z,4.477E+11": `line 3: "4.477E+11" is not a number`,
		first + "2030-03-01T00:00:00Z":           "line 3: it has 1 cells, and the first line has 2",
		first + "INCOMPLETE: away":               "line 3: the export was cut short",
		first + `"open`:                          "line 3",
	} {
		var out strings.Builder
		if _, err := Run(strings.NewReader(text), &out, Options{}); err == nil || !strings.Contains(err.Error(), want) || out.Len() > 0 {
			t.Errorf("%q gives %v and %q", text, err, out.String())
		}
	}
}

func FuzzReplay(f *testing.F) {
	f.Add("accepted_at,to\n2030-03-01T00:00:00Z,447700900123\n1900000000.5,+881 612\n")
	f.Fuzz(func(t *testing.T, text string) {
		var out strings.Builder
		if _, err := Run(strings.NewReader(text), &out, Options{Country: "GB"}); (err == nil) != strings.Contains(out.String(), "verdict\n") {
			t.Errorf("it gives %v and %q", err, out.String())
		}
	})
}
