package meta

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/assort-dev/assort/internal/fault"
)

// Server is a process that uses a PostgreSQL store.
type Server struct {
	ID        string
	Name      string
	Version   string
	Alone     string // why it cannot share the store; "" if it can
	Address   string // where the other servers reach it
	PublicKey string
	Settings  Digests `gorm:"serializer:json"`
	Revision  int     // of its config
	TermMs    int64   // 0 for DefaultTerm
	Draining  bool
	StartedMs int64
	SeenMs    int64
	SkewMs    int64

	// As of when it was read:
	SilentMs int64
	Leader   bool
}

func (s Server) term() time.Duration {
	return cmp.Or(time.Duration(s.TermMs)*time.Millisecond, DefaultTerm)
}

// Silent reports whether the server has let its term run out.
func (s Server) Silent() bool { return s.SilentMs > s.term().Milliseconds() }

// Digests stand for the sections of a config, by name.
type Digests map[string]string

func (d Digests) String() string {
	text, _ := json.Marshal(d) // text always encodes
	return string(text)
}

// Differences names the sections in which two configs differ.
func (d Digests) Differences(other Digests) []string {
	names := slices.Sorted(maps.Keys(d))
	names = slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(names, maps.Keys(other)))))
	return slices.DeleteFunc(names, func(name string) bool { return d[name] == other[name] })
}

// Join is Open for a process that answers from memory. On PostgreSQL it becomes one of
// the store's servers, if it fits in with those that are running, and leads if none
// does. A SQLite file is guarded by its data folder's lock.
func Join(ctx context.Context, location string, self Server) (*Store, error) {
	return opening(location, func(s *Store) error {
		if s.server == nil {
			return s.prepare(ctx)
		}
		self.ID, self.StartedMs = rand.Text(), time.Now().UnixMilli()
		c := newClaim(s.server, self)
		if err := c.using(ctx, func(conn *pgx.Conn) error { return s.enrol(ctx, conn, c) }); err != nil {
			return err
		}
		s.claim = c
		if err := c.confirm(ctx); err != nil {
			return err
		}
		go c.keep()
		_, err := s.TakeLead(ctx, s.prepare) // with the last writes of the leader before
		return err
	})
}

// enrol brings the schema up to date and adds the claim's row, while no other process does either.
func (s *Store) enrol(ctx context.Context, conn *pgx.Conn, c *claim) error {
	const lock = "(hashtext('assort join'), hashtext(COALESCE(current_schema(), '')))"
	if _, err := conn.Exec(ctx, "SELECT pg_advisory_lock"+lock); err != nil {
		return err
	}
	self := *c.self.Load()
	if err := s.awaitRoom(ctx, self); err != nil {
		return err
	}
	if err := s.prepare(ctx); err != nil {
		return err
	}
	// One that listens on every interface is reached by that which leads to the database.
	if host, port, _ := net.SplitHostPort(self.Address); net.ParseIP(host).IsUnspecified() {
		if host, _, _ = net.SplitHostPort(conn.PgConn().Conn().LocalAddr().String()); host == "" {
			host = "127.0.0.1"
		}
		self.Address = net.JoinHostPort(host, port)
	}
	_, err := conn.Exec(ctx, `INSERT INTO servers (id, name, version, alone, address, public_key, settings, revision, draining, started_ms, term_ms, seen_ms, skew_ms)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, false, $9, $10, `+databaseNow+", 0)",
		self.ID, self.Name, self.Version, self.Alone, self.Address, self.PublicKey, self.Settings.String(), self.Revision, self.StartedMs, c.term.Milliseconds())
	if err == nil {
		_, err = conn.Exec(ctx, "SELECT pg_advisory_unlock"+lock)
	}
	return err
}

// awaitRoom waits out the servers that stand in self's way and prove to be dead, and refuses if one lives.
func (s *Store) awaitRoom(ctx context.Context, self Server) error {
	found, known, err := s.Schema(ctx)
	if err != nil || found > known || !s.DB(ctx).Migrator().HasTable("servers") {
		return err
	}
	const pause = Beat / 10
	for first, watched := int64(0), time.Duration(0); ; watched += pause {
		if watched > 0 {
			time.Sleep(pause)
		}
		others, err := s.Servers(ctx)
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(others, Server.Silent); i >= 0 {
			// One that was only cut off has to join again, and so is held against this one.
			if watched >= Settling {
				err = s.DB(ctx).Exec("DELETE FROM servers WHERE id = ? AND seen_ms = ?", others[i].ID, others[i].SeenMs).Error
			}
			if err != nil {
				return err
			}
			continue
		}
		refusal := admit(self, others, found < known)
		if refusal == nil {
			return nil
		}
		// A second beat gives the others time to read a config file that has just been edited.
		latest := slices.MaxFunc(others, func(a, b Server) int { return cmp.Compare(a.SeenMs, b.SeenMs) }).SeenMs
		if first = cmp.Or(first, latest); latest-first >= 2*Beat.Milliseconds() {
			return refusal
		}
	}
}

// admit returns why self cannot run beside the others, or nil.
func admit(self Server, others []Server, upgrades bool) error {
	if len(others) == 0 {
		return nil
	}
	newest := slices.MaxFunc(others, func(a, b Server) int { return a.Revision - b.Revision })
	switch {
	case self.Alone != "":
		return fault.Conflict("another assort process, %s, is using this database, and this one cannot share it: %s", newest.Name, self.Alone)
	case newest.Alone != "":
		return fault.Conflict("another assort process, %s, is using this database, and cannot share it: %s", newest.Name, newest.Alone)
	case upgrades:
		return fault.Conflict("this assort has to upgrade the schema, which %s (version %s) is using; stop all servers, then start the new ones", newest.Name, newest.Version)
	case self.Revision > newest.Revision, slices.ContainsFunc(others, func(other Server) bool { return maps.Equal(self.Settings, other.Settings) }):
		return nil
	}
	return fault.Conflict("the config differs from that of the running server %s in: %s; give every server the same or, to change it one server at a time, set servers.revision to %d",
		newest.Name, strings.Join(self.Settings.Differences(newest.Settings), ", "), newest.Revision+1)
}

// Servers lists the processes that use a PostgreSQL store, oldest first. One that
// died is among them until it is replaced as the leader, or another joins.
func (s *Store) Servers(ctx context.Context) (servers []Server, err error) {
	if s.server == nil {
		return nil, nil
	}
	err = s.DB(ctx).Raw("SELECT *, " + databaseNow + " - seen_ms AS silent_ms, id IN (SELECT owner FROM instances) AS leader FROM servers ORDER BY started_ms, id").Scan(&servers).Error
	if err != nil {
		return nil, fmt.Errorf("list the servers: %w", err)
	}
	return servers, nil
}

// ServerID returns this process's Server.ID, or "" if it has not joined a PostgreSQL store.
func (s *Store) ServerID() string {
	if s.claim == nil {
		return ""
	}
	return s.claim.id
}

// Announce changes what this process says of itself: its Draining or its Settings.
func (s *Store) Announce(edit func(self *Server)) {
	for s.claim != nil {
		old := s.claim.self.Load()
		next := *old
		if edit(&next); s.claim.self.CompareAndSwap(old, &next) {
			return
		}
	}
}
