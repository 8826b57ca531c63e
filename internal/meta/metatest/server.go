package metatest

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"
)

// ErrNotInstalled means that PostgreSQL's programs were not found.
var ErrNotInstalled = errors.New("PostgreSQL is not installed")

// Start runs a PostgreSQL on loopback that keeps nothing. Its locale does not
// sort by bytes, as that of most databases does not.
func Start(ctx context.Context) (url string, stop func(), err error) {
	programs, err := findPrograms()
	if err != nil {
		return "", nil, err
	}
	dir, err := os.MkdirTemp("", "assort-postgres-")
	if err != nil {
		return "", nil, err
	}
	defer func() {
		if err != nil {
			_ = os.RemoveAll(dir)
		}
	}()
	password := rand.Text()
	if err := os.WriteFile(filepath.Join(dir, "password"), []byte(password), 0o644); err != nil {
		return "", nil, err
	}
	var user *syscall.Credential
	if os.Geteuid() == 0 { // which PostgreSQL refuses to be
		const nobody = 65534
		user = &syscall.Credential{Uid: nobody, Gid: nobody}
		if err := os.Chown(dir, nobody, nobody); err != nil {
			return "", nil, err
		}
	}
	var log bytes.Buffer
	command := func(program string, args ...string) *exec.Cmd {
		cmd := exec.Command(filepath.Join(programs, program), append(args, "-D", "data")...)
		cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = dir, &log, &log, &syscall.SysProcAttr{Credential: user}
		return cmd
	}
	err = command("initdb", "--no-sync", "--username=assort", "--pwfile=password", "--auth=scram-sha-256",
		"--encoding=UTF8", "--locale=C", "--locale-provider=icu", "--icu-locale=en-US").Run()
	if err != nil {
		return "", nil, fmt.Errorf("initdb: %w\n%s", err, &log)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, err
	}
	address := listener.Addr().(*net.TCPAddr)
	listener.Close()
	server := command("postgres", "-h", "127.0.0.1", "-p", strconv.Itoa(address.Port), "-k", "", "-F", "-N", "500", "-c", "autovacuum=off")
	if err := server.Start(); err != nil {
		return "", nil, err
	}
	ended := make(chan struct{})
	go func() {
		_ = server.Wait() // its log says why
		close(ended)
	}()
	stop = func() {
		_ = server.Process.Signal(syscall.SIGQUIT) // it may have ended already
		<-ended
		_ = os.RemoveAll(dir)
	}
	url = fmt.Sprintf("postgres://assort:%s@%s/postgres?sslmode=disable", password, address)
	for {
		if conn, err := pgx.Connect(ctx, url); err == nil {
			_ = conn.Close(ctx)
			return url, stop, nil
		}
		select {
		case <-ended:
			return "", nil, fmt.Errorf("PostgreSQL ended:\n%s", &log)
		case <-ctx.Done():
			stop()
			return "", nil, ctx.Err()
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// findPrograms also looks where Debian puts them, which is off the PATH.
func findPrograms() (dir string, err error) {
	if initdb, err := exec.LookPath("initdb"); err == nil {
		initdb, err = filepath.EvalSymlinks(initdb)
		return filepath.Dir(initdb), err
	}
	if found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(found) > 0 {
		return filepath.Dir(found[len(found)-1]), nil
	}
	return "", ErrNotInstalled
}
