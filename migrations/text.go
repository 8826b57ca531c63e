package migrations

import (
	"io/fs"
	"regexp"
	"strings"
	"sync"
	"testing/fstest"
)

// ForPostgres returns Files with the types that mean in PostgreSQL what they do
// in SQLite: text sorts by its bytes whatever the database's locale, and an integer has 64 bits.
func ForPostgres() fs.FS {
	types, files := strings.NewReplacer(" TEXT", ` TEXT COLLATE "C"`, " INTEGER", " BIGINT"), fstest.MapFS{}
	each(func(name, text string) { files[name] = &fstest.MapFile{Data: []byte(types.Replace(text))} })
	return files
}

// Tables returns the tables that hold data, which the lists of running servers and of ClickHouse's copies are not.
// They are in the order of their making, so each comes after those that it refers to.
var Tables = sync.OnceValue(func() (tables []string) {
	each(func(_, text string) {
		for _, found := range regexp.MustCompile(`CREATE TABLE (\w+)`).FindAllStringSubmatch(text, -1) {
			if found[1] != "servers" && found[1] != "copies" {
				tables = append(tables, found[1])
			}
		}
	})
	return tables
})

// each cannot fail, as the files are part of the program.
func each(visit func(name, text string)) {
	entries, _ := Files.ReadDir(".")
	for _, entry := range entries {
		text, _ := Files.ReadFile(entry.Name())
		visit(entry.Name(), string(text))
	}
}
