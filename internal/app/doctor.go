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
	"github.com/assort-dev/assort/internal/doctor"
)

func (o Options) subject(server *doctor.Running) *doctor.Subject {
	return &doctor.Subject{Config: o.Config, Data: o.DataDir(), Store: filepath.Join(o.DataDir(), storeFile), Server: server}
}

// Examine asks the process that has the data folder, which knows most. If there is
// none it looks for itself, as what is broken may keep one from starting.
func Examine(ctx context.Context, options Options) *doctor.Diagnosis {
	other := currentOwner(options.DataDir())
	if other == nil {
		return options.subject(nil).Examine(ctx)
	}
	asking, cancel := context.WithTimeout(ctx, doctor.Patience+10*time.Second)
	defer cancel()
	endpoint, diagnosis := localEndpoint(other.URL, other.Token), &doctor.Diagnosis{}
	err := client.New(func(context.Context) (client.Endpoint, error) { return endpoint, nil }).Get(asking, "/doctor", diagnosis)
	if err == nil {
		return diagnosis
	}
	diagnosis = options.subject(nil).Examine(ctx)
	if still := currentOwner(options.DataDir()); still != nil && still.PID == other.PID {
		diagnosis.Status = doctor.Failure
		diagnosis.Findings = append(diagnosis.Findings, doctor.Finding{
			Check: "server", Status: doctor.Failure, Fix: "read its log, and start it again",
			Detail: fmt.Sprintf("process %d has the data folder and does not answer: %v", other.PID, err),
		})
	}
	return diagnosis
}

// currentOwner returns nil unless a process has the folder and has said where it answers.
func currentOwner(dir string) (other *owner) {
	note, err := os.ReadFile(filepath.Join(dir, ownerFile))
	if err != nil || json.Unmarshal(note, &other) != nil {
		return nil
	}
	lock := flock.New(filepath.Join(dir, lockFile))
	defer lock.Close()
	if free, _ := lock.TryLock(); free { // the note of an owner that was killed
		return nil
	}
	return other
}
