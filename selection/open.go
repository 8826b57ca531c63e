package selection

import "context"

// Open returns what a request sees and the Reader to read it with, for the
// packages that build their answers on selections.
func (s *Service) Open(ctx context.Context, scope Scope) (*View, *Reader, error) {
	view, err := s.deps.Open(ctx, scope)
	return view, s.deps.Reader, err
}
