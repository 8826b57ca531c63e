package records

import (
	"regexp"
	"strings"

	"github.com/xuri/excelize/v2"
)

const (
	isoDate    = "yyyy-mm-dd"
	isoClock   = "hh:mm:ss"
	isoTime    = isoDate + " " + isoClock
	elapsed    = "[h]:mm:ss"
	noFormatID = 1 << 20 // unknown to excelize, which then gives the number as stored
)

var (
	// decoration is what a format shows besides the value: text, padding, colours and locales.
	decoration = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]]*\]`)
	zeroPadded = regexp.MustCompile(`^0[0 -]*0$`)
)

// simplifyFormats rewrites the number formats of a workbook in memory, so that
// excelize shows each cell's value and not its looks. Its row stream gives no
// other way to tell a date from a number.
func simplifyFormats(book *excelize.File) error {
	styles := book.Styles
	if styles == nil || styles.CellXfs == nil {
		return nil
	}
	custom := map[int]string{}
	if styles.NumFmts != nil {
		for _, format := range styles.NumFmts.NumFmt {
			custom[format.NumFmtID] = format.FormatCode
		}
	}
	ids := map[string]int{"": noFormatID}
	for i, style := range styles.CellXfs.Xf {
		var code string
		if id := style.NumFmtID; id != nil {
			if written, ok := custom[*id]; ok {
				code = simplifyCustom(written)
			} else {
				code = simplifyBuiltIn(*id)
			}
		}
		if _, ok := ids[code]; !ok {
			added, err := book.NewStyle(&excelize.Style{CustomNumFmt: &code})
			if err != nil {
				return err
			}
			ids[code] = *styles.CellXfs.Xf[added].NumFmtID
		}
		styles.CellXfs.Xf[i].NumFmtID = new(ids[code])
	}
	return nil
}

// simplifyCustom returns the format to show instead of code, or "" for none.
func simplifyCustom(code string) string {
	code, _, _ = strings.Cut(code, ";")
	bare := strings.ToLower(decoration.ReplaceAllString(code, ""))
	hasDate, hasClock := strings.ContainsAny(bare, "yd"), strings.ContainsAny(bare, "hs")
	switch {
	case strings.Contains(bare, "general") || strings.Contains(bare, "standard"):
		return ""
	case strings.Contains(strings.ToLower(code), "[h"):
		return elapsed
	case hasDate && hasClock && strings.Contains(bare, "s.0"):
		return isoTime + ".000"
	case hasDate && hasClock:
		return isoTime
	case hasClock:
		return isoClock
	case hasDate || strings.Contains(bare, "mmm"):
		return isoDate
	case zeroPadded.MatchString(bare):
		return code
	}
	return ""
}

// simplifyBuiltIn does the same for the numbered formats, East Asian and Thai ones included.
func simplifyBuiltIn(id int) string {
	within := func(low, high int) bool { return low <= id && id <= high }
	switch {
	case id == 22 || id == 77:
		return isoTime
	case id == 46 || id == 79:
		return elapsed
	case within(18, 21) || within(32, 33) || within(45, 47) || within(75, 80):
		return isoClock
	case within(14, 17) || within(27, 36) || within(50, 58) || within(71, 81):
		return isoDate
	}
	return ""
}
