package cells

import "regexp"

var settingAdvice = regexp.MustCompile("(; (set `|make them agree|convert them)| that can be read without a `format`).*$")

// Advised returns the text of a census's or a parser's error, with other advice
// in the place of that about the config, for someone who has no say in it.
func Advised(err error, advice string) string {
	return settingAdvice.ReplaceAllLiteralString(err.Error(), "; "+advice)
}
