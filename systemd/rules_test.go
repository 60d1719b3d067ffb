//go:build integration

package systemd_test

import (
	"os/exec"
	"testing"
)

func TestOutsideAlertsFireWhenTheyShouldAndOnlyThen(t *testing.T) {
	t.Parallel()
	if out, err := exec.CommandContext(t.Context(), "promtool", "test", "rules", "testdata/rules.yml").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}
