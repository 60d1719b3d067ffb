package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/smsgw/smsgw/gateway"
	"github.com/smsgw/smsgw/gateway/internal/testing/rig"
	"github.com/smsgw/smsgw/index"
	"github.com/smsgw/smsgw/smpp"
	"github.com/smsgw/smsgw/smpp/sim"
)

func TestSecondProcessOnADataFolderIsRefused(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{})
	out, err := r.Run("serve")
	rig.Contains(t, fmt.Sprint(out, err), "in use by another smsgw", "exit status")
	r.Bind().ExpectNothingElse(r.Carrier)
	_, err = r.Run("search") // the first has kept its socket
	rig.Must(t, err)
}

func printed(r *rig.Rig, args ...string) string {
	r.T.Helper()
	out, err := r.Run(args...)
	if err != nil {
		r.T.Fatalf("smsgw %v: %v\n%s", args, err, out)
	}
	return out
}

func TestSearchAndShowPrintTablesAndJSON(t *testing.T) {
	t.Parallel()
	r := rig.Start(t, rig.Setup{})
	app := r.Bind()
	id, got := app.Submit(rig.SMS(handset, "Привет\x1b[2J\nthere")), r.Carrier.Take()
	got.Report(smpp.StateUndeliverable)
	app.ExpectReceipt(id, smpp.StateUndeliverable)
	m := r.Await(id, "undeliverable", "notified")
	newer := app.Submit(rig.SMS("447700900124", "newer"))

	table := printed(r, "search", "--to", "+44 7700 900123", "--since", "1h")
	rig.Contains(t, table, "STATE", id, "undeliverable", `Привет\x1b[2J\nthere`)
	rig.Equal(t, "lines", strings.Count(table, "\n"), 2)
	rig.Contains(t, printed(r, "search", "--limit", "1"), newer, "--cursor")
	rig.Contains(t, printed(r, "search", "--until", "2020-01-05 09:14"), "No message matches")
	rig.Contains(t, printed(r, "show", id), "carrier id "+got.ID, "notified", `Привет\x1b[2J\nthere`)

	var found struct{ Messages []index.Message }
	rig.Must(t, json.Unmarshal([]byte(printed(r, "search", "--json", "--carrier-id", got.ID)), &found))
	rig.Equal(t, "search --json", found.Messages, r.Search("to="+handset))
	rig.Equal(t, "show --json", rig.Decode[index.Message](t, rig.Answer{Body: printed(r, "show", "--json", id)}), m)

	for command, cause := range map[string]string{"show 0123": "no message", "search --state lost": "use scheduled", "search --since noonish": "not a time"} {
		out, err := r.Run(strings.Fields(command)...)
		rig.Contains(t, fmt.Sprint(out, err), cause, "exit status 1")
	}
	r.Stop()
	out, err := r.Run("search")
	rig.Contains(t, fmt.Sprint(out, err), "running", "exit status 1")
}

func TestRouteCommandExplainsWhereAndWhy(t *testing.T) {
	t.Parallel()
	r, a, _ := routed(t, rig.Setup{Rest: `
[[route]]
name = "us"
prefixes = ["1"]
carriers = ["b"]
` + aThenB + "name = \"uk\"\nprefixes = [\"44\"]\nstrip_prefix = \"44\"\nadd_prefix = \"0\""})
	args := []string{"route", "--account", rig.App, "+44 7700 900123"}
	rig.Contains(t, printed(r, args...), "Route us does not match", "Route uk matches: the recipient begins with 44", "to 07700900123")

	shares := func() []gateway.Candidate {
		return rig.Decode[gateway.Explanation](t, rig.Answer{Body: printed(r, append(args, "--json")...)}).Carriers
	}
	a.SetDown(true)
	r.AwaitLinks("a", 0)
	rig.Equal(t, "with one carrier down", shares(), []gateway.Candidate{
		{Name: "a", Tier: 1, Weight: 1, Health: "down"}, {Name: "b", Tier: 2, Weight: 1, Health: "ready", Percent: 100},
	})
	r.Stop()
	rig.Equal(t, "on paper", shares(), []gateway.Candidate{{Name: "a", Tier: 1, Weight: 1, Percent: 100}, {Name: "b", Tier: 2, Weight: 1}})
	out, err := r.Run("route", "--account", rig.App, "33199001234")
	rig.Contains(t, fmt.Sprint(out, err), "no route takes this message", "exit status 1")
}

func TestDemoPrintsItsTimelinesAndLeavesNothing(t *testing.T) {
	t.Parallel()
	demo, dir := exec.CommandContext(t.Context(), rig.Binary(), "demo", "--once"), t.TempDir()
	demo.Env = append(os.Environ(), "TMPDIR="+dir)
	out, err := demo.CombinedOutput()
	rig.Contains(t, string(out), "447700900123  delivered", "2 parts", "46701740605  delivered", sim.Undeliverable+"  undeliverable, error 001")
	rig.Contains(t, string(out), "price 0.09", "a margin of 0.067.", "Its balance is now 9999.758 EUR.")
	rig.Must(t, err)
	left, err := os.ReadDir(dir)
	rig.Must(t, err)
	rig.Equal(t, "files left", len(left), 0)
}

func TestSimulatorsNumbersMisbehaveAsItSays(t *testing.T) {
	t.Parallel()
	simulator := exec.CommandContext(t.Context(), rig.Binary(), "sim", "--listen", "127.0.0.1:0", "--delay", "1ms")
	out, err := simulator.StdoutPipe()
	rig.Must(t, err)
	rig.Must(t, simulator.Start())
	t.Cleanup(func() { _ = simulator.Wait() }) // it is killed when the test ends
	line, err := bufio.NewReader(out).ReadString('\n')
	rig.Must(t, err)
	address := strings.TrimSuffix(line[strings.LastIndex(line, " ")+1:], ".\n")

	r := rig.Start(t, rig.Setup{Carriers: []string{}, Rest: (&rig.Carrier{Address: address}).Table("sim")})
	app := r.Bind()
	for to, state := range map[string]smpp.MessageState{
		sim.Undeliverable: smpp.StateUndeliverable, sim.Expires: smpp.StateExpired, sim.Refused: smpp.StateRejected,
		sim.Throttled: smpp.StateDelivered, sim.Hasty: smpp.StateDelivered,
	} {
		app.ExpectReceipt(app.Submit(rig.SMS(to, "hello")), state)
	}
	app.ExpectReceipt(app.Submit(rig.SMS(sim.Replies, "hello")), smpp.StateDelivered)
	rig.Equal(t, "the answer", app.NextText(), "YES")
}

func TestBenchCarriesEveryMessageAndCleansUp(t *testing.T) {
	t.Parallel()
	r, dir := rig.New(t, rig.Setup{}), t.TempDir()
	rig.Contains(t, printed(r, "bench", "--messages", "2000", "--receipt-delay", "0s", "--dir", dir), "round trips a second", "MiB of memory")
	left, err := os.ReadDir(dir)
	rig.Must(t, err)
	rig.Equal(t, "what is left", len(left), 0)
}
