package embedded

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	driver "github.com/ClickHouse/clickhouse-go/v2"

	"github.com/assort-dev/assort/internal/clickhouse"
)

const clickHouseUser = "assort"

// ClickHouse is a running ClickHouse server. Its fields hold across restarts.
type ClickHouse struct {
	*supervisor

	Address  string // host:port of the native protocol
	User     string
	Password string
}

// StartClickHouse installs ClickHouse if needed, starts it, and returns when it
// serves. The context bounds only the start; the server runs until Stop.
func StartClickHouse(ctx context.Context, options Options) (*ClickHouse, error) {
	ports, err := FreePorts(1)
	if err != nil {
		return nil, err
	}
	return startClickHouse(ctx, options, clickHouseConfig{Port: ports[0]})
}

func startClickHouse(ctx context.Context, options Options, config clickHouseConfig) (*ClickHouse, error) {
	options, err := options.resolve(0o700)
	if err != nil {
		return nil, fmt.Errorf("prepare ClickHouse's folder: %w", err)
	}
	library, err := installClickHouse(ctx, options.Log)
	if err != nil {
		return nil, fmt.Errorf("install the embedded ClickHouse: %w", err)
	}
	server, err := launchClickHouse(ctx, options, library, config)
	if err != nil {
		return nil, fmt.Errorf("start ClickHouse: %w", err)
	}
	if err := server.Ready(ctx); err != nil {
		return nil, errors.Join(err, server.Stop())
	}
	return server, nil
}

func launchClickHouse(ctx context.Context, options Options, library string, config clickHouseConfig) (*ClickHouse, error) {
	program, err := self()
	if err != nil {
		return nil, err
	}
	held, err := claim(ctx, options)
	if err != nil {
		return nil, err
	}
	config.Dir = options.Dir
	if config.Password == "" {
		config.Password, err = keptPassword(filepath.Join(options.Dir, "password"))
	}
	if err == nil {
		err = config.write()
	}
	if err != nil {
		held.Close()
		return nil, err
	}

	server := &ClickHouse{
		Address:  net.JoinHostPort(loopback, strconv.Itoa(config.Port)),
		User:     clickHouseUser,
		Password: config.Password,
	}
	server.supervisor, err = supervise(options, held, engine{
		name:  "ClickHouse",
		probe: server.ping,
		harm:  server.awaitFailedWrite,
		command: func(ctx context.Context) *exec.Cmd {
			cmd := command(ctx, program, library, options.Dir)
			cmd.Args[0] = hostName
			cmd.Dir = filepath.Join(options.Dir, "files") // where file() looks for relative names
			cmd.Env = []string{"HOME=" + options.Dir, "TZ=UTC", "JE_MALLOC_CONF=" + allocatorSettings}
			return cmd
		},
	})
	return server, err
}

// keptPassword reads the password from its file, generating it the first time.
func keptPassword(path string) (string, error) {
	kept, err := os.ReadFile(path)
	if len(kept) > 0 || (err != nil && !errors.Is(err, os.ErrNotExist)) {
		return string(kept), err
	}
	password := rand.Text()
	return password, os.WriteFile(path, []byte(password), 0o600)
}

func (c *ClickHouse) open() (driver.Conn, error) {
	return driver.Open(&driver.Options{
		Addr:        []string{c.Address},
		Auth:        driver.Auth{Username: c.User, Password: c.Password},
		DialTimeout: 5 * time.Second,
	})
}

// ping logs in, so a stranger on the same port cannot pass for this server.
func (c *ClickHouse) ping(ctx context.Context) error {
	conn, err := c.open()
	if err != nil {
		return err
	}
	defer conn.Close()
	return conn.Ping(ctx)
}

// awaitFailedWrite watches for what the library only counts: it goes on after a
// failed write, and puts a part that is cut short in the place of those that it
// merged. They stay on disk for 10 seconds or more, and a start goes back to them.
func (c *ClickHouse) awaitFailedWrite(ctx context.Context) error {
	conn, err := c.open()
	if err != nil {
		return err
	}
	defer conn.Close()
	for sleep(ctx, time.Second) == nil {
		var failed uint64
		err := conn.QueryRow(ctx, "SELECT sum(value) FROM system.events WHERE event = '"+clickhouse.FailedWrites+"'").Scan(&failed)
		if err == nil && failed > 0 {
			return errors.New("a write to its disk failed, so it must check its files; free some space, or raise the quota")
		}
	}
	return nil
}
