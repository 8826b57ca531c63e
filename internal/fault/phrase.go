package fault

import "fmt"

// Phrase is a message, or a part of one, with its values kept apart from its
// words, so that it can be said in another language. As an error it has no kind.
type Phrase struct {
	Format string
	Args   []any
}

// Say returns a Phrase. The format is that of fmt.Errorf.
func Say(format string, args ...any) *Phrase { return &Phrase{format, args} }

func (p *Phrase) Error() string { return fmt.Errorf(p.Format, p.Args...).Error() }

// Phrase makes a Phrase a Worded.
func (p *Phrase) Phrase() *Phrase { return p }

// Worded is an error that has kept its Phrase, as those of this package have.
type Worded interface {
	error
	Phrase() *Phrase
}
