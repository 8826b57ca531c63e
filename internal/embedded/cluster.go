package embedded

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"
)

// What every server of a Cluster has in its settings.
const (
	ClusterName = "shards"
	TwoDisks    = "two_disks" // a storage policy, whose disks are "first" and "second"
)

// Cluster is ClickHouse servers on this machine, as groups of copies, for
// tests. They share one user and password. Set its fields, and then AddGroups.
type Cluster struct {
	Options
	// Keeper is the host:port of a ZooKeeper, with which groups count as replicated.
	// The library registers replicated tables there, and cannot write to them.
	Keeper string

	Password string
	Groups   [][]*Member
}

// Member is one server of a Cluster.
type Member struct {
	Address string

	cluster *Cluster
	port    int
	server  *ClickHouse // nil while it is down
}

// User returns the name to log in with.
func (c *Cluster) User() string { return clickHouseUser }

// AddGroups starts more groups. The library reads its settings only as it
// starts, so the servers that were running are then restarted, one by one.
func (c *Cluster) AddGroups(ctx context.Context, groups, copies int) error {
	ports, err := FreePorts(groups * copies)
	if err != nil {
		return err
	}
	c.Password = cmp.Or(c.Password, rand.Text())
	old := slices.Concat(c.Groups...)
	var added []*Member
	for _, port := range ports {
		added = append(added, &Member{Address: net.JoinHostPort(loopback, strconv.Itoa(port)), cluster: c, port: port})
	}
	c.Groups = slices.AppendSeq(c.Groups, slices.Chunk(added, copies))
	var starting errgroup.Group
	for _, member := range added {
		starting.Go(func() error { return member.Start(ctx) })
	}
	err = starting.Wait()
	for _, member := range old {
		if err == nil && member.server != nil {
			member.Kill()
			err = member.Start(ctx)
		}
	}
	return err
}

// Kill ends every server at once.
func (c *Cluster) Kill() {
	for _, member := range slices.Concat(c.Groups...) {
		member.Kill()
	}
}

// Start brings the server up, with the data that it had, and knowing all of today's groups.
func (m *Member) Start(ctx context.Context) (err error) {
	if m.server != nil {
		return errors.New("the server is running")
	}
	config := clickHouseConfig{Port: m.port, Password: m.cluster.Password}
	if m.cluster.Keeper != "" {
		if config.KeeperHost, config.KeeperPort, err = net.SplitHostPort(m.cluster.Keeper); err != nil {
			return err
		}
	}
	for _, group := range m.cluster.Groups {
		var ports []int
		for _, member := range group {
			ports = append(ports, member.port)
		}
		config.Groups = append(config.Groups, ports)
	}
	m.server, err = startClickHouse(ctx, Options{Dir: m.Dir(), Log: m.cluster.Log}, config)
	return err
}

// Kill ends the server as kill -9 does. It stays down until Start.
func (m *Member) Kill() {
	if m.server != nil {
		m.server.kill()
		m.server = nil
	}
}

// Wipe kills the server and deletes its data.
func (m *Member) Wipe() error {
	m.Kill()
	return os.RemoveAll(m.Dir())
}

// Dir returns the folder of the server's data, settings and log.
func (m *Member) Dir() string { return filepath.Join(m.cluster.Dir, strconv.Itoa(m.port)) }

// PID returns the process id of a server that is running.
func (m *Member) PID() int { return m.server.PID() }
