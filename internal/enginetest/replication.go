package enginetest

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/assort-dev/assort/internal/embedded"
)

// ReplicationVariable names the folder in which Debian's ClickHouse and ZooKeeper are unpacked.
const ReplicationVariable = "ASSORT_TEST_REPLICATION"

const loopback = "127.0.0.1"

// ZooKeeper starts one for this test, and returns its host:port.
func ZooKeeper(t testing.TB) string {
	t.Helper()
	jars := filepath.Join(Require(t, ReplicationVariable, "run make test on Debian"), "usr/share/java")
	var classPath []string
	for _, jar := range []string{"zookeeper", "zookeeper-jute", "slf4j-api", "slf4j-simple", "metrics-core", "snappy-java", "commons-io"} {
		classPath = append(classPath, filepath.Join(jars, jar+".jar"))
	}
	dir, port := t.TempDir(), freePorts(t, 1)[0]
	settings := fmt.Sprintf("dataDir=%s\nclientPortAddress=%s\nclientPort=%d\nadmin.enableServer=false\nforceSync=no\npreAllocSize=1024\n", dir, loopback, port)
	must(t, os.WriteFile(filepath.Join(dir, "zoo.cfg"), []byte(settings), 0o600))
	address := net.JoinHostPort(loopback, strconv.Itoa(port))
	serve(t, exec.Command("java", "-Xmx128m", "-XX:TieredStopAtLevel=1", "-Dzookeeper.jmx.log4j.disable=true", "-cp", strings.Join(classPath, ":"),
		"org.apache.zookeeper.server.ZooKeeperServerMain", filepath.Join(dir, "zoo.cfg")), func() bool {
		conn, err := net.Dial("tcp", address)
		if err != nil {
			return false
		}
		defer func() { _ = conn.Close() }() // it was only asked
		answer := make([]byte, len("Zookeeper version"))
		_, _ = conn.Write([]byte("srvr")) // a failure leaves the answer empty
		_ = conn.SetReadDeadline(time.Now().Add(5 * time.Second))
		_, _ = conn.Read(answer)
		return string(answer) == "Zookeeper version"
	})
	return address
}

// OldClickHouse is Debian's server, version 18.16. Unlike the embedded one it
// replicates, but it has only plain types, and assort's drivers cannot speak to it.
type OldClickHouse struct {
	root string
	port int
}

const oldSettings = `<yandex>
  <logger><level>warning</level><console>1</console></logger>
  <path>%[1]s/</path><tmp_path>%[1]s/tmp/</tmp_path><mark_cache_size>10000000</mark_cache_size>
  <listen_host>%[2]s</listen_host><tcp_port>%[3]d</tcp_port>
  <interserver_http_host>%[2]s</interserver_http_host><interserver_http_port>%[4]d</interserver_http_port>
  <zookeeper><node><host>%[2]s</host><port>%[5]s</port></node></zookeeper>
  <users_config>config.xml</users_config><profiles><default/></profiles><quotas><default/></quotas>
  <users><default><password/><networks><ip>%[2]s</ip></networks><profile>default</profile><quota>default</quota></default></users>
</yandex>`

// StartOldClickHouse starts a server for this test, on a ZooKeeper of its own starting.
func StartOldClickHouse(t testing.TB, keeper string) OldClickHouse {
	t.Helper()
	dir, ports := t.TempDir(), freePorts(t, 2)
	server := OldClickHouse{Require(t, ReplicationVariable, "run make test on Debian"), ports[0]}
	_, keeperPort, err := net.SplitHostPort(keeper)
	must(t, err)
	config := filepath.Join(dir, "config.xml")
	must(t, os.WriteFile(config, fmt.Appendf(nil, oldSettings, dir, loopback, ports[0], ports[1], keeperPort), 0o600))
	cmd := server.command("usr/sbin/clickhouse-server", "--config-file="+config)
	cmd.Dir = dir
	serve(t, cmd, func() bool { return server.client("SELECT 1").Run() == nil })
	return server
}

// Run returns what a statement prints.
func (s OldClickHouse) Run(t testing.TB, statement string) string {
	t.Helper()
	printed, err := s.client(statement).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", statement, err, printed)
	}
	return strings.TrimSpace(string(printed))
}

func (s OldClickHouse) client(statement string) *exec.Cmd {
	return s.command("usr/bin/clickhouse-client", "--host", loopback, "--port", strconv.Itoa(s.port), "--query", statement)
}

func (s OldClickHouse) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(s.root, program), args...)
	libraries, _ := filepath.Glob(filepath.Join(s.root, "usr/lib/*-linux-gnu")) // the pattern is sound
	for _, folder := range libraries {
		libraries = append(libraries, filepath.Join(s.root, "lib", filepath.Base(folder)))
	}
	cmd.Env = []string{"TZ=UTC", "LD_LIBRARY_PATH=" + strings.Join(libraries, ":")}
	return cmd
}

func freePorts(t testing.TB, n int) []int {
	t.Helper()
	ports, err := embedded.FreePorts(n)
	must(t, err)
	return ports
}

// serve runs a program until the test ends, and returns once it is ready.
func serve(t testing.TB, cmd *exec.Cmd, ready func() bool) {
	t.Helper()
	var log strings.Builder
	cmd.Stdout, cmd.Stderr = &log, &log
	must(t, cmd.Start())
	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait() // its log says why
		close(ended)
	}()
	stop := func() {
		_ = cmd.Process.Kill() // it may have ended already
		<-ended
	}
	t.Cleanup(stop)
	defer time.AfterFunc(3*time.Minute, stop).Stop()
	for !ready() {
		select {
		case <-ended:
			t.Fatalf("%s did not start:\n%s", cmd.Path, &log)
		case <-time.After(100 * time.Millisecond):
		}
	}
}
