package ingest

// Pause waits for the writes under way, and holds up the next until resume is
// called. Meanwhile every stream's table and its record agree.
func (v *Service) Pause() (resume func()) {
	for _, s := range v.streams {
		s.turn.Lock()
	}
	return func() {
		for _, s := range v.streams {
			s.turn.Unlock()
		}
	}
}
