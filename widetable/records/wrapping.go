package records

import "strings"

// unwrapCells takes off what exporters put around values. Few rows have any, and text is the row's.
func unwrapCells(cells []string, text string) {
	if strings.IndexByte(text, '\'') < 0 && strings.IndexByte(text, '=') < 0 && strings.IndexByte(text, 0) < 0 {
		return
	}
	for i, cell := range cells {
		if n := len(cell); n > 0 && (cell[0] == '\'' || cell[n-1] == '"' || cell[n-1] == 0) {
			cells[i] = unwrap(cell)
		}
	}
}

// unwrap drops the NULs that pad a field of fixed width, and the two guards
// against a spreadsheet's taking a value for a number: '007 and ="007".
func unwrap(cell string) string {
	cell = strings.TrimRight(cell, "\x00")
	if number, guarded := strings.CutPrefix(cell, "'"); guarded && isNumeric(number) && !strings.Contains(number, "'") {
		return number
	}
	if formula, guarded := strings.CutPrefix(strings.TrimLeft(cell, " "), `="`); guarded && formula != "" && strings.IndexByte(formula, '"') == len(formula)-1 {
		return formula[:len(formula)-1]
	}
	return cell
}
