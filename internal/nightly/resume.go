package nightly

import "github.com/assort-dev/assort/internal/meta"

// mostTries keeps a build that brings its server down from doing so to every server in turn, for ever.
const mostTries = 3

// unfinished reports whether the newest of the latest builds is one of today's schedule that went down with its server, and is owed another try.
func (b *Builder) unfinished(latest []*meta.Build) bool {
	tries := 0
	for _, build := range latest {
		if !build.Scheduled || !build.Interrupted || build.Day != b.today() {
			break
		}
		tries++
	}
	return tries > 0 && tries < mostTries
}
