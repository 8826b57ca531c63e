package copies

import (
	"context"

	"gorm.io/gorm"
)

// Standing is how one server stands that holds a copy, or should.
type Standing struct {
	Address string
	// InStep says that it has all that was acknowledged, and can be used.
	InStep bool
	// Problem is why it cannot be reached. Without one, a server that is not in step is being caught up.
	Problem error
}

// InStep reports whether a copy is in step as a transaction of the store sees it.
func (s *Set) InStep(tx *gorm.DB, c Copy) (bool, error) {
	if s.store == nil {
		return true, nil
	}
	entries, err := listEntries(tx)
	return inStep(entries, c.Token), err
}

// Status looks at the servers afresh, and changes nothing. It is empty for a
// lone server, and until something has been written.
func (s *Set) Status(ctx context.Context) (standings []Standing, err error) {
	if s.store == nil {
		return nil, nil
	}
	entries, err := listEntries(s.store.DB(ctx))
	if err != nil || len(entries) == 0 {
		return nil, err
	}
	for _, found := range s.survey(ctx) {
		if ready := inStep(entries, found.token); ready || found.wanted() {
			standings = append(standings, Standing{found.Address, ready, found.Down})
		}
	}
	return standings, nil
}
