// Package elastictest starts a real OpenSearch for tests.
//
// It uses the conda prefix that SMSGW_TEST_OPENSEARCH names. If there is none
// there, it installs one with micromamba, by default in the temporary folder.
package elastictest

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

const (
	version = "3.5.0"
	nobody  = 65534 // OpenSearch refuses to run as root
	timeout = 5 * time.Minute
)

// Start returns the URL of an empty server on loopback, which ends with the
// test. A start takes many seconds, so subtests should share one.
func Start(t testing.TB) string {
	t.Helper()
	prefix := cmp.Or(os.Getenv("SMSGW_TEST_OPENSEARCH"), filepath.Join(os.TempDir(), "smsgw-opensearch-"+version))
	home := filepath.Join(prefix, "libexec", "opensearch")
	dir, err := os.MkdirTemp("", "smsgw-opensearch-run-") // t.TempDir is closed to other users
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	must(t, install(prefix, home))
	must(t, os.CopyFS(dir+"/config", os.DirFS(home+"/config")))
	// The shipped options log to the installation, which is not ours to write.
	options := "-Xms512m\n-Xmx512m\n-XX:+UseSerialGC\n-XX:TieredStopAtLevel=1\n-javaagent:agent/opensearch-agent.jar\n-Djava.io.tmpdir=" + dir + "\n"
	must(t, os.WriteFile(dir+"/config/jvm.options", []byte(options), 0o644))
	log, err := os.Create(dir + "/output")
	must(t, err)
	defer func() { _ = log.Close() }()

	cmd := exec.Command(home+"/bin/opensearch", "-Ediscovery.type=single-node", "-Enetwork.host=127.0.0.1", "-Ehttp.port=0", "-Etransport.port=0",
		"-Enode.portsfile=true", "-Epath.data="+dir+"/data", "-Epath.logs="+dir+"/logs", "-Ecluster.routing.allocation.disk.threshold_enabled=false")
	cmd.Env = append(os.Environ(), "OPENSEARCH_JAVA_HOME="+prefix+"/lib/jvm", "OPENSEARCH_PATH_CONF="+dir+"/config", "OPENSEARCH_TMPDIR="+dir)
	cmd.Dir = dir
	cmd.Stdout = log
	cmd.Stderr = log
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if os.Geteuid() == 0 {
		must(t, exec.Command("chown", "-R", fmt.Sprint(nobody), dir).Run())
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	must(t, cmd.Start())
	ended := make(chan struct{})
	go func() { _ = cmd.Wait(); close(ended) }()
	t.Cleanup(func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL); <-ended })
	return await(t, dir, ended)
}

// install holds a lock, because the tests of several packages run at once.
func install(prefix, home string) error {
	lock, err := os.OpenFile(filepath.Clean(prefix)+".lock", os.O_CREATE|os.O_RDONLY, 0o644)
	if err != nil {
		return err
	}
	defer func() { _ = lock.Close() }()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return err
	}
	if _, err := os.Stat(home); err != nil {
		if out, err := exec.Command("micromamba", "create", "-qy", "-p", prefix, "--override-channels", "-c", "conda-forge", "opensearch="+version).CombinedOutput(); err != nil {
			return fmt.Errorf("installing OpenSearch with micromamba: %w\n%s", err, out)
		}
	}
	return errors.Join(os.MkdirAll(home+"/plugins", 0o755), os.MkdirAll(home+"/logs", 0o755))
}

// await waits until the server has recovered its state and said which port it took.
func await(t testing.TB, dir string, ended <-chan struct{}) string {
	t.Helper()
	for late := time.After(timeout); ; {
		address, _ := os.ReadFile(dir + "/logs/http.ports")
		output, _ := os.ReadFile(dir + "/output")
		if len(address) > 0 && strings.Contains(string(output), "indices into cluster_state") {
			return "http://" + strings.TrimSpace(string(address))
		}
		select {
		case <-ended:
			t.Fatalf("OpenSearch ended:\n%s", output)
		case <-late:
			t.Fatalf("OpenSearch did not start:\n%s", output)
		case <-time.After(100 * time.Millisecond):
		}
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
