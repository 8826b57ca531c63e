package selection

import "context"

// Check reports the first fault in a rule, against the tags and pools being served. It selects nothing.
func (s *Service) Check(ctx context.Context, text string) error {
	view, err := s.deps.Open(ctx, Scope{Rules: []string{text}})
	if err == nil {
		_, err = view.Compile(text)
	}
	return err
}
