package rollup

// Settled reports whether this process has finished refreshing a build's rollups.
func (s *Store) Settled(build int64) bool {
	last := s.last.Load()
	return last != nil && last.build == build
}
