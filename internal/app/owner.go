package app

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/assort-dev/assort/internal/client"
	"github.com/assort-dev/assort/internal/config"
	"github.com/assort-dev/assort/internal/fault"
)

const (
	lockFile  = "lock"
	ownerFile = "owner.json"

	claimInterval = 10 * time.Millisecond
	// A wait shorter than this is not worth a word.
	quietWait = 2 * time.Second
)

// Role is what a process came to do. Later roles stay longer.
type Role int

// The roles.
const (
	Reading Role = iota
	Changing
	Building
	Serving
)

// hosts reports whether an owner in this role will stay long enough for a
// guest's work. A reader can always ask again, so any owner will do for it.
func (r Role) hosts(guest Role) bool { return guest == Reading || r > guest }

// owner is what the process that owns a data folder leaves there for others.
type owner struct {
	client.Endpoint
	Role   Role   `json:"role"`
	PID    int    `json:"pid"`
	Config string `json:"config"` // an absolute path
}

// folder is a data folder that this process owns.
type folder struct {
	path string
	lock *flock.Flock
}

// claim returns either the data folder, now owned, or an owner that can host
// the role. It waits out any other owner.
func claim(ctx context.Context, options Options, role Role) (*folder, *owner, error) {
	path, err := filepath.Abs(options.DataDir())
	if err != nil {
		return nil, nil, err
	}
	// A command run in the wrong place must not leave a folder there.
	if _, err := os.Stat(path); err != nil {
		if _, err := config.Load(options.Config); err != nil {
			return nil, nil, err
		}
	}
	if err := os.MkdirAll(path, 0o700); err != nil {
		return nil, nil, fmt.Errorf("make the data folder: %w", err)
	}
	f := &folder{path: path, lock: flock.New(filepath.Join(path, lockFile))}
	began, told := time.Now(), false
	for {
		locked, err := f.lock.TryLock()
		if err != nil {
			return nil, nil, fmt.Errorf("lock the data folder: %w", err)
		}
		if locked {
			f.withdraw() // the note of an owner that was killed
			return f, nil, nil
		}
		// An owner that is starting or stopping has no note.
		var other owner
		if note, err := os.ReadFile(f.file(ownerFile)); err == nil && json.Unmarshal(note, &other) == nil {
			if other.Role.hosts(role) {
				return nil, &other, nil
			}
			if other.Role == Serving {
				return nil, nil, fault.Conflict("process %d already serves %s; stop it, or choose another folder with --data", other.PID, path)
			}
		}
		if !told && time.Since(began) > quietWait {
			options.Log.Info("waiting for another assort command that is using the data folder", "folder", path)
			told = true
		}
		select {
		case <-ctx.Done():
			return nil, nil, context.Cause(ctx)
		case <-time.After(claimInterval):
		}
	}
}

func (f *folder) file(name string) string { return filepath.Join(f.path, name) }

// announce tells other processes where to send their requests.
func (f *folder) announce(self owner) error {
	note, err := json.Marshal(self)
	if err != nil {
		return err
	}
	return os.WriteFile(f.file(ownerFile), note, 0o600)
}

// withdraw takes the announcement back. A note that stays does no harm, since
// only a locked folder's is read.
func (f *folder) withdraw() { _ = os.Remove(f.file(ownerFile)) }
