package fault

import "fmt"

// SettingError is a fault in one setting. Path leads to it from the struct
// that was validated, as in "sources.0.features.revenue.fn", so that whoever
// read the file can name the line.
type SettingError struct{ Path, Problem string }

// Setting returns a SettingError.
func Setting(path, format string, args ...any) error {
	return &SettingError{Path: path, Problem: fmt.Sprintf(format, args...)}
}

func (e *SettingError) Error() string { return e.Path + ": " + e.Problem }
