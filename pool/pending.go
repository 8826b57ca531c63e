// Package pool keeps named, versioned selections, and serves their members.
package pool

import (
	"context"

	"github.com/assort-dev/assort/internal/fault"
)

// The sizes of pages of members and of changes.
const (
	DefaultPage = 1000
	MaxPage     = 100_000
)

// Service manages pools. Its methods take the actor from the context.
type Service struct{}

var errPending = fault.Unavailable("pools are not available yet")

func (s *Service) List(ctx context.Context, request ListRequest) ([]Summary, error) {
	return nil, errPending
}
func (s *Service) Get(ctx context.Context, name string) (*Pool, error) { return nil, errPending }
func (s *Service) Save(ctx context.Context, name string, draft Draft) (*Pool, error) {
	return nil, errPending
}
func (s *Service) Delete(ctx context.Context, name string) error { return errPending }

// Versions lists up to limit versions, newest first, below before if that is not 0.
func (s *Service) Versions(ctx context.Context, name string, before, limit int) ([]VersionInfo, error) {
	return nil, errPending
}
func (s *Service) Version(ctx context.Context, name string, version int) (*Version, error) {
	return nil, errPending
}

// Compare takes to = 0 for the latest version, and from = 0 for the published one, or else the one before to.
func (s *Service) Compare(ctx context.Context, name string, from, to int) (*Comparison, error) {
	return nil, errPending
}
func (s *Service) Restore(ctx context.Context, name string, request RestoreRequest) (*Pool, error) {
	return nil, errPending
}
func (s *Service) Preview(ctx context.Context, name string) (*Preview, error) { return nil, errPending }
func (s *Service) Publish(ctx context.Context, name string, request PublishRequest) (*Outcome, error) {
	return nil, errPending
}
func (s *Service) Unpublish(ctx context.Context, name string) error { return errPending }

// Approvals lists requests to publish, newest first: those of one pool, or for "" the pending ones of all.
func (s *Service) Approvals(ctx context.Context, name string) ([]Approval, error) {
	return nil, errPending
}
func (s *Service) Approve(ctx context.Context, name string, decision Decision) (*Outcome, error) {
	return nil, errPending
}
func (s *Service) Reject(ctx context.Context, name string, decision Decision) (*Approval, error) {
	return nil, errPending
}
func (s *Service) Members(ctx context.Context, request MembersRequest) (*Members, error) {
	return nil, errPending
}
func (s *Service) Changes(ctx context.Context, request ChangesRequest) (*Changes, error) {
	return nil, errPending
}

// AppendMembership appends to out the JSON of a Membership.
func (s *Service) AppendMembership(ctx context.Context, out []byte, request MembershipRequest) ([]byte, error) {
	return nil, errPending
}
