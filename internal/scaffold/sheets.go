package scaffold

import (
	"errors"

	"github.com/assort-dev/assort/internal/fault"
	"github.com/assort-dev/assort/widetable"
	"github.com/assort-dev/assort/widetable/records"
)

// lookAtSheets returns a file's table or, for a workbook with several, those of
// its sheets. A sheet that is no table, such as one of notes, is passed over.
func lookAtSheets(input widetable.Input, look func(widetable.Input) (*table, error)) (tables []*table, notes []string, err error) {
	sheets, _ := records.Sheets(input.Path) // anything wrong shows when the file is read
	if input.Sheet != "" || len(sheets) < 2 {
		t, err := look(input)
		return []*table{t}, nil, err
	}
	var firstErr error
	for _, input.Sheet = range sheets {
		switch t, err := look(input); {
		case errors.Is(err, fault.ErrInvalid):
			if notes = append(notes, "left out: "+err.Error()); firstErr == nil {
				firstErr = err
			}
		case err != nil:
			return nil, nil, err
		case len(t.columns) < 2:
			notes = append(notes, "left out: "+t.given+" has only one column")
		default:
			t.optional, tables = true, append(tables, t)
		}
	}
	if len(tables) == 0 {
		return nil, nil, errors.Join(fault.Invalid("no sheet of %s holds a table; if one does, name it with --sheet", input.Path), firstErr)
	}
	return tables, notes, nil
}
